// Declared groups side by side: what each makes of one option, and which option leads in it.

import { h } from "../shared/dom.js";
import { people } from "../shared/format.js";
import { axisOver, intervalChart } from "./charts.js";
import { menu } from "./controls.js";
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
    about: "What people make of one option, by how they described themselves.",
    wide: true,
    controls: following(view, { class: "controls" }, options, () => [
      options().length > 0 && menu(view, "candidate", "Compare on", [["", "The overall leader"], ...options()]),
      fields.length > 1 && menu(view, "field", "Compare by", fields),
    ]),
    query() {
      const { field, candidate, objective } = view.chosen;
      return { ...view.scope, field, candidate, objective };
    },
    draw(result) {
      const groups = result.groups.filter(({ score }) => score !== null);
      if (!groups.length) return null;
      const scores = groups.map(({ score }) => score);
      const rows = groups.map((group) => ({ label: label(view, group), interval: group.score, strong: true }));
      return [
        intervalChart(rows, axisOver([0, ...extent(scores)]), unitsOf(view, scores)),
        legend(result.headline.evidence, ...rangesLegend(result, scores), ...result.headline.notes),
      ];
    },
  });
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
