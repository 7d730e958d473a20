// The few options that together leave the fewest people unserved.

import { h } from "../shared/dom.js";
import { people, percent } from "../shared/format.js";
import { amount } from "./budget.js";
import { shareBar } from "./charts.js";
import { menu } from "./controls.js";
import { candidateLabel } from "./listing.js";
import { panel } from "./panel.js";
import { following } from "./redrawing.js";
import { isPredicted, unitsOf } from "./units.js";

const SIZES = [2, 3, 4, 5, 6, 8, 10];

export function committeePanel(view) {
  const isOfListed = () => view.seats > 0 && !view.chosen.among;
  const most = () => (isOfListed() ? Math.min(view.options.length - 1, view.seats) : Infinity);
  const usual = () => Math.min(view.study.committee_size ?? 3, most());
  const sizes = () =>
    [...new Set([...SIZES, usual()])].filter((size) => size <= most()).sort((one, other) => one - other);
  const chooser = () => menu(view, "size", "How many options", sizes().map((size) => [size, `${size}`]), usual());
  return panel(view, {
    id: "committee",
    title: "Something for everyone",
    about: "The few options that serve people best, if each person gets their favourite of them.",
    opening: () => null,
    modelled: "The members and their shares come from a model fitted to the answers. The ranges do not.",
    controls: following(
      view,
      { class: "controls" },
      () => [sizes(), usual(), view.chosen.budget],
      () => !view.chosen.budget && chooser(),
    ),
    suits: () => view.results.includes("committee") && (isOfListed() ? view.options.length > 2 : view.hasSeveral),
    query() {
      const { budget, among, size = usual() } = view.chosen;
      return budget ? { ...view.scope, among, budget } : { ...view.scope, among, size };
    },
    draw(committee) {
      if (!committee.members.length) return null;
      const units = unitsOf(view, [committee]);
      return [
        h(
          "ul",
          { class: "members" },
          committee.members.map((each) => member(view, each, units)),
        ),
        worth(committee, units),
      ];
    },
  });
}

function member(view, { id, share, welfare, picked, cost }, units) {
  const facts = [
    share !== null && `Best for ${percent(share)} of people`,
    picked !== null && `${percent(picked)} said so`,
    welfare !== null && `support ${units.score(welfare)}`,
    cost !== null && `costs ${amount(cost)}`,
  ];
  return h(
    "li",
    null,
    h("span", { class: "label" }, candidateLabel(view, id)),
    share !== null && shareBar(share),
    h("span", { class: "hint" }, facts.filter(Boolean).join(" · ")),
  );
}

function worth(committee, units) {
  const {
    estimate,
    estimate_from: source,
    model_estimate: modelled,
    top_by_welfare: top,
    audited,
    members,
    cost,
  } = committee;
  const differs = top?.members.some((id) => !members.some((each) => each.id === id));
  return h(
    "div",
    { class: "worth" },
    h("p", null, h("b", null, units.score(estimate)), ` ${units.name ?? ""} together, ${units.range(committee)}`),
    cost !== null && h("p", null, `Total cost: ${amount(cost)}`),
    h(
      "p",
      { class: "hint" },
      "The support that people give their own favourite member. ",
      source === "audit"
        ? `Measured by asking ${people(audited)}. `
        : !isPredicted(committee) && !committee.refuted && "The range does not rest on the model. ",
      committee.refuted && `${committee.headline.evidence} `,
      isPredicted(committee) && "The range rests partly on the options' features, and holds only on average. ",
      differs &&
        `In the model these score ${units.score(modelled)}, and the ${top.members.length} most popular options${cost === null ? "" : " that could be chosen"} would score ${units.score(top.estimate)}.`,
    ),
  );
}
