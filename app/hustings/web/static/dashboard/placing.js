// Where an option may truly stand: the ranks that the bounds allow, and the model's chances.

import { h } from "../shared/dom.js";
import { percent, whole } from "../shared/format.js";
import { passesOver } from "./budget.js";

/** No model is certain, so it is never 0% or 100%. */
export function chance(share) {
  if (share < 0.01) return "<1%";
  return share > 0.99 ? ">99%" : percent(share);
}

export const isPointwise = ({ bounds }) => bounds === "pointwise";

/** How many winners a ranking is about. It has no `top` until that many options have scores. */
export const topSize = (view, { top }) => top?.ids.length ?? view.study.top;

/**
 * The options that may still be among the best `size`. Pointwise ranks rule nothing out for sure, so with
 * them it falls back on first place, whose contenders keep their guarantee.
 */
export function stillRunning(view, ranking) {
  const { top } = ranking;
  // The decision's test can shut out options whose ranges still overlap those of the top.
  if (top?.regret_bound <= 0) return { size: top.ids.length, ids: new Set(top.ids) };
  const size = isPointwise(ranking) || passesOver(view, ranking) ? 1 : topSize(view, ranking);
  const ids =
    size === 1
      ? ranking.contenders
      : ranking.candidates.filter((each) => each.best_rank <= size).map(({ id }) => id);
  return { size, ids: new Set(ids) };
}

/** The line under an option's name, when `size` winners are wanted, or those `chosen` under a budget. */
export function placing(candidate, size, chosen = false) {
  const { best_rank: best, worst_rank: worst, estimate } = candidate;
  if (best === null || estimate === null) return null;
  const [share, goal] =
    size > 1 || chosen
      ? [candidate.chance_top, chosen ? "chosen" : `top ${size}`]
      : [candidate.chance_best, "best"];
  return h(
    "span",
    { class: "hint placing" },
    h("span", null, best === worst ? `Rank ${whole(best)}` : `Rank ${whole(best)}–${whole(worst)}`),
    share !== null && [" ", h("span", { class: "chance" }, `model: ${chance(share)} ${goal}`)],
  );
}

export function placingLegend(result, size) {
  const goal = Number.isFinite(result.budget) ? "rightly chosen" : size > 1 ? `in the top ${size}` : "best";
  return h(
    "p",
    null,
    `Under each name are the ranks that ${isPointwise(result) ? "these bars suggest" : "the bounds allow"}`,
    result.candidates.some((each) => each.chance_best !== null) && [
      ", and a ",
      h("span", { class: "chance" }, "model-based"),
      ` chance of being ${goal}, which is no guarantee`,
    ],
    ".",
  );
}

/** What the model expects to be lost by choosing the `winner`, which is called `name`. */
export function likelyCost(winner, units, name = "it") {
  const { expected_regret: expected, likely_regret: likely } = winner;
  if (expected === null || likely === null) return null;
  if (Math.max(expected, likely) < units.grain)
    return [" Choosing ", name, " probably costs next to nothing."];
  const usual =
    expected < units.grain
      ? `under ${units.most(units.grain)}`
      : units.most(Math.round(expected / units.grain) * units.grain);
  const probable = likely > 0 ? `no more than ${units.most(likely)}` : "nothing";
  return [" Choosing ", name, ` costs ${usual} on average, and probably ${probable}.`];
}

/** The model's view of first place, or null if it has none. `named(id)` draws an option's name. */
export function odds({ winner, candidates }, units, named, costs = true) {
  const rated = candidates.filter((each) => each.chance_best !== null);
  const leader = rated.find(({ id }) => id === winner?.id);
  if (!leader) return null;
  // A less certain option can be likelier than the one with the highest score. A near tie is only noise.
  const rival = rated.reduce((most, each) => (each.chance_best > most.chance_best ? each : most));
  const overtaken = rival.chance_best > leader.chance_best + 0.02;
  return h(
    "p",
    { class: "odds" },
    h("span", { class: "tag model" }, "Model-based"),
    " The chance that ",
    named(leader.id),
    ` is best is ${chance(leader.chance_best)}.`,
    costs && likelyCost(winner, units),
    overtaken && [" Most likely best is ", named(rival.id), `, at ${chance(rival.chance_best)}.`],
  );
}

/** A panel's choice of bars. `bounds()` is the parameter for its query. */
export function barsSwitch(view) {
  const box = h("input", { type: "checkbox", onchange: () => view.change({}) });
  return {
    element: h("label", { class: "check hint" }, box, "Narrower bars, each on its own"),
    bounds: () => (box.checked ? "pointwise" : undefined),
  };
}

export const POINTWISE =
  "Each bar is a 95% range on its own, at one look, as most tools print. Expect about 1 in 20 to miss.";
