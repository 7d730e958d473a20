// The result in one sentence.

import { fill, h } from "../shared/dom.js";
import { counted, people, percent, uncounted, whole } from "../shared/format.js";
import { amount, passesOver } from "./budget.js";
import { audience } from "./audience.js";
import { hideRepeatedWarnings, warnings } from "./panel.js";
import { odds, stillRunning, topSize } from "./placing.js";
import { LIMIT, OBJECTIVES } from "./ranking.js";
import { advice } from "./stopping.js";
import { isPredicted, plainUnits, unitsOf } from "./units.js";

const NAMED = 4; // the most options that the sentence names

export const decidedTag = ({ decided }) =>
  h("span", { class: decided ? "tag good" : "tag caution" }, decided ? "Decided" : "Not decided");

/** `show` takes a new `ranking`, or a new `leaderboard`, which speaks while there are only imported comparisons. */
export function verdict(view) {
  const sentence = h("p", { class: "sentence", role: "status" }, "Loading…");
  const detail = h("div", { class: "stack" });
  const latest = {};
  const say = (words, grounds, ...rest) => {
    const next = h("p", null, words);
    if (next.textContent !== sentence.textContent) fill(sentence, [...next.childNodes]);
    const late = view.study.uncounted_answers;
    fill(detail, h("p", { class: "basis" }, grounds), rest, late > 0 && h("p", { class: "warning" }, uncounted(late)));
    hideRepeatedWarnings();
  };
  return {
    element: h("section", { id: "verdict", "aria-label": "The result" }, sentence, detail),
    show(results) {
      const { ranking, leaderboard } = Object.assign(latest, results);
      if (ranking?.winner)
        say(headline(view, ranking), basis(view, ranking), evidence(view, ranking), warnings(ranking));
      else if (ranking) say(...withoutBallots(view, leaderboard), warnings(ranking));
    },
    refuse(problem) {
      latest.ranking = null;
      say("There is no result for this view.", problem.message);
    },
  };
}

const named = (view, id) => h("strong", { dir: "auto" }, view.name(id, 80));
const mentioned = (view) => (id) => h("b", { dir: "auto" }, view.name(id, 60));

function withoutBallots(view, leaderboard) {
  if (!leaderboard?.answers)
    return ["No answers yet.", "Results appear here by themselves as people answer."];
  return [
    leaderboard.graph.components === 1
      ? [named(view, leaderboard.candidates[0].id), " tops the leaderboard."]
      : "The leaderboard is in separate parts, so nothing leads overall.",
    `From ${counted(leaderboard.answers, leaderboard.model === "cardinal" ? "rating" : "comparison")}. The ranking and the decision count only ballots answered here.`,
    odds(leaderboard, plainUnits(leaderboard.candidates), mentioned(view)),
  ];
}

function headline(view, ranking) {
  const { winner, top, candidates: [first, second] } = ranking;
  const size = topSize(view, ranking);
  const open = view.study.status === "open";
  const subject = size > 1 && ranking.budget === null ? `the top ${size}` : "it";
  const undecided = open ? `${subject} is not decided yet.` : "the study closed undecided.";
  if (ranking.budget !== null && top) {
    const spent = `${amount(top.cost)} of the budget of ${amount(ranking.budget)}`;
    const are = size > 1 ? "are" : "is";
    const outcome = top.decided ? `${are} chosen, for ${spent}.` : `would be chosen, for ${spent}, but ${undecided}`;
    return [listed(view, top.ids), ` ${outcome}`];
  }
  if (size > 1 && top) {
    const leaders = listed(view, top.ids);
    if (!top.decided) return [leaders, ` are ahead, but ${undecided}`];
    return [leaders, ` are the top ${size}${top.regret_bound > 0 ? ": nothing left out can be much better" : ""}.`];
  }
  const leader = named(view, winner.id);
  const isLevel = first.estimate === second?.estimate;
  if (top?.decided && isLevel && top.regret_bound <= 0) return [leader, " shares first place."];
  if (top?.decided) return [leader, top.regret_bound > 0 ? " wins: nothing else can be much better." : " wins."];
  const lead = isLevel ? " shares the lead, and" : " is ahead, but";
  return [leader, `${lead} ${undecided}`];
}

function listed(view, ids) {
  const shown = ids.length > NAMED ? ids.slice(0, NAMED - 1) : ids;
  const names = shown.map((id) => h("strong", { dir: "auto" }, view.name(id, 40)));
  if (ids.length === 1) return names;
  const last = shown === ids ? names.pop() : `${ids.length - shown.length} others`;
  return [names.map((name, place) => [place > 0 && ", ", name]), " and ", last];
}

function basis(view, ranking) {
  const { top, objective, annotators, answers, verified, few_addresses: few } = ranking;
  const next = advice(view, ranking);
  return [
    decidedTag(top ?? {}),
    few && [" ", h("span", { class: "tag caution" }, "Few addresses")],
    next && [" ", h("span", { class: "advice" }, next)],
    objective !== "welfare" && ` Ranked by “${OBJECTIVES[objective][0]}”.`,
    ` From ${counted(answers, "answer")} by ${people(annotators)}${verified ? ", all invited" : ""}.`,
    audience(ranking),
  ];
}

function evidence(view, ranking) {
  const { winner, top, candidates, confidence } = ranking;
  const units = unitsOf(view, candidates);
  const by = ({ regret_bound: regret }) => (regret > 0 ? ` by more than ${units.most(regret)}` : "");
  const rivals = passesOver(view, ranking) ? "that could take its place" : "left out";
  const claim =
    topSize(view, ranking) === 1 && ranking.budget === null
      ? `no other option is better${by(winner)}.`
      : [
          top && `nothing ${rivals} beats one of these${by(top)}. Likewise, `,
          "nothing beats ",
          mentioned(view)(winner.id),
          `${by(winner)}.`,
        ];
  return [
    h(
      "p",
      { class: "sure" },
      isPredicted(winner)
        ? "Going by predicted ranges, which hold only on average, "
        : `With ${percent(confidence)} confidence, `,
      claim,
      ruledOut(view, ranking),
    ),
    odds(ranking, units, mentioned(view), winner.regret_bound > 0),
  ];
}

function ruledOut(view, ranking) {
  const { candidates, top } = ranking;
  if (top?.regret_bound <= 0) return null;
  const { size, ids } = stillRunning(view, ranking);
  const count = candidates.filter(({ id }) => !ids.has(id)).length;
  const place = size > 1 ? `the top ${size}` : "first place";
  if (!count) return ` No option is ruled out of ${place}.`;
  const all = `${whole(candidates.length)} ${candidates.length === LIMIT ? "listed" : "options"}`;
  return ` ${whole(count)} of the ${all} ${count === 1 ? "is" : "are"} ruled out of ${place}.`;
}
