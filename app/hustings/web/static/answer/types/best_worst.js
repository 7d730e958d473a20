// Choose the best of a few options, and then the worst.

import { skip } from "../buttons.js";
import { SEVERAL_OPTIONS, picker } from "../picker.js";
import { say } from "../words.js";

export const about = {
  ...SEVERAL_OPTIONS,
  label: "Choose the best and the worst",
  question: "Which is best, and which is worst?",
  audited: false,
  support: "Support is how often an option is chosen as best, minus how often as worst, per 100 showings.",
  leaderboard: "The best option wins against the others shown, and the worst loses to them.",
};

export const ask = ({ question, earlier, screen }) =>
  screen((give) => draw(question.options, earlier, give), { earlier });

function draw(options, earlier, give) {
  let best = null;
  const { elements, update } = picker(options, pick, skip(give));

  function pick(id, button) {
    if (best !== null && id !== best) {
      show({ best, worst: id });
      give({ best, worst: id }, button);
    } else {
      best = id === best ? null : id;
      show({ best });
    }
  }

  function show(marked) {
    const instruction = best === null ? say("First choose the best.") : say("Now choose the worst.");
    update(instruction, (id) => (id === marked.best && say("Best")) || (id === marked.worst && say("Worst")));
  }

  show(earlier ?? {});
  return elements;
}
