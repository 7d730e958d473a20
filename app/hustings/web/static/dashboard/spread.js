// Welfare against spread: which options people agree on, and which split them.

import { h, svg } from "../shared/dom.js";
import { clipped } from "../shared/format.js";
import { axisOver, gridLines, tickLabels } from "./charts.js";
import { panel } from "./panel.js";
import { ranked } from "./placing.js";
import { FAST } from "./polling.js";
import { LIMIT } from "./ranking.js";
import { snapshot } from "./snapshot.js";
import { unitsOf } from "./units.js";

const NUMBERED = 12;

export function spreadPanel(view) {
  let words; // those that go with the chart's image
  return panel(view, {
    image: () => snapshot(document.querySelector("#spread .scatter"), "agreement-and-division", words),
    id: "spread",
    title: "Agreement and division",
    about: "Options at the lower right are liked by nearly everyone. Those higher up split people.",
    path: "/ranking",
    wide: true,
    opening: () => null,
    suits: () => ["ranking", "segments"].every((name) => view.results.includes(name)) && view.hasSeveral,
    query: () => ({ ...view.scope, limit: LIMIT }),
    seconds: 2 * FAST,
    lacking: "This needs several people, who have each answered more than once about the same option.",
    draw({ candidates, annotators, headline, spread_floor: floor }) {
      const points = ranked(candidates).filter(({ estimate, spread }) => estimate !== null && spread !== null);
      if (!points.length || annotators < 2) return null;
      const units = unitsOf(view, points);
      const divisive = points.reduce((most, each) => (each.spread_lower > most.spread_lower ? each : most));
      const marked = divisive.spread_lower > (floor ?? 0) ? divisive : null;
      const numbered = points.filter((point, place) => place < NUMBERED || point === marked);
      words = {
        above: [
          `${clipped(view.study.name, 80)} · Agreement and division`,
          [...view.chosen.where.map((each) => each.replace(":", ": ")), view.chosen.tag, view.context, headline.basis].filter(Boolean).join(" · "),
        ],
        below: [...numbered.map(({ rank, id }) => `${rank}. ${view.name(id, 110)}`), reading(floor)],
      };
      return [scatter(view, points, numbered, units, floor, marked), key(view, numbered, units), caption(view, points[0], marked, floor)];
    },
  });
}

function scatter(view, points, named, units, floor, divisive) {
  const across = axisOver(points.map(({ estimate }) => estimate));
  const up = axisOver([0, floor ?? 0, ...points.map(({ spread }) => 1.08 * spread)]);
  const level = (value, kind) =>
    svg("line", { class: kind, x1: 0, x2: "100%", y1: up.y(value), y2: up.y(value) });
  const dot = (point) => {
    const [x, y] = [across.x(point.estimate), up.y(point.spread)];
    const numbered = named.includes(point);
    return svg(
      "g",
      {
        class:
          point === divisive
            ? "dot divisive"
            : point === points[0]
              ? "dot leader"
              : numbered
                ? "dot"
                : "dot small",
      },
      svg(
        "title",
        null,
        `${view.name(point.id)}\nSupport ${units.score(point.estimate)}, disagreement ${units.gap(point.spread)}`,
      ),
      svg("circle", { cx: x, cy: y, r: numbered ? 11 : points.length > 200 ? 2.5 : 4 }),
      numbered &&
        point.rank < 100 &&
        svg("text", { x, y, dy: "0.35em", "text-anchor": "middle" }, `${point.rank}`),
    );
  };
  return svg(
    "svg",
    {
      class: "scatter",
      role: "img",
      "aria-label": "Each option's support against how much people disagree about it",
    },
    gridLines(across),
    up.ticks.map((tick) => level(tick, "grid")),
    tickLabels(across, units, { y: "100%", dy: 18 }),
    up.ticks.map((tick) =>
      svg(
        "text",
        { x: -8, y: up.y(tick), dy: "0.35em", "text-anchor": "end" },
        units.tick(up.step)(tick).replace("+", ""),
      ),
    ),
    svg("text", { class: "title", x: "100%", y: "100%", dy: 38, "text-anchor": "end" }, "More support →"),
    svg("text", { class: "title", x: 0, y: -10 }, "↑ More disagreement"),
    floor > 0 && level(floor, "floor"),
    [...points.filter((point) => point !== divisive).reverse(), divisive].map((point) => point && dot(point)),
  );
}

/** What the numbered dots stand for. */
function key(view, points, units) {
  const entry = ({ id, rank, spread, spread_lower: lower, spread_upper: upper }) =>
    h(
      "li",
      { value: rank },
      h("bdi", null, view.name(id)),
      h("span", { class: "hint" }, ` ${units.gap(spread)} (${units.span({ lower, upper }, units.gap)})`),
    );
  return h("div", { class: "dots" }, h("h3", null, "Disagreement, with its range"), h("ol", null, points.map(entry)));
}

function caption(view, leader, divisive, floor) {
  const entry = (kind, title, { id }) =>
    h("p", null, h("span", { class: `key ${kind}` }, title), " ", h("b", { dir: "auto" }, view.name(id, 90)));
  return h(
    "div",
    { class: "legend hint" },
    entry(leader === divisive ? "divisive" : "strong", "Most support:", leader),
    divisive
      ? entry("divisive", "Most clearly divisive:", divisive)
      : h("p", null, "No option is clearly divisive so far."),
    h("p", null, reading(floor)),
  );
}

const reading = (floor) =>
  `Numbers are ranks by support. ${floor > 0 ? "People answering at random would reach the dashed line. " : ""}Positions are estimates.`;
