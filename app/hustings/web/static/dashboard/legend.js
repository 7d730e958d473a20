// How to read a chart.

import { h } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { isPredicted } from "./units.js";

/** Each of the `lines` that is not falsy becomes a paragraph. */
export const legend = (...lines) =>
  h(
    "div",
    { class: "legend hint" },
    lines.map((line) => line && h("p", null, line)),
  );

const key = (kind, name, meaning) => [h("span", { class: `key ${kind}` }, name), " ", meaning];

const PREDICTED =
  "It rests partly on the option's features. Such ranges hold on average over options, and may miss one.";

/** The name and the promise of the thin lines. */
function guarantee({ confidence, refuted, interactions, promise, model }, intervals, what) {
  if (refuted) return ["Range.", "The answers contradict what it assumes, so it may be wrong."];
  if (interactions?.length) return ["Range.", "It holds for the average over the other attributes' levels."];
  const lines = intervals.some(isPredicted) ? "solid lines" : "lines";
  const claim =
    promise === "pointwise"
      ? `each line holds its true ${what}`
      : `all the ${lines} hold their true ${what}s`;
  const sure = `With ${percent(confidence)} confidence, ${claim}, however often you look`;
  return model ? ["Range.", `${sure}, if the model is right.`] : ["Guaranteed range.", `${sure}.`];
}

/** The lines for the bars of the `intervals`, which are those of the `result`. */
export function rangesLegend(result, intervals, what = "score") {
  const misses = result.refuted ? "It may be wrong too." : "Expect about 1 in 20 to miss.";
  return [
    !intervals.every(isPredicted) && key("thin", ...guarantee(result, intervals, what)),
    intervals.some(isPredicted) && key("predicted", "Predicted range.", PREDICTED),
    intervals.some((each) => Number.isFinite(each.pointwise_lower)) &&
      key("thick", "Usual range.", `What most tools print: each on its own, at one look. ${misses}`),
  ];
}
