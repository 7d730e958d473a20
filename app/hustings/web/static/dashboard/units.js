// The units that scores are shown in. Bounds are rounded outward, so that what is shown still holds.

import { fixed } from "../shared/format.js";

const digitsFor = (step) => Math.min(Math.max(0, -Math.floor(Math.log10(step) + 1e-9)), 12);

/** Whether a range rests on a prediction from features, and so holds only on average over options. */
export const isPredicted = ({ promise }) => promise === "on_average";

/** A `score` may carry a plus sign. A `gap` between two does not. */
function units(factor, digits, sign) {
  const scaled = (format) => (value) => format(value === null ? null : factor * value);
  const grains = factor * 10 ** digits;
  const down = (bound) => Math.floor(bound * grains + 1e-6) / grains;
  const up = (bound) => Math.ceil(bound * grains - 1e-6) / grains;
  const [score, gap] = [scaled(fixed(digits, sign)), scaled(fixed(digits))];
  return {
    score,
    gap,
    tick: (step) => scaled(fixed(digitsFor(factor * step), sign)),
    span: ({ lower, upper }, format = score) =>
      lower === null || upper === null ? "no range yet" : `${format(down(lower))} to ${format(up(upper))}`,
    range: ({ lower, upper, promise }, format = score) =>
      lower === null || upper === null
        ? "no range yet"
        : `${isPredicted({ promise }) ? "predicted to be " : ""}between ${format(down(lower))} and ${format(up(upper))}`,
  };
}

/** A net rate, per 100 comparisons. */
export const POINTS = { ...units(100, 0, "exceptZero"), name: "points" };

const hundredths = units(100, 0);
export const PERCENT = { span: (interval) => hundredths.span(interval, (share) => `${hundredths.gap(share)}%`) };

export const ELO = { ...units(1, 0), name: "Elo points" };

/** Every number in the `intervals`. */
export const extent = (intervals) =>
  intervals
    .flatMap((each) => [each.estimate, each.lower, each.upper, each.pointwise_lower, each.pointwise_upper])
    .filter(Number.isFinite);

/** Plain numbers, with enough digits to tell the `intervals` apart. */
export function plainUnits(intervals) {
  const values = extent(intervals);
  const width = Math.max(...values) - Math.min(...values);
  return units(1, Math.max(2, digitsFor((width > 0 ? width : 1) / 20)));
}

/** The units of utility, and so of every objective's values, of which `intervals` are some. */
export const unitsOf = (view, intervals) => (view.realPairs ? POINTS : plainUnits(intervals));
