// The budget that the ranking and the committee choose under, in a study whose options have costs.

import { field, h } from "../shared/dom.js";

export const amount = new Intl.NumberFormat("en", { maximumSignificantDigits: 15 }).format;

export const hasCosts = (view) => view.options.some(({ cost }) => cost !== null);

export function budgetField(view) {
  const onchange = ({ target }) =>
    target.reportValidity() && view.choose({ budget: target.value || undefined });
  const limits = { type: "number", min: 0, step: "any" };
  const input = h("input", {
    name: "budget",
    ...limits,
    value: view.chosen.budget,
    placeholder: "None",
    onchange,
  });
  return field("Budget", input);
}

/** Whether a ranking's `top` may pass over an option, for its cost or for a rival that is chosen. */
export function passesOver(view, { budget, top }) {
  if (budget !== null) return true;
  return top?.ids.length > 1 && [...view.candidates.values()].some(({ exclusive }) => exclusive !== null);
}

/** What is said under an option's name, where the chosen ones are not simply the first. */
export function chosenTag(view, { top }, id) {
  const cost = view.candidates.get(id)?.cost ?? null;
  return h(
    "span",
    { class: "hint" },
    top?.ids.includes(id) && [h("span", { class: "tag good" }, "Chosen"), " "],
    cost !== null && `Costs ${amount(cost)}`,
  );
}
