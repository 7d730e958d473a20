// Laying out a question's cards. Long ones get a bar that says which is on screen, and leads to the others.

import { h } from "../shared/dom.js";
import { letterAt } from "./options.js";
import { withPictureButtons } from "./pictures.js";
import { say } from "./words.js";

/** `kind` is one or more classes for the style sheet. */
export const layOut = (kind, cards) => h("div", { class: `options ${kind}` }, cards.map(withPictureButtons));

export const layOutToRead = (cards) => [readingBar(cards), layOut("long", cards)];

function readingBar(cards) {
  const bookmarks = new Map(); // where on the screen a card began when the reader left it
  const buttons = cards.map((card, place) => {
    const label = say("Read {letter}", { letter: letterAt(place) });
    const attributes = { type: "button", "aria-label": label, onclick: () => turnTo(card) };
    return h("button", attributes, cards.length > 3 ? letterAt(place) : label);
  });
  const bar = h("div", { class: cards.length > 2 ? "reading-bar" : "reading-bar of-two" }, buttons);

  /** Back to where they left off. Asking for the one that is on screen leads to its start. */
  function turnTo(card) {
    const [current] = onScreen(cards);
    const bookmark = card === current ? undefined : bookmarks.get(card);
    if (current) bookmarks.set(current, top(current) < 0 ? top(current) : undefined);
    card.scrollIntoView();
    if (bookmark) (bar.closest("dialog") ?? window).scrollBy(0, top(card) - bookmark);
    card.focus({ preventScroll: true });
  }

  function follow() {
    if (!bar.isConnected) return removeEventListener("scroll", follow, true);
    const shown = onScreen(cards);
    for (const [place, button] of buttons.entries()) {
      button.setAttribute("aria-current", shown.includes(cards[place]) ? "location" : "false");
    }
  }

  addEventListener("scroll", follow, true);
  new ResizeObserver(follow).observe(bar);
  return bar;
}

const top = (card) => card.getBoundingClientRect().top;

/** The card that is most in view, or several if they are equally so. */
function onScreen(cards) {
  const shares = cards.map((card) => {
    const { top, bottom, height } = card.getBoundingClientRect();
    return (Math.min(bottom, innerHeight) - Math.max(top, 0)) / Math.min(height, innerHeight);
  });
  return cards.filter((_, place) => shares[place] > Math.max(0, Math.max(...shares) - 0.01));
}
