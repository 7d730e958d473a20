// What drives the choice between profiles: each level's effect, by attribute, the most important first.

import { h } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { axisOver, intervalChart, shareBar } from "./charts.js";
import { legend, rangesLegend } from "./legend.js";
import { panel } from "./panel.js";
import { FAST } from "./polling.js";
import { extent, POINTS } from "./units.js";

export function effectsPanel(view) {
  return panel(view, {
    id: "effects",
    title: "What drives the choice",
    about: "Levels to the right of zero draw people to a profile, and those to the left put them off.",
    wide: true,
    query: () => view.filters,
    seconds: FAST,
    draw(effects) {
      const { levels, attributes } = effects;
      if (!effects.answers) return null;
      const axis = axisOver(extent(levels));
      const ordered = attributes.toSorted((one, other) => other.estimate - one.estimate);
      return [
        ordered.map((each) => attribute(each, effects, axis)),
        legend(
          ...rangesLegend(effects, levels, "effect"),
          "An effect, in points, is wins minus losses per 100 comparisons of a random profile that has the level with any random profile.",
          "Importance is the gap between an attribute's best level and its worst.",
          levels.some(({ spread }) => spread !== null) &&
            "Disagreement is how much the effect differs from one person to the next.",
        ),
      ];
    },
  });
}

function attribute(importance, { levels, interactions }, axis) {
  const { attribute: name, estimate, share } = importance;
  const partners = interactions
    .filter(({ attributes }) => attributes.includes(name))
    .map(({ attributes }) => attributes.find((other) => other !== name));
  const rows = levels.filter((each) => each.attribute === name).map(level);
  return h(
    "div",
    { class: "attribute" },
    h(
      "h3",
      null,
      h("bdi", null, name),
      partners.map((other) => [
        " ",
        h("span", { class: "tag caution" }, "Interacts with ", h("bdi", null, other)),
      ]),
    ),
    share !== null && shareBar(share),
    estimate !== null &&
      h(
        "p",
        { class: "hint importance" },
        `Importance ${POINTS.gap(estimate)} points (${POINTS.span(importance, POINTS.gap)})`,
        share !== null && `, ${percent(share)} of the total`,
      ),
    intervalChart(rows, axis, POINTS),
  );
}

function level(effect) {
  const { text, spread, spread_lower: lower, spread_upper: upper } = effect;
  return {
    label: [
      h("span", { class: "name" }, h("bdi", null, text)),
      spread !== null &&
        h(
          "span",
          { class: "hint record" },
          `Disagreement ${POINTS.gap(spread)} (${POINTS.span({ lower, upper }, POINTS.gap)})`,
        ),
    ],
    interval: effect,
    strong: effect.lower > 0,
  };
}
