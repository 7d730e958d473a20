// The controls of each scale. The left option is called A, since phones stack the two.

import { h } from "../shared/dom.js";
import { choice, skip } from "./buttons.js";
import { say } from "./words.js";

const SLIDER_STEPS = 100;

export const SIDES = [
  { letter: "A", answer: { choice: "left" }, keys: ["A", "1"], arrow: "ArrowLeft" },
  { letter: "B", answer: { choice: "right" }, keys: ["B", "2"], arrow: "ArrowRight" },
];

export function abstentions(give, scale) {
  return h(
    "div",
    { class: "abstentions" },
    scale === "plain" && choice(give, { choice: "tie" }, ["T"], "button quiet", say("About the same")),
    choice(give, { choice: "both_bad" }, ["N"], "button quiet", say("Neither")),
    skip(give),
  );
}

function plain(give) {
  const buttons = SIDES.map(({ letter, answer, keys }) =>
    choice(give, answer, keys, "button", say("Prefer {letter}", { letter })),
  );
  return h("div", { class: "scale" }, buttons);
}

function graded(give) {
  const steps = [
    [say("Strongly {letter}", { letter: "A" }), { choice: "left", strong: true }],
    [say("Slightly {letter}", { letter: "A" }), { choice: "left" }],
    [say("Equal"), { choice: "tie" }],
    [say("Slightly {letter}", { letter: "B" }), { choice: "right" }],
    [say("Strongly {letter}", { letter: "B" }), { choice: "right", strong: true }],
  ];
  const buttons = steps.map(([label, answer], place) =>
    choice(give, answer, [`${place + 1}`], "button", label),
  );
  return h("div", { class: "scale graded" }, buttons);
}

function difference(give, most, earlier) {
  const slider = h("input", {
    type: "range",
    min: -SLIDER_STEPS,
    max: SLIDER_STEPS,
    "aria-label": say("Difference"),
  });
  const reading = h("span", { "aria-hidden": "true" });
  const size = () => Math.min(Number(((most * Math.abs(slider.value)) / SLIDER_STEPS).toPrecision(6)), most);
  const describe = () => {
    reading.textContent = size()
      ? say("{letter} is better by {amount}", { letter: slider.value < 0 ? "A" : "B", amount: size() })
      : say("About the same");
    slider.setAttribute("aria-valuetext", reading.textContent);
  };
  const confirm = h(
    "button",
    { class: "button primary", onclick: (event) => event.detail < 2 || event.preventDefault() },
    say("Confirm"),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    give({ value: slider.value < 0 ? size() : -size() }, confirm);
  };
  slider.value = Math.round((-SLIDER_STEPS * (earlier?.value ?? 0)) / most);
  describe();
  return h(
    "form",
    { class: "difference", oninput: describe, onsubmit },
    h("div", { class: "ends" }, h("span", null, "A"), reading, h("span", null, "B")),
    slider,
    confirm,
  );
}

export const SCALES = { plain, graded, difference };

/** The same judgement with left and right exchanged. */
export function mirrored(answer) {
  if ("value" in answer) return { value: -answer.value };
  return { ...answer, choice: { left: "right", right: "left" }[answer.choice] ?? answer.choice };
}
