// An entry of a list that turns into a form to correct it.

import { fill, h } from "../../shared/dom.js";
import { actions, button, named } from "../controls.js";

/**
 * `view()` gives its `name`, its `content`, anything `below` that, and `isFixed` if it cannot be corrected.
 * `editor(act, done)` gives the form's `fields`, how to `save` them, and any further `buttons`, which call
 * `done` to leave the form.
 */
export function editable(view, editor) {
  const item = h("li");

  function show() {
    const { name, content, below, isFixed } = view();
    const correct = !isFixed && named(button("Edit", edit), name);
    fill(item, content, correct, below);
    item.tabIndex = -1;
    return correct || item;
  }

  function edit() {
    const { outcome, act } = actions();
    const done = () => show().focus();
    const { fields, save, buttons } = editor(act, done);
    const onsubmit = act(async () => {
      await save(new FormData(form));
      done();
    });
    const controls = [h("button", { class: "button primary" }, "Save"), button("Cancel", done), buttons];
    const form = h(
      "form",
      { class: "stack tight", onsubmit },
      fields,
      h("div", { class: "cluster" }, controls),
      outcome,
    );
    fill(item, form);
    form.elements[0].focus();
  }

  show();
  return item;
}
