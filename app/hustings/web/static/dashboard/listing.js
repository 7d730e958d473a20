// A list of candidates that stays short: the first few, more on request, and a search.

import { h } from "../shared/dom.js";
import { whole } from "../shared/format.js";
import { empty } from "./panel.js";
import { refill } from "./redrawing.js";

const AT_FIRST = 12;
const NAME = 160; // characters
const MORE = 50;
const SHORT = 16; // a list this long is shown whole

/** An option's name in full. A very long one is cut short, with a button for the rest. */
export function candidateLabel(view, id) {
  const { image_url: image, text } = view.candidates.get(id) ?? {};
  const isOpen = view.opened.has(id);
  const onclick = () => {
    view.opened[isOpen ? "delete" : "add"](id);
    view.send("redraw");
  };
  const toggle = { class: "link", name: `open ${id}`, "aria-expanded": `${isOpen}`, onclick };
  return [
    image && h("img", { src: image, alt: "", loading: "lazy" }),
    h(
      "span",
      { class: "name" },
      h("bdi", null, isOpen || !text ? text || id : view.name(id, NAME)),
      text?.length > NAME && [" ", h("button", toggle, isOpen ? "Less" : "More")],
    ),
  ];
}

/** Give `footer` to a panel, and draw with `show(rows, draw)`: `draw` gets those of the rows that are wanted. */
export function listing(view) {
  let most = AT_FIRST;
  let [rows, draw] = [[], null];
  const list = h("div", { class: "stack" });
  const search = h("input", {
    type: "search",
    placeholder: "Find an option",
    "aria-label": "Find an option",
  });
  const more = h("button", { class: "button" });
  const footer = h("div", { class: "listing", hidden: true }, search, more);

  function redraw() {
    most = Math.max(most, view.study.top + 2); // so that the cut is in view
    const sought = footer.hidden ? "" : search.value.trim().toLowerCase();
    const matches = ({ id }) => `${id} ${view.candidates.get(id)?.text ?? ""}`.toLowerCase().includes(sought);
    const found = sought ? rows.filter(matches) : rows;
    refill(
      list,
      found.length ? draw(footer.hidden ? found : found.slice(0, most)) : empty("No option matches."),
    );
    more.hidden = found.length <= most;
    more.textContent = `Show more (${whole(found.length - most)})`;
  }

  search.addEventListener("input", redraw);
  more.addEventListener("click", () => {
    most += MORE;
    redraw();
  });
  return {
    footer,
    show(...latest) {
      [rows, draw] = latest;
      footer.hidden = rows.length <= SHORT;
      redraw();
      return list;
    },
  };
}
