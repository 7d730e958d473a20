// Two options, answered on the study's scale.

import { compare } from "../comparison.js";

export const about = {
  label: "Compare two options",
  question: "Which do you prefer?",
  settings: [
    {
      name: "scale",
      label: "How people answer",
      choices: { plain: "Pick one", graded: "Slightly or strongly", difference: "By how much, on a slider" },
    },
  ],
  audited: true,
  support: "Support is wins minus losses per 100 comparisons with a random option, itself included.",
};

export const ask = (asking) => compare(asking, [asking.question.left, asking.question.right]);
