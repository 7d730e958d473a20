// What drives the choice between profiles: each level's effect, by attribute, the most important first.

import { h } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { axisOver, intervalChart, shareBar } from "./charts.js";
import { legend, rangesLegend } from "./legend.js";
import { panel } from "./panel.js";
import { FAST } from "./polling.js";
import { extent, unitsOf } from "./units.js";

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
      const units = unitsOf(view, levels);
      const ordered = attributes.toSorted((one, other) => other.estimate - one.estimate);
      return [
        ordered.map((each) => attribute(each, effects, axis, units)),
        legend(
          ...rangesLegend(effects, levels, "effect"),
          view.realPairs
            ? "An effect, in points, is wins minus losses per 100 comparisons of a random profile that has the level with any random profile."
            : "An effect is how much better people find that end of an attribute's range than its middle.",
          "Importance is the gap between an attribute's best level and its worst.",
          levels.some(({ spread }) => spread !== null) &&
            "Disagreement is how much the effect differs from one person to the next.",
        ),
      ];
    },
  });
}

function attribute(importance, { levels, interactions }, axis, units) {
  const { attribute: name, estimate, share } = importance;
  const partners = interactions
    .filter(({ attributes }) => attributes.includes(name))
    .map(({ attributes }) => attributes.find((other) => other !== name));
  const rows = levels.filter((each) => each.attribute === name).map((each) => level(each, units));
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
        `Importance ${[units.gap(estimate), units.name].filter(Boolean).join(" ")} (${units.span(importance, units.gap)})`,
        share !== null && `, ${percent(share)} of the total`,
      ),
    intervalChart(rows, axis, units),
  );
}

function level(effect, units) {
  const { text, spread, spread_lower: lower, spread_upper: upper } = effect;
  return {
    label: [
      h("span", { class: "name" }, h("bdi", null, text)),
      spread !== null &&
        h(
          "span",
          { class: "hint record" },
          `Disagreement ${units.gap(spread)} (${units.span({ lower, upper }, units.gap)})`,
        ),
    ],
    interval: effect,
    strong: effect.lower > 0,
  };
}
