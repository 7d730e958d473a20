// Options' images: waiting for them, trying again, and looking closer.

import { h, svg } from "../shared/dom.js";
import { settle } from "./settling.js";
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
  const corners = svg("path", { d: "M14 7h3v3M10 17H7v-3M17 7l-4 4M7 17l4-4" });
  const label = say("Enlarge");
  return h(
    "div",
    { class: "pictured" },
    card,
    h(
      "button",
      { type: "button", class: "enlarge", "aria-label": label, title: label, onclick: () => enlarge(image) },
      svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, corners),
    ),
    h("button", { type: "button", class: "button retry", onclick: retry }, say("Try again")),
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
  let wasBlind = false;
  const update = () => {
    const isBlind = Boolean(question.querySelector(".picture:not([data-state=ready])"));
    if (isBlind === wasBlind || question.querySelector(".chosen")) return;
    wasBlind = isBlind;
    for (const each of question.querySelectorAll("button.option, .controls :is(button, input):not(.skip)")) {
      each.disabled = isBlind;
    }
    if (!isBlind) settle(question);
  };
  question.addEventListener("picturechange", update);
  update();
}
