// The result in one sentence.

import { fill, h } from "../shared/dom.js";
import { counted, people, percent, roughly, whole } from "../shared/format.js";
import { warnings } from "./panel.js";
import { unitsOf } from "./units.js";

export function verdict(view) {
  const sentence = h("p", { class: "sentence", role: "status" }, "Loading…");
  const detail = h("div", { class: "stack" });
  const say = (words, ...rest) => {
    const next = h("p", null, words);
    if (next.textContent !== sentence.textContent) fill(sentence, [...next.childNodes]);
    fill(detail, rest);
  };
  return {
    element: h("section", { id: "verdict", "aria-label": "The result" }, sentence, detail),
    show: (ranking) =>
      say(headline(view, ranking), h("p", { class: "basis" }, basis(view, ranking)), warnings(ranking)),
    refuse: (problem) =>
      say("There is no result for this view.", h("p", { class: "basis" }, problem.message)),
  };
}

function headline(view, { winner }) {
  if (!winner) return view.where.length ? "Nobody in this group has answered yet." : "No answers yet.";
  const leader = h("strong", { dir: "auto" }, view.name(winner.id, 90));
  if (winner.decided)
    return [leader, winner.regret_bound > 0 ? " wins, or is too close to the best to matter." : " wins."];
  if (!winner.annotators_needed || view.study.status !== "open")
    return [leader, " is ahead, but it is too close to call."];
  const more = `${roughly(winner.annotators_needed)} more ${winner.annotators_needed === 1 ? "person" : "people"}`;
  return [leader, ` is ahead, but it is not decided yet: that would take about ${more}.`];
}

function basis(
  view,
  { winner, contenders, candidates, objective, annotators, answers, confidence, verified },
) {
  if (!winner) return "Results appear here by themselves as people answer.";
  const gap = unitsOf(view, candidates, objective).most(winner.regret_bound);
  const rivals = contenders.filter((id) => id !== winner.id).length;
  const claim =
    winner.regret_bound > 0 ? `no other option is better by more than ${gap}` : "no other option is better";
  return [
    h(
      "span",
      { class: winner.decided ? "tag good" : "tag caution" },
      winner.decided ? "Decided" : "Not decided",
    ),
    ` From ${counted(answers, "answer")} by ${people(annotators)}${verified ? ", all invited" : ""}.`,
    ` With ${percent(confidence)} confidence, ${claim}.`,
    !winner.decided &&
      rivals > 0 &&
      ` ${whole(rivals)} ${rivals === 1 ? "other" : "others"} could still win.`,
  ];
}
