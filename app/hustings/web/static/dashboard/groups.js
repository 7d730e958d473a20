// The leader in each declared subgroup.

import { h, select } from "../shared/dom.js";
import { counted, whole } from "../shared/format.js";
import { describeRange } from "./charts.js";
import { SLOW, empty, panel } from "./panel.js";
import { unitsOf } from "./units.js";

const LISTED = 20;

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
    also: () => [chooser.value, view.objective, view.context],
    seconds: SLOW,
    warnsElsewhere: true,
    async draw({ groups }) {
      const [field, counts] = [chooser.value, Object.entries(groups[chooser.value])];
      const shown = counts
        .filter(([, count]) => count > 0)
        .sort((one, other) => other[1] - one[1])
        .slice(0, LISTED);
      if (!shown.length)
        return empty("A group appears once enough of its people have answered to stay anonymous.");
      const rows = [];
      for (const [category] of shown) {
        const query = {
          where: `${field}:${category}`,
          context: view.context,
          objective: view.objective,
          limit: 1,
        };
        rows.push(row(view, category, await view.api.call("GET", "/ranking", { query })));
      }
      const heads = [field, "People", "Leader", "Score"].map((text) => h("th", { scope: "col" }, text));
      return [
        h(
          "div",
          { class: "scrolls" },
          h("table", { class: "table" }, h("thead", null, h("tr", null, heads)), h("tbody", null, rows)),
        ),
        counts.length > shown.length &&
          h("p", { class: "hint" }, `${counted(counts.length - shown.length, "smaller group")} not shown.`),
      ];
    },
  });
}

function row(view, category, { annotators, winner, candidates, objective }) {
  const units = unitsOf(view, candidates, objective);
  return h(
    "tr",
    null,
    h("th", { scope: "row", dir: "auto" }, category),
    h("td", null, whole(annotators)),
    h(
      "td",
      null,
      winner && [
        h("b", { dir: "auto" }, view.name(winner.id, 90)),
        " ",
        h("span", { class: winner.decided ? "tag good" : "tag" }, winner.decided ? "Decided" : "Not decided"),
      ],
    ),
    h(
      "td",
      null,
      winner && [
        units.score(candidates[0].estimate),
        " ",
        h("span", { class: "hint" }, describeRange(candidates[0], units)),
      ],
    ),
  );
}
