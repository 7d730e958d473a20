// The few options that together leave the fewest people unserved.

import { h, select } from "../shared/dom.js";
import { people, percent } from "../shared/format.js";
import { amount } from "./budget.js";
import { shareBar } from "./charts.js";
import { candidateLabel } from "./listing.js";
import { SLOW, panel } from "./panel.js";
import { isPredicted, unitsOf } from "./units.js";


export function committeePanel(view) {
  let wanted = view.study.committee_size ?? 3;
  const sizes = [...new Set([2, 3, 4, 5, 6, 8, 10, wanted])].sort((one, other) => one - other);
  const onchange = (event) => {
    wanted = Number(event.target.value);
    view.change({});
  };
  const chooser = select(
    { "aria-label": "Size of the committee", onchange },
    sizes.map((size) => [size, `Choose ${size}`]),
    wanted,
  );
  return panel(view, {
    id: "committee",
    title: "Something for everyone",
    about:
      "The committee: the few options that serve people best, if each person gets their favourite of them.",
    modelled: "The members and their shares come from a model fitted to the answers. The ranges do not.",
    controls: h("div", { class: "chooser stack" }, chooser),
    path: "/committee",
    query() {
      const options = [...view.candidates.values()].filter(({ asked, retired }) => asked && !retired);
      if (options.length <= 2) return null;
      chooser.hidden = view.budget !== undefined;
      if (chooser.hidden) return { ...view.scope, budget: view.budget };
      const seats = new Set(options.map((each) => each.exclusive ?? each)).size;
      const most = Math.min(options.length - 1, seats);
      for (const option of chooser.options) option.disabled = option.value > most;
      chooser.value = Math.min(wanted, most);
      return { ...view.scope, size: Math.min(wanted, most) };
    },
    seconds: SLOW,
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
    h("p", null, h("b", null, units.score(estimate)), ` together, ${units.range(committee)}`),
    cost !== null && h("p", null, `Total cost: ${amount(cost)}`),
    h(
      "p",
      { class: "hint" },
      "The support that people give their own favourite member. ",
      source === "audit"
        ? `Measured by asking ${people(audited)}. `
        : !isPredicted(committee) && "The range does not rest on the model. ",
      isPredicted(committee) && "The range rests partly on the options' features, and holds only on average. ",
      differs &&
        `In the model these score ${units.score(modelled)}, and the ${top.members.length} most popular options${cost === null ? "" : " that could be chosen"} would score ${units.score(top.estimate)}.`,
    ),
  );
}
