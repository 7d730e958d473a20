// Drawing a part of the page again without disturbing someone who is using it.

import { fill, h } from "../shared/dom.js";

const nameOf = (control) =>
  `${control.name} ${control.type === "radio" || control.type === "checkbox" ? control.value : ""}`;

/** As `fill`, and a control with a `name` keeps the keyboard's focus. */
export function refill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement;
  fill(node, children);
  if (!focused) return;
  const successor = [...node.querySelectorAll("[name]")].find((each) => nameOf(each) === nameOf(focused));
  (focused.isConnected ? focused : successor)?.focus({ preventScroll: true });
}

/** An element that is drawn again only when `facts()` change, so that an open menu in it stays open. */
export function following(view, attributes, facts, draw) {
  const element = h("div", attributes);
  let drawn;
  const update = () => {
    if (drawn === JSON.stringify(facts())) return;
    drawn = JSON.stringify(facts());
    refill(element, draw());
  };
  for (const event of ["change", "redraw", "overdue"]) view.addEventListener(event, update);
  update();
  return element;
}
