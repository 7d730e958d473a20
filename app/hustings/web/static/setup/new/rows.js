// A list of like things that the user adds to, such as groups or attributes.

import { h } from "../../shared/dom.js";
import { button, named } from "../controls.js";

/**
 * `draw(input)` gives a row's fields, where `input(name, tag, attributes)` makes a control that is filled in
 * from its entry. `read()` gives the entries as they were typed, which is also what it starts from.
 */
export function rowsInput(thing, entries, draw) {
  const list = h("div", { class: "stack tight" });
  const changed = () => list.dispatchEvent(new Event("input", { bubbles: true }));

  function add(entry) {
    const input = (name, tag, attributes) =>
      Object.assign(h(tag, { "data-name": name, dir: "auto", ...attributes }), { value: entry[name] ?? "" });
    const remove = () => {
      row.remove();
      adder.focus();
      changed();
    };
    const row = h(
      "div",
      { class: "row" },
      h("div", { class: "fields" }, draw(input)),
      named(button("Remove", remove, "quiet"), `this ${thing}`),
    );
    list.append(row);
    return row;
  }

  const adder = button(`Add ${/^[aeiou]/.test(thing) ? "an" : "a"} ${thing}`, () => {
    add({}).querySelector("input").focus();
    changed();
  });
  const typedIn = (row) =>
    Object.fromEntries(
      [...row.querySelectorAll("[data-name]")].map((each) => [each.dataset.name, each.value]),
    );

  entries.forEach(add);
  return {
    element: h("div", { class: "stack tight" }, list, h("div", null, adder)),
    read: () => [...list.children].map(typedIn),
  };
}

/** Those in which anything has been typed. */
export const filledIn = (entries) =>
  entries.filter((entry) => Object.values(entry).some((each) => each.trim()));
