// Asking one question of a ballot.

import { sleep } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { isLong, optionBody, sides } from "./options.js";
import { SCALES, SIDES, abstentions, choice, mirrored, skip } from "./scales.js";

/** Seconds for which a choice stays on show, with every control off, before the next question. */
export const LINGER = 0.3;

/** Hands `show` each screen of the question, and resolves to the answer as soon as it is given. */
export function ask(ballot, place, show) {
  const question = ballot.questions[place];
  const screen = (title, draw) => new Promise((resolve) => show(frame(ballot, place, title, draw, resolve)));
  const compare = (options) => screen(ballot.question, (give) => comparison(ballot, options, give));
  return question.type === "pick" ? askPick(question, screen, compare) : compare(sides(question));
}

async function askPick({ options, against }, screen, compare) {
  const picked = await screen("Which of these is your favourite?", (give) => [
    h(
      "div",
      { class: "options many" },
      options.map((option, place) =>
        choice(give, { pick: option.id }, place < 9 ? [`${place + 1}`] : [], "option", optionBody(option)),
      ),
    ),
    h("div", { class: "abstentions" }, skip(give)),
  ]);
  if (!picked.pick || !against || against.id === picked.pick) return picked;
  await sleep(LINGER);
  // The API takes the favourite as left. Always showing it there would let a side bias flatter it.
  const pair = [options.find(({ id }) => id === picked.pick), against];
  return {
    ...picked,
    ...(Math.random() < 0.5 ? await compare(pair) : mirrored(await compare(pair.reverse()))),
  };
}

function comparison({ scale, max_difference: most }, options, give) {
  const long = options.some(isLong);
  const tappable = scale === "plain" && !long;
  const cards = SIDES.map(({ letter, answer, keys }, side) =>
    tappable
      ? choice(give, answer, keys, "option", optionBody(options[side]))
      : h(
          "article",
          { class: "option", "aria-label": `Option ${letter}` },
          h("span", { class: "letter", "aria-hidden": "true" }, letter),
          optionBody(options[side]),
        ),
  );
  return [
    h("div", { class: long ? "options long" : "options" }, cards),
    h("div", { class: "controls" }, !tappable && SCALES[scale](give, most), abstentions(give, scale)),
  ];
}

function frame(ballot, place, title, draw, resolve) {
  const { context } = ballot.questions[place];
  const give = (answer, control) => {
    control.classList.add("chosen");
    for (const each of section.querySelectorAll("button, input")) each.disabled = true;
    resolve(answer);
  };
  const section = h(
    "section",
    { class: "question", tabindex: -1, onkeydown: pressShortcut },
    progress(ballot, place),
    context && h("blockquote", { id: "prompt", class: "prompt", dir: "auto" }, context.text),
    h("h1", { dir: "auto", "aria-describedby": "position prompt" }, title),
    draw(give),
  );
  return section;
}

function progress({ name, questions, progress: { ballot, ballots } }, place) {
  const round = ballots > 1 ? `Round ${ballot} of ${ballots} · ` : "";
  return h(
    "header",
    null,
    h("span", { class: "study", dir: "auto" }, name),
    h("span", { id: "position" }, `${round}Question ${place + 1} of ${questions.length}`),
    h("progress", { max: questions.length, value: place, "aria-hidden": "true" }),
  );
}

function pressShortcut(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.type === "range") return;
  const { key, currentTarget: section } = event;
  const name = key.length === 1 ? key.toUpperCase() : key;
  const control = [...section.querySelectorAll("[aria-keyshortcuts]")].find((each) =>
    each.getAttribute("aria-keyshortcuts").split(" ").includes(name),
  );
  if (!control) return;
  event.preventDefault();
  if (!event.repeat) control.click();
}
