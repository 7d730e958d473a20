// The leader in each declared subgroup.

import { h, select, table, tableRow } from "../shared/dom.js";
import { counted, whole } from "../shared/format.js";
import { SLOW, empty, panel } from "./panel.js";
import { unitsOf } from "./units.js";
import { decidedTag } from "./verdict.js";

const LISTED = 20;
const HIDDEN =
  "A group is hidden if it has few people, or if comparing it with other results would single out a few.";

export function groupsPanel(view) {
  const fields = Object.keys(view.study.annotator_fields);
  if (!fields.length) return null;
  const chooser = select(
    { "aria-label": "Compare by", onchange: () => view.change({}) },
    fields.map((name) => [name, `By ${name}`]),
  );
  return panel(view, {
    id: "groups",
    title: "Groups",
    about: "Who leads among the people who gave each description of themselves.",
    controls: fields.length > 1 && h("div", { class: "chooser" }, chooser),
    path: "/quality",
    query: () => ({ limit: 1 }),
    also: () => [chooser.value, view.objective, view.context, view.audience],
    seconds: SLOW,
    warnsElsewhere: true,
    async draw({ groups }) {
      const [field, counts] = [chooser.value, Object.entries(groups[chooser.value])];
      const shown = counts
        .filter(([, count]) => count > 0)
        .sort((one, other) => other[1] - one[1])
        .slice(0, LISTED);
      if (!shown.length)
        return empty(`No group can be shown yet. ${HIDDEN}`);
      const hidden = counts.filter(([, count]) => count === null).length;
      const unlisted = counts.length - hidden - shown.length;
      const rows = [];
      for (const [category] of shown) {
        const query = {
          ...view.scope,
          where: `${field}:${category}`,
          objective: view.objective,
          limit: 1,
        };
        rows.push(row(view, category, await view.api.call("GET", "/ranking", { query })));
      }
      return [
        table([field, "People", "Leader", "Score"], rows),
        hidden > 0 && h("p", { class: "hint" }, `${counted(hidden, "group")} hidden. ${HIDDEN}`),
        unlisted > 0 && h("p", { class: "hint" }, `${counted(unlisted, "smaller group")} not listed.`),
      ];
    },
  });
}

function row(view, category, { annotators, winner, candidates }) {
  if (!winner) return tableRow(category, whole(annotators), "–", "–");
  const units = unitsOf(view, candidates);
  return tableRow(
    category,
    whole(annotators),
    [h("b", { dir: "auto" }, view.name(winner.id, 90)), " ", decidedTag(winner)],
    [units.score(candidates[0].estimate), " ", h("span", { class: "hint" }, units.range(candidates[0]))],
  );
}
