// The groups that people are asked about, so that their answers can be compared.

import { field, h } from "../../shared/dom.js";
import { hint, lines } from "../controls.js";
import { filledIn, rowsInput } from "./rows.js";

export function groupsInput(entries = []) {
  const rows = rowsInput("group", entries, (input) => [
    field("Ask about their", input("name", "input", { placeholder: "Income" })),
    field(
      "Categories",
      input("categories", "textarea", { rows: 3, placeholder: "Under 25,000\n25,000 or more" }),
      "One to a line.",
    ),
  ]);

  function settings() {
    const fields = new Map();
    for (const { name, categories } of filledIn(rows.read())) {
      if (!name.trim() || !categories.trim()) throw new Error("Each group needs a name and its categories.");
      if (fields.has(name.trim())) throw new Error(`There are two groups called “${name.trim()}”.`);
      fields.set(name.trim(), lines(categories));
    }
    return { annotator_fields: Object.fromEntries(fields) };
  }

  const about = hint("People are asked which they belong to. Shares and quotas are set on the study’s page.");
  return {
    element: h("div", { class: "stack tight" }, h("h3", null, "Groups to compare"), about, rows.element),
    read: rows.read,
    settings,
  };
}
