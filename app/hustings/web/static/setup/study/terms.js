// The terms on which an option can be chosen: its cost, and the label of those that it excludes.

import { field, h } from "../../shared/dom.js";

/** Their fields, filled in from an option. */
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
