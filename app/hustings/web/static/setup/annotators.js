// Who has answered, how carefully, and excluding or erasing someone.

import { field, h, table, tableRow } from "../shared/dom.js";
import { percent, roughly, whole } from "../shared/format.js";
import { actions, button, card, folded } from "./controls.js";

const COLUMNS = ["Annotator", "Answers", "Chose first", "Seconds each", "Excluded"];

export const annotatorPage = (api, after) =>
  api.call("GET", "/annotators", { query: { after, limit: after === undefined ? 8 : 100 } });

/** `refresh` draws the page again. */
export function annotatorsCard(api, first, refresh) {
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
    folded("Erase someone", erasureForm(api, refresh)),
  );
}

function erasureForm(api, refresh) {
  const { outcome, act } = actions();
  const id = h("input", { required: true, dir: "auto", autocomplete: "off" });
  const keep = h("input", { type: "checkbox" });
  const onsubmit = act(async () => {
    if (!confirm(`Destroy the answers, consent and proposals of ${id.value}, for good?`)) return;
    const query = { keep_reworded: keep.checked };
    await api.call("DELETE", `/annotators/${encodeURIComponent(id.value)}`, { query });
    await refresh();
  });
  return h(
    "form",
    { class: "stack tight", onsubmit },
    field("Annotator to erase", id, "Their answers, consent and proposals go, with any option that they proposed."),
    h("label", { class: "check" }, keep, "Keep those of their options that you have reworded"),
    h("div", null, h("button", { class: "button danger" }, "Erase")),
    outcome,
  );
}
