// Options' images: waiting for them, trying again, and looking closer.

import { h } from "../shared/dom.js";
import { say } from "./words.js";

/** Its box has the same size whether it is `loading`, `ready` or `broken`, so nothing moves when it comes. */
export function picture(src, alt) {
  const become = (state) => {
    box.dataset.state = state;
    box.dispatchEvent(new Event("picturechange", { bubbles: true }));
  };
  const image = h("img", { src, alt, onload: () => become("ready"), onerror: () => become("broken") });
  const box = h(
    "span",
    { class: "picture", "data-state": image.complete && image.naturalWidth ? "ready" : "loading" },
    image,
    h("span", { class: "if-loading" }, say("Loading…")),
    h("span", { class: "if-broken" }, say("This image could not be loaded.")),
  );
  return box;
}

/** A card may be a button, so the buttons for its picture, if it has one, go beside it. */
export function withPictureButtons(card) {
  const image = card.querySelector(".picture img");
  if (!image) return card;
  const retry = () => {
    image.parentElement.dataset.state = "loading";
    image.setAttribute("src", image.getAttribute("src"));
  };
  const button = (kind, label, onclick) =>
    h("button", { type: "button", class: `button ${kind}`, onclick }, h("span", null, label));
  return h(
    "div",
    { class: "pictured" },
    card,
    button("enlarge", say("Enlarge"), () => enlarge(image)),
    button("retry", say("Try again"), retry),
  );
}

/** It fills the screen. A tap on it doubles that, and one more goes back. */
function enlarge({ src, alt }) {
  const image = h("img", { src, alt, onclick: () => image.classList.toggle("doubled") });
  const dialog = h(
    "dialog",
    { class: "enlarged", "aria-label": say("Enlarge"), onclose: () => dialog.remove() },
    h("button", { class: "button", onclick: () => dialog.close() }, say("Close")),
    image,
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** Nobody can judge what they cannot see. Until all its pictures are there, a question can only be skipped. */
export function awaitPictures(question) {
  const update = () => {
    if (question.querySelector(".chosen")) return;
    const isBlind = Boolean(question.querySelector(".picture:not([data-state=ready])"));
    for (const each of question.querySelectorAll("button.option, .controls :is(button, input):not(.skip)")) {
      each.disabled = isBlind;
    }
  };
  if (!question.querySelector(".picture")) return;
  question.addEventListener("picturechange", update);
  update();
}
