// A direction in the space of features, answered as a pair is.

import { compare } from "../comparison.js";
import { language, say } from "../words.js";

/** Without attributes there are no profiles, and the direction is drawn as itself against its opposite. */
export function ask(asking) {
  const { left, right, direction } = asking.question;
  return compare(asking, left ? [left, right] : [along(direction, 1), along(direction, -1)]);
}

const along = (direction, sign) => ({
  profile: direction.map((value, place) => ({
    name: say("Feature {number}", { number: place + 1 }),
    text: (sign * value).toLocaleString(language, { numberingSystem: "latn", signDisplay: "negative" }),
  })),
});
