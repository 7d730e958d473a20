// How people would divide among the listed profiles, if they had to take one.

import { h } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { shareBar } from "./charts.js";
import { candidateLabel, listing } from "./listing.js";
import { panel } from "./panel.js";

export function sharesPanel(view) {
  const list = listing(view);
  const member = ({ id, share }) =>
    h(
      "li",
      null,
      h("span", { class: "label" }, candidateLabel(view, id)),
      shareBar(share),
      h("span", { class: "hint" }, `${percent(share)} of people`),
    );
  return panel(view, {
    id: "shares",
    title: "Shares of choice",
    about: "What people would choose, if they had to take one of these.",
    modelled: "The shares come from a model fitted to the answers, and have no ranges.",
    opening: () => null,
    footer: list.footer,
    query: () => view.scope,
    draw({ too_few_answers: tooFew, candidates }) {
      if (tooFew || !candidates.length) return null;
      const largestFirst = candidates.toSorted((one, other) => other.share - one.share);
      return list.show(largestFirst, (rows) => h("ul", { class: "members" }, rows.map(member)));
    },
  });
}
