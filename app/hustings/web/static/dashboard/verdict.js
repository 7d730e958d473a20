// The main result in words. The service writes them, in each result's `headline`.

import { fill, h } from "../shared/dom.js";
import { uncounted } from "../shared/format.js";
import { following, refill } from "./redrawing.js";

const STATES = {
  decided: ["good", "Decided"],
  undecided: ["caution", "Not decided"],
  tied: ["caution", "Tied"],
  caution: ["caution", "Needs a look"],
};

export const stateTag = ({ state }) =>
  state in STATES && h("span", { class: `tag ${STATES[state][0]}` }, STATES[state][1]);

/** A headline's sentence, with the options' `names` in it set apart as `tag` elements. */
export function emphasised(sentence, names, tag = "b") {
  const quoted = names.map((name) => `“${name}”`).sort((one, other) => other.length - one.length);
  const name = quoted.find((each) => sentence.includes(each));
  if (!name) return sentence;
  return sentence
    .split(name)
    .map((part, place) => [
      place > 0 && h(tag, { dir: "auto" }, name.slice(1, -1)),
      emphasised(part, names, tag),
    ]);
}

/** What a headline says beyond its title. */
export function grounds({ headline, answers, few_addresses: few }) {
  const { advice, basis, evidence, odds, names } = headline;
  const words = (sentence) => emphasised(sentence, names);
  return [
    h(
      "p",
      { class: "basis" },
      [stateTag(headline), " "],
      few && [h("span", { class: "tag caution" }, "Few addresses"), " "],
      advice && [h("span", { class: "advice" }, words(advice)), " "],
      answers > 0 && words(basis),
    ),
    evidence && h("p", { class: "sure" }, words(evidence)),
    odds && h("p", { class: "odds" }, h("span", { class: "tag model" }, "Model-based"), " ", words(odds)),
    headline.notes.map((note) => h("p", { class: "note" }, words(note))),
  ];
}

export function verdict(view) {
  const sentence = h("p", { class: "sentence", role: "status" });
  const detail = h("div", { class: "stack" });
  const late = following(
    view,
    { class: "warning" },
    () => view.study.uncounted_answers,
    () => view.study.uncounted_answers > 0 && uncounted(view.study.uncounted_answers),
  );
  const element = h("section", { id: "verdict", "aria-label": "The result" }, sentence, detail, late);
  const say = (words, ...rest) => {
    const next = h("p", null, words);
    // A screen reader says the sentence whenever it is drawn.
    if (next.textContent !== sentence.textContent) fill(sentence, [...next.childNodes]);
    refill(detail, rest);
    element.style.minHeight = "";
  };
  return {
    element,
    /** It keeps its height meanwhile, so that the page does not jump. */
    wait() {
      const height = element.offsetHeight;
      say(h("span", { class: "loading" }, "Loading…"));
      element.style.minHeight = `${height}px`;
    },
    show(result, warnings) {
      const { title, names } = result.headline;
      say(emphasised(title, names, "strong"), grounds(result), warnings);
    },
    refuse(problem, remedy) {
      say("There is no result for this view.", h("p", { class: "basis" }, problem.message), remedy);
    },
  };
}
