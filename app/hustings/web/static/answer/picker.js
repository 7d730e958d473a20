// Several options that are marked one after another, as "2nd" or "Best". They stay where they were drawn.

import { fill, h } from "../shared/dom.js";
import { keyButton, numberKey } from "./buttons.js";
import { layOut, layOutToRead } from "./layout.js";
import { isLong, letterAt, letteredCard, optionBody } from "./options.js";

/** For the `about` of a type that shows several options. */
export const SEVERAL_OPTIONS = {
  settings: [{ name: "options_per_question", label: "Options per question" }],
};

/**
 * `pick(id, button)` hears each option that is pressed, and `actions` are the buttons below them.
 * `update(instruction, markOf)` says what to do next, and gives each option the mark `markOf(id)`, if any.
 */
export function picker(options, pick, ...actions) {
  const long = options.some(isLong);
  const entries = options.map((option, place) => entry(option, place, long, pick));
  const instruction = h("p", { class: "instruction", "aria-live": "polite" });
  const cards = entries.map(({ card }) => card);
  const buttons = entries.map(({ button }) => button);
  const elements = [
    !long && instruction,
    long ? layOutToRead(cards) : layOut("listed", cards),
    h(
      "div",
      { class: "controls" },
      long && [instruction, h("div", { class: "scale letters" }, buttons)],
      h("div", { class: "abstentions" }, actions),
    ),
  ];
  const update = (text, markOf) => {
    if (instruction.textContent !== text) fill(instruction, text);
    for (const { id, show } of entries) show(markOf(id));
  };
  return { elements, update };
}

/** A short option is its own button. A long one is there to be read, and has a button that stays in view. */
function entry(option, place, long, pick) {
  const letter = letterAt(place);
  const keys = [letter, ...numberKey(place)]; // the letter is shown, since a number would look like a rank
  const press = (pressed) => pick(option.id, pressed);
  const [onButton, onCard] = [h("span", { class: "mark" }), h("span", { class: "mark" })];
  const button = long
    ? keyButton(press, keys, "button", h("b", null, letter), " ", onButton)
    : keyButton(press, keys, "option", optionBody(option, letter), " ", onButton);
  const card = long ? letteredCard(option, letter, onCard) : button;
  const show = (mark) => {
    fill(onButton, mark);
    fill(onCard, mark);
    button.setAttribute("aria-pressed", Boolean(mark));
  };
  return { id: option.id, button, card, show };
}
