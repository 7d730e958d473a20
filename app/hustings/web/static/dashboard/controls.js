// Controls for the reader's choices. Each shows what the link says, and changes it.

import { field, h, select } from "../shared/dom.js";

/** The `[value, label]` entries, with the one that a link asks for even if it is not on offer. */
export const including = (entries, value, label = value) =>
  value === undefined || entries.some(([each]) => `${each}` === value)
    ? entries
    : [...entries, [value, label]];

/** A labelled menu for the choice `name`. The entry whose value is `usual` is left out of the link. */
export function menu(view, name, label, entries, usual = entries[0][0]) {
  const onchange = ({ target: { value } }) =>
    view.choose({ [name]: value === `${usual}` ? undefined : value });
  const list = select({ name, onchange }, including(entries, view.chosen[name]));
  list.value = view.chosen[name] ?? usual;
  return field(label, list);
}

/** The same as a row of buttons. The first entry is the usual one. */
export function segmented(view, name, label, entries) {
  const [[usual]] = entries;
  const onchange = ({ target: { value } }) => view.choose({ [name]: value === usual ? undefined : value });
  const chosen = view.chosen[name] ?? usual;
  return h(
    "div",
    { class: "switch", role: "radiogroup", "aria-label": label, onchange },
    entries.map(([value, text]) =>
      h(
        "label",
        null,
        h("input", { type: "radio", name, value, checked: value === chosen }),
        h("span", null, text),
      ),
    ),
  );
}
