// Who has answered, how carefully, and leaving someone out of the results.

import { h, table, tableRow } from "../shared/dom.js";
import { percent, roughly, whole } from "../shared/format.js";
import { actions, button, card } from "./controls.js";

const COLUMNS = ["Annotator", "Answers", "Chose first", "Seconds each", "Excluded"];

export const annotatorPage = (api, after) =>
  api.call("GET", "/annotators", { query: { after, limit: after === undefined ? 8 : 100 } });

export function annotatorsCard(api, first) {
  if (!first.annotators.length) return null;
  let next;
  const list = table(COLUMNS);
  const { outcome, act } = actions();
  const more = button(
    "Show more",
    act(async () => add(await annotatorPage(api, next))),
  );

  function add(page) {
    list.querySelector("tbody").append(...page.annotators.map(row));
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
    return tableRow(id, ...cells);
  }

  add(first);
  return card(
    "Annotators",
    "Excluding someone takes their answers out of every result, until you undo it.",
    list,
    h("div", null, more),
    outcome,
  );
}
