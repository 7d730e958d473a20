// Who has answered, how carefully, and leaving someone out of the results.

import { h } from "../shared/dom.js";
import { percent, roughly, whole } from "../shared/format.js";
import { actions, button, card } from "./controls.js";

const COLUMNS = ["Annotator", "Answers", "Chose first", "Seconds each", "Excluded"];

export const annotatorPage = (api, after) => api.call("GET", "/annotators", { query: { after, limit: 20 } });

export function annotatorsCard(api, first) {
  if (!first.annotators.length) return null;
  let next;
  const rows = h("tbody");
  const { outcome, act } = actions();
  const more = button(
    "Show more",
    act(async () => add(await annotatorPage(api, next))),
  );

  function add(page) {
    rows.append(...page.annotators.map(row));
    next = page.next;
    more.hidden = next === null;
  }

  function row({ id, answers, choices: { left = 0, right = 0 }, median_seconds: seconds, excluded }) {
    // The box changes only once the service has agreed.
    const change = act(async () => {
      await api.call("POST", "/exclusions", { body: { annotators: [id], excluded: !excluded } });
      box.checked = excluded = !excluded;
    });
    const onclick = (event) => {
      event.preventDefault();
      change(event);
    };
    const box = h("input", { type: "checkbox", checked: excluded, "aria-label": `Exclude ${id}`, onclick });
    const cells = [
      whole(answers),
      percent(left + right ? left / (left + right) : null),
      seconds === null || seconds >= 0.1 ? roughly(seconds) : "< 0.1",
      box,
    ];
    return h(
      "tr",
      null,
      h("th", { scope: "row", dir: "auto" }, id),
      cells.map((cell) => h("td", null, cell)),
    );
  }

  add(first);
  const heads = h(
    "thead",
    null,
    h(
      "tr",
      null,
      COLUMNS.map((text) => h("th", { scope: "col" }, text)),
    ),
  );
  const table = h("div", { class: "scrolls" }, h("table", { class: "table annotators" }, heads, rows));
  return card(
    "Annotators",
    "Excluding someone takes their answers out of every result, until you undo it.",
    table,
    h("div", null, more),
    outcome,
  );
}
