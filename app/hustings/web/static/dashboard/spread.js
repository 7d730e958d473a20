// Welfare against spread: which options people agree on, and which split them.

import { h, svg } from "../shared/dom.js";
import { axisOver, gridLines, tickLabels } from "./charts.js";
import { legend } from "./legend.js";
import { panel } from "./panel.js";
import { LIMIT } from "./ranking.js";
import { isPredicted, unitsOf } from "./units.js";

const NUMBERED = 12;

export function spreadPanel(view) {
  return panel(view, {
    id: "spread",
    title: "Agreement and division",
    about: "Options at the lower right are liked by nearly everyone. Those higher up split people.",
    wide: true,
    suits: () => view.results.includes("spread") && view.hasSeveral,
    query: () => ({ ...view.scope, limit: LIMIT }),
    draw(result) {
      const { candidates: points, floor } = result;
      if (!points.length) return null;
      const units = unitsOf(view, [...points, ...points.map(({ welfare }) => ({ estimate: welfare }))]);
      const [leader, divisive] = [result.leader, result.divisive[0]].map((id) =>
        points.find((each) => each.id === id),
      );
      const numbered = points.filter((point, place) => place < NUMBERED || point === divisive);
      return [
        scatter(view, points, numbered, units, { floor, leader, divisive }),
        key(view, numbered, units),
        caption(view, leader, divisive, result),
      ];
    },
  });
}

function scatter(view, points, named, units, { floor, leader, divisive }) {
  const across = axisOver(points.map(({ welfare }) => welfare));
  const up = axisOver([0, floor ?? 0, ...points.map(({ estimate }) => 1.08 * estimate)]);
  const level = (value, kind) =>
    svg("line", { class: kind, x1: 0, x2: "100%", y1: up.y(value), y2: up.y(value) });
  const dot = (point) => {
    const [x, y] = [across.x(point.welfare), up.y(point.estimate)];
    const numbered = named.includes(point);
    return svg(
      "g",
      {
        class:
          point === divisive
            ? "dot divisive"
            : point === leader
              ? "dot leader"
              : numbered
                ? "dot"
                : "dot small",
      },
      svg(
        "title",
        null,
        `${view.name(point.id)}\nSupport ${units.score(point.welfare)}, disagreement ${units.gap(point.estimate)}`,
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
  const entry = (point) =>
    h(
      "li",
      { value: point.rank },
      h("bdi", null, view.name(point.id)),
      h("span", { class: "hint" }, ` ${units.gap(point.estimate)} (${isPredicted(point) ? "predicted " : ""}${units.span(point, units.gap)})`),
    );
  return h("div", { class: "dots" }, h("h3", null, "Disagreement, with its range"), h("ol", null, points.map(entry)));
}

function caption(view, leader, divisive, { floor, headline }) {
  const entry = (kind, title, point) =>
    point && [h("span", { class: `key ${kind}` }, title), " ", h("b", { dir: "auto" }, view.name(point.id, 90))];
  return legend(
    entry(leader === divisive ? "divisive" : "strong", "Most support:", leader),
    entry("divisive", "Most clearly divisive:", divisive),
    headline.evidence,
    `Numbers are ranks by support. ${floor > 0 ? "People answering at random would reach the dashed line. " : ""}Positions are estimates.`,
  );
}
