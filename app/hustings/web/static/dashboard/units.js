// The units that scores are shown in: a `score`, a `gap` between two, the `most` that one can be (rounded up).

import { counted, fixed } from "../shared/format.js";

const digitsFor = (step) => Math.min(Math.max(0, -Math.floor(Math.log10(step) + 1e-9)), 12);
const points = (digits, sign) => (value) => fixed(digits, sign)(value === null ? null : 100 * value);

/** A net win rate, per 100 comparisons. */
const POINTS = {
  score: points(0, "exceptZero"),
  gap: points(0),
  most: (bound) => counted(Math.ceil(100 * bound - 1e-9), "point"),
  tick: (step) => points(digitsFor(100 * step), "exceptZero"),
};

/** Every number in the `intervals`. */
export const extent = (intervals) =>
  intervals
    .flatMap(({ estimate, lower, upper }) => [estimate, lower, upper])
    .filter((value) => value !== null);

/** Plain numbers, with enough digits to tell the `intervals` apart. */
export function plainUnits(intervals) {
  const values = extent(intervals);
  const width = Math.max(...values) - Math.min(...values);
  const digits = Math.max(2, digitsFor((width > 0 ? width : 1) / 20));
  const most = (bound) => fixed(digits)(Math.ceil(bound * 10 ** digits) / 10 ** digits);
  return { score: fixed(digits), gap: fixed(digits), most, tick: (step) => fixed(digitsFor(step)) };
}

/** The units of an objective's values, of which `intervals` are some. */
export const unitsOf = (view, intervals, objective = "welfare") =>
  view.realPairs && objective !== "nash" ? POINTS : plainUnits(intervals);
