// An audit's question: one of a committee's members, and then that against one opponent. Both are asked in
// the study's own words, since what it wants picked may be anything but a favourite.

import { h } from "../../shared/dom.js";
import { choice, numberKey, skip } from "../buttons.js";
import { compare } from "../comparison.js";
import { layOut, layOutToRead } from "../layout.js";
import { isLong, letterAt, letteredCard, optionBody } from "../options.js";
import { mirrored } from "../scales.js";
import { say } from "../words.js";

/** The keys for "Keep my answer" and "Skip", which a large committee's letters reach. */
const TAKEN = ["K", "S"];

export async function ask({ question, ballot, earlier, screen }) {
  const { options, against } = question;
  const picked = await screen((give) => draw(options, give), {
    earlier: earlier?.pick ? { pick: earlier.pick } : earlier,
  });
  if (!picked.pick || !against || against.id === picked.pick) return picked;
  // The API takes the pick as left. Always showing it there would let a side bias flatter it.
  const member = options.find(({ id }) => id === picked.pick);
  const judgement =
    Math.random() < 0.5
      ? await compare({ question, ballot, screen }, [member, against])
      : mirrored(await compare({ question, ballot, screen }, [against, member]));
  return { ...picked, ...judgement };
}

function draw(options, give) {
  const instruction = h("p", { class: "instruction" }, say("Choose one."));
  const controls = (...above) =>
    h("div", { class: "controls" }, above, h("div", { class: "abstentions" }, skip(give)));
  const buttons = (kind, content) =>
    options.map((option, place) =>
      choice(
        give,
        { pick: option.id },
        [...numberKey(place), letterAt(place)].filter((key) => !TAKEN.includes(key)),
        kind,
        content(option, letterAt(place)),
      ),
    );
  if (!options.some(isLong)) return [instruction, layOut("many", buttons("option", optionBody)), controls()];
  return [
    layOutToRead(options.map((option, place) => letteredCard(option, letterAt(place)))),
    controls(
      instruction,
      h(
        "div",
        { class: "scale letters" },
        buttons("button", (_, letter) => h("b", null, letter)),
      ),
    ),
  ];
}
