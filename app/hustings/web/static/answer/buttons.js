// The buttons that every type of question is made of.

import { h } from "../shared/dom.js";
import { isSame, withoutReason } from "./answers.js";
import { isSettling } from "./settling.js";
import { isRightToLeft, say } from "./words.js";

const MIRRORED = { ArrowLeft: "ArrowRight", ArrowRight: "ArrowLeft" };

const answerOf = new WeakMap();

/** A button that calls `press` with itself. The first of its `keys` is shown on it. */
export function keyButton(press, keys, kind, ...content) {
  // The second click of a double click would answer a question that nobody has read.
  const onclick = (event) => event.detail > 1 || press(event.currentTarget);
  return h(
    "button",
    { type: "button", class: kind, "aria-keyshortcuts": keys.join(" ") || null, onclick },
    keys[0]?.length === 1 && h("kbd", { "aria-hidden": "true" }, keys[0]),
    content,
  );
}

/** A button that gives `answer`. */
export function choice(give, answer, keys, kind, ...content) {
  const button = keyButton((pressed) => give(answer, pressed), keys, kind, ...content);
  answerOf.set(button, answer);
  return button;
}

/** The number key for a place in a list, as far as there are any. */
export const numberKey = (place) => (place < 9 ? [`${place + 1}`] : []);

export const skip = (give) => choice(give, { choice: "skip" }, ["S"], "button quiet skip", say("Skip"));

export const backButton = (press, kind) =>
  keyButton(press, ["Backspace"], `button back ${kind}`, say("Back"));

/** Show which of the buttons in `section` gave the `earlier` answer. */
export function markEarlier(section, earlier) {
  for (const button of section.querySelectorAll("button")) {
    if (answerOf.has(button) && isSame(answerOf.get(button), withoutReason(earlier))) {
      button.setAttribute("aria-current", "true");
    }
  }
}

/** Shortcuts are named as on a page that runs from left to right, with a Latin keyboard. */
function shortcutOf({ key, code }) {
  if (isRightToLeft() && key in MIRRORED) return MIRRORED[key];
  if (/[^ -~]/.test(key) && code.startsWith("Key")) return code.slice("Key".length);
  return key.length === 1 ? key.toUpperCase() : key;
}

/** A `keydown` listener that presses the button inside its element that has the key. */
export function pressShortcut(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, textarea")) return;
  const section = event.currentTarget;
  const name = shortcutOf(event);
  const control = [...section.querySelectorAll("[aria-keyshortcuts]")].find((each) =>
    each.getAttribute("aria-keyshortcuts").split(" ").includes(name),
  );
  if (!control) return;
  event.preventDefault();
  if (!event.repeat && !isSettling(control)) control.click();
}
