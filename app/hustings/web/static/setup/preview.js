// A ballot as annotators will see it. Nothing is stored.

import { prepare } from "../answer/question-types.js";
import { askAll } from "../answer/question.js";
import { greet } from "../answer/welcome.js";
import { h, turnTo } from "../shared/dom.js";
import { button } from "./controls.js";

export async function preview(ballot) {
  await prepare(ballot);
  const stage = h("div");
  const dialog = h(
    "dialog",
    { "aria-label": "Preview", onclose: () => dialog.remove() },
    h(
      "div",
      { class: "bar" },
      h("span", { class: "tag caution" }, "Preview: answers are not stored"),
      button("Close", () => dialog.close(), "quiet"),
    ),
    stage,
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  play(ballot, stage).then(() => dialog.close());
}

async function play(ballot, stage) {
  const show = (screen) => turnTo(stage, screen);
  if (ballot.introduction || ballot.consent) await greet(ballot, show);
  const answers = [];
  const sheet = {
    get answered() {
      return answers.length;
    },
    answerAt: (place) => answers[place],
    canChange: () => true,
    put: (place, answer) => (answers[place] = answer),
    during: (promise) => promise,
  };
  return askAll(ballot, sheet, show);
}
