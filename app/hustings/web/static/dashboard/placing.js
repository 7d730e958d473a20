// Where an option may truly stand: the ranks that the bounds allow, and the model's chances.

import { h } from "../shared/dom.js";
import { percent, whole } from "../shared/format.js";
import { passesOver } from "./budget.js";

/** No model is certain, so it is never 0% or 100%. */
export function chance(share) {
  if (share < 0.01) return "<1%";
  return share > 0.99 ? ">99%" : percent(share);
}

/** Candidates that are listed best first, each with its `rank`. Equal scores share one. */
export function ranked(candidates) {
  let rank;
  return candidates.map((each, place) => {
    if (each.estimate !== candidates[place - 1]?.estimate) rank = place + 1;
    return { ...each, rank };
  });
}

/** How many winners a ranking is about. It has no `top` until that many options have scores. */
export const topSize = (view, { top }) => top?.ids.length ?? view.study.top;

/** The options that may still be among the best `size`. */
export function stillRunning(view, ranking) {
  const { top } = ranking;
  // The decision's test can shut out options whose ranges still overlap those of the top.
  if (top?.regret_bound <= 0)
    return { size: top.ids.length, ids: new Set([...top.ids, ...top.level_with]), isSettled: true };
  const size = passesOver(view, ranking) ? 1 : topSize(view, ranking);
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
    h("span", null, `Rank ${whole(best)}`, worst === null ? " or lower" : best < worst && `–${whole(worst)}`),
    share !== null && [" ", h("span", { class: "chance" }, `model: ${chance(share)} ${goal}`)],
  );
}

export function placingLegend(result, size) {
  const unbudgeted = size > 1 ? `in the top ${size}` : "best";
  const goal = Number.isFinite(result.budget) ? "chosen if the true scores were known" : unbudgeted;
  return h(
    "p",
    null,
    "Under each name are the ranks that the ranges allow",
    result.candidates.some((each) => each.chance_best !== null) && [
      ", and a ",
      h("span", { class: "chance" }, "model-based"),
      ` chance of being ${goal}, which is no guarantee`,
    ],
    ".",
  );
}
