// Groups of like-minded annotators.

import { h } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { shareBar } from "./charts.js";
import { SLOW, panel } from "./panel.js";

export function segmentsPanel(view) {
  return panel(view, {
    id: "segments",
    title: "Camps",
    about: "Groups of people who answer alike.",
    modelled: "The camps come from a model fitted to the answers, and have no ranges.",
    path: "/segments",
    query: () => (view.candidateCount > 2 ? view.scope : null),
    seconds: SLOW,
    draw({ segments }) {
      if (!segments.length) return null;
      const named = segments.length > 2 ? 2 : 3;
      return [
        segments.length === 1 && h("p", null, "The answers so far show no distinct camps."),
        h(
          "ul",
          { class: "members" },
          segments.map((segment) => camp(view, segment, named)),
        ),
      ];
    },
  });
}

function camp(view, { share, favourites, least_liked: leastLiked }, most) {
  const count = Math.min(most, Math.floor(view.candidateCount / 2));
  const names = (title, likings) => [
    h("dt", null, title),
    h(
      "dd",
      null,
      likings.slice(0, count).map(({ id }) => h("span", { class: "name", dir: "auto" }, view.name(id))),
    ),
  ];
  return h(
    "li",
    null,
    h("h3", null, share === 1 ? "Everyone" : `${percent(share)} of people`),
    shareBar(share),
    h("dl", { class: "tastes" }, names("For", favourites), names("Against", leastLiked)),
  );
}
