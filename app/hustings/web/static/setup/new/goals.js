// What the user wants to find out, and how many people they have.

import { field, h } from "../../shared/dom.js";
import { USUAL_PEOPLE } from "../plan.js";
import { numberIn } from "../settings/inputs.js";

/** By their names in the API. `size` labels the number of options to choose, where there is one. */
export const GOALS = {
  winner: { label: "One winner", about: "Which name, design or idea do people like best?" },
  shortlist: {
    label: "The best few",
    about: "Which should go through to the next round?",
    size: "How many winners",
  },
  ranking: { label: "A whole ranking", about: "Where does every option stand?", needsEveryScore: true },
  committee: {
    label: "A set that serves everyone",
    about: "Which few give each camp something that it likes?",
    size: "How many in the set",
    needsEveryScore: true,
  },
  model: {
    label: "The best model",
    about: "Whose responses to your prompts are best?",
    question: "Which response is better?",
  },
  drivers: {
    label: "What drives a choice",
    about: "How much do price, brand or speed matter?",
    needsEveryScore: true,
  },
};

/** `read()` gives the `goal`, `annotators` and `size`, which is also what it starts from. */
export function goalInput({ goal = "winner", annotators = USUAL_PEOPLE, size = 3 } = {}) {
  const cards = Object.entries(GOALS).map(([value, { label, about }]) =>
    h(
      "label",
      { class: "choice" },
      h("input", { type: "radio", name: "goal", value, checked: value === goal }),
      h("span", null, h("b", null, label), h("span", { class: "hint" }, about)),
    ),
  );
  const choices = h(
    "div",
    { class: "choices", role: "radiogroup", "aria-label": "Goal", oninput: fit },
    cards,
  );
  const people = h("input", { type: "number", min: 1, max: 1e9, required: true, value: annotators });
  const count = h("input", { type: "number", min: 1, required: true, value: size });
  const counting = field("", count);
  const chosen = () => choices.querySelector(":checked").value;

  function fit() {
    const label = GOALS[chosen()].size;
    counting.querySelector("label").textContent = label ?? "";
    counting.hidden = !label;
    count.disabled = !label;
  }

  fit();
  return {
    element: [
      choices,
      h("div", { class: "pairs" }, field("People you can ask", people, "A rough number will do."), counting),
    ],
    read: () => ({
      goal: chosen(),
      annotators: numberIn(people),
      size: (!count.disabled && numberIn(count)) || undefined,
    }),
  };
}
