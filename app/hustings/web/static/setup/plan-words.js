// A plan in words. `goal` is the request that it answers.

import { h } from "../shared/dom.js";
import { counted, people, percent, roughly, whole } from "../shared/format.js";
import { hint } from "./controls.js";

const points = (amount) => (amount < 0.01 ? "under 1 point" : counted(Math.round(100 * amount), "point"));

/** A model's chances are never certainties. */
function chance(share) {
  if (share < 0.05) return "under 5%";
  return share > 0.95 ? "over 95%" : percent(Math.round(20 * share) / 20);
}

/** How many people it takes to decide. */
function needed({ typical, typical_lower: lower, typical_upper: upper, expected }, { top, margin }) {
  if (expected === 1)
    return [h("p", { class: "figure" }, "Any number of people"), hint("Even one decides it.")];
  if (typical === null) return [hint("No number of people is likely to decide this. Allow a wider margin.")];
  const within = `${roughly(100 * margin)} points`;
  const goal =
    top > 1
      ? `a top ${top} that nothing left out beats by more than ${within}`
      : `a winner within ${within} of the best`;
  return [
    h("p", { class: "figure" }, `About ${roughly(typical)} people`),
    hint(
      `That typically decides ${goal}. Most studies take ${roughly(lower)} to ${roughly(upper)}, `,
      `and a dead heat about ${roughly(expected)}.`,
    ),
  ];
}

/** What so many people will show. Who leads is beside the point where the goal needs `everyScore`. */
function learning({ learning: found }, { top, candidates }, everyScore) {
  const best =
    top > 1
      ? [`Of your top ${top}, truly there`, `about ${roughly(found.truly_top)}`]
      : ["Chance that the leader is the best", chance(found.chance_best)];
  const ofTheLead = [
    ...(found.chance_best === null ? [] : [best]),
    [`Chance that ${top > 1 ? "they are" : "the leader is"} good enough`, chance(found.chance_within_margin)],
    ["Average loss from that choice", points(found.expected_regret)],
    ["Chance that the study is decided", chance(found.chance_decided)],
    ["Options ruled out", `${whole(found.ruled_out)} of ${whole(candidates)}`],
  ];
  const rows = [...(everyScore ? [] : ofTheLead), ["Each option’s range", `± ${points(found.half_width)}`]];
  return [
    h("h3", null, `What ${people(found.annotators)} will typically show`),
    h(
      "dl",
      null,
      rows.map(([name, value]) => h("div", null, h("dt", null, name), h("dd", null, value))),
    ),
  ];
}

/** For a goal that needs every score, and not only a winner. */
const neededForAll = ({ for_half_width: count }, { margin }) => [
  h("p", { class: "figure" }, count ? `About ${roughly(count)} people` : "Very many people"),
  hint(`That puts every option’s score within ${roughly(100 * margin)} points, either way.`),
];

const effects = ({ learning: found }) => [
  h("p", { class: "figure" }, `± ${points(found.effect_half_width)}`),
  hint(`That is how closely ${people(found.annotators)} will tell the effect of every level.`),
];

/** The headline, and any findings. */
export function inWords(plan, goal, everyScore) {
  if (goal.kind === "profiles") return [effects(plan)];
  return [(everyScore ? neededForAll : needed)(plan, goal), learning(plan, goal, everyScore)];
}
