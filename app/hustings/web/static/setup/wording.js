// Correcting a study's options, in their wording and their cost, and retiring or withdrawing one.

import { field, fill, h } from "../shared/dom.js";
import { clipped } from "../shared/format.js";
import { actions, button, card } from "./controls.js";

export const candidatePage = (api, after) =>
  api.call("GET", "/candidates", { query: { after, limit: after === undefined ? 8 : 100 } });

export const isOnBallots = ({ asked, retired }) => asked && !retired;

/** The fields for the terms on which an option can be chosen, filled in from it. */
export const termFields = ({ cost, exclusive }) =>
  h(
    "div",
    { class: "pairs" },
    field(
      "Cost",
      h("input", { name: "cost", type: "number", min: 0, step: "any", value: cost }),
      "For choosing under a budget.",
    ),
    field(
      "Exclusive label",
      h("input", { name: "exclusive", value: exclusive }),
      "Options that share one are never chosen together.",
    ),
  );

/** Those terms in the `FormData` of a form. */
export const termsIn = (entries) => ({
  cost: entries.get("cost") ? Number(entries.get("cost")) : null,
  exclusive: entries.get("exclusive").trim() || null,
});

/** `first` is the first `candidatePage`. */
export function wordingCard(api, first) {
  if (first.next === null && !first.candidates.some(isOnBallots)) return null;
  let next;
  const list = h("ul", { class: "entries" });
  const { outcome, act } = actions();
  const more = button(
    "Show more options",
    act(async () => add(await candidatePage(api, next))),
  );

  function add(page) {
    list.append(...page.candidates.filter(isOnBallots).map((candidate) => entry(api, candidate)));
    next = page.next;
    more.hidden = next === null;
  }

  add(first);
  return card(
    "Options",
    "A corrected option keeps its answers, so do not change what it means. Open ballots keep the old words.",
    list,
    first.next !== null && h("div", null, more),
    outcome,
  );
}

function entry(api, candidate) {
  const path = `/candidates/${encodeURIComponent(candidate.id)}`;
  const item = h("li");

  function show() {
    const name = clipped(candidate.text || candidate.id, 160);
    const correct = button("Correct", edit);
    correct.setAttribute("aria-label", `Correct ${name}`);
    const cost = candidate.cost !== null && h("span", { class: "hint" }, candidate.cost.toLocaleString("en"));
    fill(item, h("p", { dir: "auto" }, name), cost, correct);
    return correct;
  }

  function edit() {
    const { outcome, act } = actions();
    // An option with neither text nor image is shown by its id.
    const words = candidate.text ?? (candidate.image_url ? "" : candidate.id);
    const area = h(
      "textarea",
      { "aria-label": "Wording", dir: "auto", required: !candidate.image_url },
      words,
    );
    const onsubmit = act(async () => {
      const body = { text: area.value.trim() || null, ...termsIn(new FormData(form)) };
      await api.call("PATCH", path, { body });
      Object.assign(candidate, body);
      show().focus();
    });
    const removal = (question, query) =>
      act(async () => {
        if (!confirm(question)) return;
        await api.call("DELETE", path, { query });
        item.remove();
      });
    const retire = removal("Leave it off new ballots and out of the results, for good?");
    const withdraw = removal(
      "Take it off every ballot and out of the results, and destroy its words, for good?",
      { withdraw: true },
    );
    const buttons = [
      h("button", { class: "button primary" }, "Save"),
      button("Cancel", () => show().focus()),
      button("Retire", retire, "danger"),
      button("Withdraw for abuse", withdraw, "danger"),
    ];
    const form = h(
      "form",
      { class: "stack tight", onsubmit },
      area,
      termFields(candidate),
      h("div", { class: "cluster" }, buttons),
      outcome,
    );
    fill(item, form);
    area.focus();
  }

  show();
  return item;
}
