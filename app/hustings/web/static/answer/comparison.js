// Two options side by side, with the controls of the ballot's scale.

import { h } from "../shared/dom.js";
import { choice } from "./buttons.js";
import { layOut, layOutToRead } from "./layout.js";
import { isLong, letteredCard, optionBody } from "./options.js";
import { isBareProfile, profileTable } from "./profiles.js";
import { SCALES, SIDES, abstentions } from "./scales.js";

/** Resolves to the answer. The first argument is that of a type's `ask`. */
export function compare({ question, ballot: { scale, max_difference: most }, earlier, screen }, options) {
  const [long, tabled] = [options.some(isLong), options.every(isBareProfile)];
  const tappable = scale === "plain" && !long && !tabled;
  // Arrows scroll, so they answer only where there is nothing to read through.
  const takesArrows = !(question.context && isLong(question.context));

  function drawOptions(give) {
    if (tabled) return profileTable(options);
    const cards = SIDES.map(({ letter, answer, keys, arrow }, side) =>
      tappable
        ? choice(
            give,
            answer,
            takesArrows ? [...keys, arrow] : keys,
            "option",
            optionBody(options[side], letter),
          )
        : letteredCard(options[side], letter),
    );
    return long ? layOutToRead(cards) : layOut("", cards);
  }

  const draw = (give) => [
    drawOptions(give),
    h(
      "div",
      { class: "controls" },
      !tappable && SCALES[scale](give, most, earlier),
      abstentions(give, scale),
    ),
  ];
  return screen(draw, { earlier });
}
