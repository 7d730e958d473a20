// A ballot as annotators will see it: their own page, in a frame. Nothing is stored.

import { h } from "../shared/dom.js";
import { button, checkbox } from "./controls.js";

export function preview(ballot) {
  function onload() {
    frame.contentWindow.postMessage(ballot, location.origin);
    frame.contentWindow.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !frame.contentDocument.querySelector("dialog[open]")) dialog.close();
    });
    frame.focus();
  }
  const frame = h("iframe", { src: "preview/ballot", title: "The ballot", onload });
  const phone = checkbox("As on a phone", {
    onchange: () => frame.classList.toggle("phone", phone.box.checked),
  });
  const dialog = h(
    "dialog",
    { class: "preview", "aria-label": "Preview", onclose: () => dialog.remove() },
    h(
      "div",
      { class: "bar" },
      h("span", { class: "tag caution" }, "Preview: answers are not stored"),
      phone.element,
      button("Close", () => dialog.close(), "quiet"),
    ),
    frame,
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
}
