// Declared groups side by side: what each makes of one option, and which option leads in it.

import { field, h, select } from "../shared/dom.js";
import { people } from "../shared/format.js";
import { axisOver, intervalChart } from "./charts.js";
import { including, menu } from "./controls.js";
import { legend, rangesLegend } from "./legend.js";
import { panel } from "./panel.js";
import { following } from "./redrawing.js";
import { extent, unitsOf } from "./units.js";

const OFFERED = 1000; // options in the menu

export function groupsPanel(view) {
  const fields = Object.keys(view.study.annotator_fields).map((name) => [name, name]);
  const options = () => view.options.slice(0, OFFERED).map(({ id }) => [id, view.name(id, 80)]);
  return panel(view, {
    id: "groups",
    title: "Groups",
    about: "What people make of one thing, by how they described themselves.",
    wide: true,
    controls: following(view, { class: "controls" }, options, () => [
      subjects(view, options()),
      fields.length > 1 && menu(view, "field", "Compare by", fields),
    ]),
    query() {
      const { candidate, level, objective } = view.chosen;
      return { ...view.scope, field: view.chosen.field, candidate, level, objective };
    },
    draw(result) {
      const groups = result.groups.filter(({ score }) => score !== null);
      if (!groups.length) return null;
      const scores = groups.map(({ score }) => score);
      const rows = groups.map((group) => ({ label: label(view, group), interval: group.score, strong: true }));
      return [
        intervalChart(rows, axisOver([0, ...extent(scores)]), unitsOf(view, scores)),
        legend(result.objective !== "welfare" && result.headline.basis, result.headline.evidence, ...rangesLegend(result, scores), ...result.headline.notes),
      ];
    },
  });
}

/** One menu for two choices, since groups are compared on a level or on an option, and never on both. */
function subjects(view, options) {
  const levels = (view.study.attributes ?? []).flatMap(({ name, levels: own, min, max, unit }) =>
    (own ?? [min, max]).map((level) => [`${name}:${level}`, `${name}${unit && ` (${unit})`}: ${level}`]),
  );
  const entries = Object.entries({ level: levels, candidate: options }).flatMap(([name, offered]) =>
    including(offered, view.chosen[name]).map(([value, text]) => ({ name, value, text })),
  );
  const onchange = ({ target }) => {
    const entry = entries[target.selectedIndex - 1];
    view.choose({ level: undefined, candidate: undefined, ...(entry && { [entry.name]: entry.value }) });
  };
  const list = select({ name: "candidate", onchange }, [
    ["", "The overall leader"],
    ...entries.map(({ value, text }) => [value, text]),
  ]);
  list.selectedIndex = 1 + entries.findIndex(({ name, value }) => view.chosen[name] === value);
  return entries.length > 0 && field("Compare on", list);
}

function label(view, { category, annotators, winner }) {
  const leader = winner?.level_with.length === 0 && [
    ` · ${winner.decided ? "their winner" : "ahead so far"}: `,
    h("bdi", null, view.name(winner.id, 90)),
  ];
  return [
    h("span", { class: "name" }, h("bdi", null, category)),
    h("span", { class: "hint record" }, people(annotators), leader),
  ];
}
