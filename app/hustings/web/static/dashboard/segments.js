// Groups of like-minded annotators. The headline says whether there are any, or too few answers to tell.

import { COUNTS } from "../shared/camps.js";
import { h } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { shareBar } from "./charts.js";
import { menu } from "./controls.js";
import { panel } from "./panel.js";

const NAMED = 3; // likes, dislikes and declared groups of each camp
const STANDS_OUT = 0.1; // the least excess over everyone's share for which a declared group is named

export function segmentsPanel(view) {
  return panel(view, {
    id: "segments",
    title: "Camps",
    about: "Groups of people who answer alike.",
    modelled: "The camps come from a model fitted to the answers, and have no ranges.",
    controls: h("div", { class: "controls" }, menu(view, "count", "Divide into", COUNTS)),
    suits: () => view.results.includes("segments") && view.hasSeveral,
    query: () => ({ ...view.scope, count: view.chosen.count }),
    draw({ segments, supported, tentative, headline }) {
      if (!segments.length) return null;
      if (segments.length === 1) return h("p", { class: "hint" }, headline.notes);
      return h(
        "ul",
        { class: "members" },
        segments.map((segment, place) => camp(view, segment, `${supported && !tentative ? "Camp" : "Group"} ${place + 1}`)),
      );
    },
  });
}

function camp(view, { share, favourites, least_liked: leastLiked, groups }, title) {
  const entry = (term, lines) =>
    lines.length > 0 && [
      h("dt", null, term),
      h(
        "dd",
        null,
        lines.slice(0, NAMED).map((line) => h("span", { class: "name" }, line)),
      ),
    ];
  const named = ({ id }) => h("bdi", null, view.name(id));
  const drawnOn = ({ field, category, share, overall }) => [
    h("bdi", null, `${field}: ${category}`),
    h("span", { class: "hint" }, ` ${percent(share)}, against ${percent(overall)} of all`),
  ];
  const entries = [
    entry("For", favourites.map(named)),
    entry("Against", leastLiked.map(named)),
    entry("Draws on", groups.filter((each) => each.share >= each.overall + STANDS_OUT).map(drawnOn)),
  ];
  return h(
    "li",
    null,
    h("h3", null, `${title}: ${percent(share)} of people`),
    shareBar(share),
    entries.some(Boolean)
      ? h("dl", { class: "tastes" }, entries)
      : h("p", { class: "hint" }, "No clear likes or dislikes."),
  );
}
