// An audit's question: a favourite among a committee's members, and then that against one opponent.

import { h } from "../../shared/dom.js";
import { choice, numberKey, skip } from "../buttons.js";
import { compare } from "../comparison.js";
import { optionBody } from "../options.js";
import { mirrored } from "../scales.js";
import { say } from "../words.js";

export async function ask({ question: { options, against }, ballot, earlier, screen }) {
  const picked = await screen((give) => favourites(options, give), {
    title: say("Which of these is your favourite?"),
    earlier: earlier?.pick ? { pick: earlier.pick } : earlier,
  });
  if (!picked.pick || !against || against.id === picked.pick) return picked;
  // The API takes the favourite as left. Always showing it there would let a side bias flatter it.
  const favourite = options.find(({ id }) => id === picked.pick);
  const judgement =
    Math.random() < 0.5
      ? await compare({ ballot, screen }, [favourite, against])
      : mirrored(await compare({ ballot, screen }, [against, favourite]));
  return { ...picked, ...judgement };
}

function favourites(options, give) {
  const cards = options.map((option, place) =>
    choice(give, { pick: option.id }, numberKey(place), "option", optionBody(option)),
  );
  return [h("div", { class: "options many" }, cards), h("div", { class: "abstentions" }, skip(give))];
}
