// Chart parts. Positions are percentages, so a chart fits its box without being drawn again.

import { h, svg } from "../shared/dom.js";
import { isPredicted } from "./units.js";

/** An axis over the `values`, with a few round ticks. */
export function axisOver(values) {
  let [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 0];
  if (!(high > low)) [low, high] = [low - 1, high + 1];
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => (high - low) / each <= 6);
  const padding = (high - low) / 30;
  [low, high] = [low - padding, high + padding];
  const first = Math.ceil(low / step);
  const ticks = Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, place) => (first + place) * step,
  );
  const share = (value) => (100 * (value - low)) / (high - low);
  return {
    ticks,
    step,
    low,
    high,
    x: (value) => `${share(value).toFixed(2)}%`,
    y: (value) => `${(100 - share(value)).toFixed(2)}%`,
  };
}

export const gridLines = (axis) =>
  axis.ticks.map((tick) =>
    svg("line", {
      class: tick ? "grid" : "grid zero",
      x1: axis.x(tick),
      x2: axis.x(tick),
      y1: 0,
      y2: "100%",
    }),
  );

export const tickLabels = (axis, units, place) =>
  axis.ticks.map((tick) =>
    svg("text", { x: axis.x(tick), "text-anchor": "middle", ...place }, units.tick(axis.step)(tick)),
  );

function intervalMark(interval, axis) {
  const { estimate, lower, upper, pointwise_lower: from = null, pointwise_upper: to = null } = interval;
  const bar = (kind, start, end) =>
    svg("line", { class: kind, x1: axis.x(start), x2: axis.x(end), y1: "50%", y2: "50%" });
  return svg(
    "svg",
    { class: isPredicted(interval) ? "interval predicted" : "interval", "aria-hidden": "true" },
    (estimate ?? lower ?? upper) !== null && bar("range", lower ?? axis.low, upper ?? axis.high),
    from !== null && to !== null && bar("usual", from, to),
    estimate !== null && svg("circle", { cx: axis.x(estimate), cy: "50%", r: 5.5 }),
  );
}

function inNumbers(interval, units) {
  const usual = { lower: interval.pointwise_lower ?? null, upper: interval.pointwise_upper ?? null };
  return h(
    "span",
    { class: "numbers" },
    h("span", null, isPredicted(interval) ? "predicted " : interval.lower !== null && "range ", units.span(interval)),
    usual.lower !== null && usual.upper !== null && [" ", h("span", null, `usual ${units.span(usual)}`)],
  );
}

/** Rows of `{ rank, label, interval, strong, cut }` on one axis. `cut` labels a line under its row. */
export function intervalChart(rows, axis, units) {
  return h(
    "div",
    { class: rows.some(({ rank }) => rank) ? "intervals ranked" : "intervals" },
    h(
      "div",
      { class: "row axis", "aria-hidden": "true" },
      svg("svg", null, tickLabels(axis, units, { y: 12 })),
      h("span", { class: "value" }, units.name?.split(" ")[0]),
    ),
    h(
      "ol",
      null,
      rows.map(({ rank, label, interval, strong, cut }) =>
        h(
          "li",
          { class: strong ? "row strong" : "row" },
          h("span", { class: "rank" }, rank && `${rank}`),
          h("span", { class: "label" }, label),
          h("span", { class: "value" }, units.score(interval.estimate)),
          svg("svg", { class: "backdrop", "aria-hidden": "true" }, gridLines(axis)),
          intervalMark(interval, axis),
          inNumbers(interval, units),
          cut && h("span", { class: "cut" }, cut),
        ),
      ),
    ),
  );
}

export function shareBar(share) {
  return svg(
    "svg",
    { class: "share", "aria-hidden": "true" },
    svg("rect", { class: "track", width: "100%", height: "100%", rx: 3 }),
    svg("rect", { width: `${100 * share}%`, height: "100%", rx: 3 }),
  );
}

/** Figures as `[value, caption]`. */
export const figures = (entries) =>
  h(
    "dl",
    { class: "figures" },
    entries.map(([value, caption]) => h("div", null, h("dt", null, caption), h("dd", null, value))),
  );
