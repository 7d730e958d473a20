// Asking a ballot's questions in turn, whatever their types, with a way back to earlier ones.

import { sleep } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { backButton, keyButton, markEarlier, pressShortcut } from "./buttons.js";
import { passage } from "./options.js";
import { awaitPictures } from "./pictures.js";
import { hasWithdrawn, loadType } from "./question-types.js";
import { reasonBox } from "./reasons.js";
import { settle } from "./settling.js";
import { say } from "./words.js";

/** Seconds for which a choice stays on show, with every control off, before the next screen. */
const LINGER = 0.3;

const BACK = Symbol("go to the question before");
const KEEP = Symbol("leave the earlier answer as it is");
const UNASKED = { choice: "skip" };

/**
 * Hands `show` each screen from the question at `place` on, and resolves once all are answered. `sheet`
 * takes each answer as soon as it is given: it is an `Outbox`, or has the members of one that are used here.
 */
export async function askAll(ballot, sheet, show, place = sheet.answered) {
  const reasons = []; // by place, so that what has been written outlasts going back
  while (place < ballot.questions.length) {
    const canGoBack = place > 0 && sheet.canChange(place - 1) && !hasWithdrawn(ballot.questions[place - 1]);
    const earlier = sheet.answerAt(place);
    reasons[place] ??= reasonBox(ballot, earlier);
    const past = { earlier, canGoBack, reason: reasons[place] };
    const outcome = await sheet.during(ask(ballot, place, past, show));
    if (outcome !== BACK && outcome !== KEEP) {
      sheet.put(place, outcome);
      if (outcome !== UNASKED) await sheet.during(sleep(LINGER));
    }
    place = outcome === BACK ? place - 1 : sheet.answered;
  }
}

/** Resolves to the answer, or to BACK or KEEP. */
async function ask(ballot, place, { earlier, canGoBack, reason }, show) {
  const question = ballot.questions[place];
  const type = await loadType(question.type);
  if (hasWithdrawn(question) && !type.leavesOutWithdrawn) return earlier ? KEEP : UNASKED;
  return new Promise((resolve, reject) => {
    const start = () => {
      let screens = 0;
      const screen = async (draw, { earlier: marked } = {}) => {
        const isFirst = screens++ === 0;
        if (!isFirst) await sleep(LINGER);
        // From a later screen of one question, Back leads to its first.
        const back = isFirst ? canGoBack && (() => resolve(BACK)) : start;
        const keep = earlier && (() => resolve(reason.element ? reason.addTo(earlier) : KEEP));
        return new Promise((give) => show(frame(ballot, place, { draw, marked, back, keep, reason }, give)));
      };
      type.ask({ question, ballot, earlier, screen }).then(reason.addTo).then(resolve, reject);
    };
    start();
  });
}

function frame(ballot, place, { draw, marked, back, keep, reason }, resolve) {
  const { context } = ballot.questions[place];
  const give = (answer, control) => {
    for (const each of section.querySelectorAll("[aria-current=true]")) each.removeAttribute("aria-current");
    control.classList.add("chosen");
    for (const each of section.querySelectorAll("button, input")) each.disabled = true;
    resolve(answer);
  };
  const section = h(
    "section",
    { class: "question", tabindex: -1, onkeydown: pressShortcut },
    progress(ballot, place, back, keep),
    context && h("blockquote", { id: "prompt", class: "prompt" }, passage(context)),
    h("h1", { dir: "auto", "aria-describedby": "position prompt" }, ballot.question),
    ballot.instructions && instructions(ballot, place),
    draw(give),
  );
  if (reason.element) section.querySelector(".controls").prepend(reason.element);
  if (ballot.language) for (const text of section.querySelectorAll("[dir=auto]")) text.lang = ballot.language;
  if (marked) markEarlier(section, marked);
  awaitPictures(section);
  settle(section);
  return section;
}

/** Open at someone's very first question, and within reach after that. */
function instructions({ instructions: text, progress: { ballot } }, place) {
  return h(
    "details",
    { class: "instructions", open: place === 0 && !(ballot > 1) },
    h("summary", null, say("Instructions")),
    h("p", { class: "passage", dir: "auto" }, text),
  );
}

function progress({ name, questions, progress: { ballot, ballots } }, place, back, keep) {
  const round = ballots > 1 ? `${say("Round {number} of {total}", { number: ballot, total: ballots })} · ` : "";
  return h(
    "header",
    null,
    h("span", { class: "study", dir: "auto" }, name),
    h("span", { id: "position" }, round + say("Question {number} of {total}", { number: place + 1, total: questions.length })),
    h("progress", { max: questions.length, value: place, "aria-hidden": "true" }),
    h(
      "div",
      { class: "steps" },
      back && backButton(back, "quiet"),
      keep && keyButton(keep, ["K"], "button quiet keep", say("Keep my answer")),
    ),
  );
}
