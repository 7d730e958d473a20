// The ballot page's script in a preview. Its ballot comes from the set-up page around it, and answers stay here.

import { enter } from "../answer/entrance.js";
import { prepare } from "../answer/question-types.js";
import { askAll } from "../answer/question.js";
import { adoptLanguage } from "../answer/words.js";
import { showMessage, showPage } from "../shared/dom.js";

async function play(ballot) {
  await adoptLanguage(ballot.language);
  await prepare(ballot);
  await enter(async (given) => (given.consent ? { ...ballot, consent: undefined } : ballot), "preview");
  const answers = [];
  const sheet = {
    get answered() {
      return answers.length;
    },
    answerAt: (place) => answers[place],
    canChange: () => true,
    put: (place, answer) => answers.splice(place, 1, answer),
    during: (promise) => promise,
  };
  await askAll(ballot, sheet, showPage);
  showMessage("That was the whole ballot", "People are thanked here. Nothing that you chose was stored.");
}

addEventListener("message", ({ data, origin }) => origin === location.origin && play(data));
