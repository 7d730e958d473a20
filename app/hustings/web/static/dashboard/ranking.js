// Every candidate's score and range under the chosen objective.

import { h } from "../shared/dom.js";
import { whole } from "../shared/format.js";
import { chosenTag, passesOver } from "./budget.js";
import { axisOver, intervalChart } from "./charts.js";
import { candidateLabel, listing } from "./listing.js";
import { FAST, empty, panel } from "./panel.js";
import { POINTWISE, barsSwitch, isPointwise, placing, placingLegend, stillRunning, topSize } from "./placing.js";
import { extent, isPredicted, unitsOf } from "./units.js";

/** The most candidates that are fetched. */
export const LIMIT = 5000;

export const OBJECTIVES = {
  welfare: ["Most support"],
  risk_adjusted: ["Safest choice", "Support, minus how much people disagree about the option."],
  nash: [
    "Fairest",
    "Nash welfare: pleasing someone who is badly served counts for more than pleasing a fan. " +
      "The score is the support that would be as good if everyone gave the same.",
  ],
};

const support = (view) =>
  view.realPairs
    ? view.asking.support
    : "Support is how much better than the status quo people find an option, on average.";

export function rankingPanel(view, verdict) {
  const list = listing(view);
  const bars = barsSwitch(view);
  return panel(view, {
    id: "ranking",
    title: "Ranking",
    about: "The dot is the best estimate, and the bar is its range.",
    controls: h("div", { class: "controls" }, objectives(view), bars.element),
    footer: list.footer,
    path: "/ranking",
    query: () => ({
      ...view.scope,
      objective: view.objective,
      top: view.budget === undefined ? view.study.top : undefined,
      budget: view.budget,
      bounds: bars.bounds(),
      limit: LIMIT,
    }),
    seconds: FAST,
    warnsElsewhere: true,
    refuse: verdict.refuse,
    draw(ranking) {
      verdict.show({ ranking });
      if (!ranking.candidates.length) return empty("This study has no options to ask about yet.");
      const ranked = ranking.candidates.map((each, place) => ({ ...each, rank: place + 1 }));
      return [list.show(ranked, (rows) => chart(view, ranking, rows)), legend(view, ranking)];
    },
  });
}

function chart(view, ranking, candidates) {
  const { winner, top } = ranking;
  const size = topSize(view, ranking);
  const running = winner ? stillRunning(view, ranking).ids : new Set();
  const marked = passesOver(view, ranking);
  const last = !marked && size > 1 && size < ranking.candidates.length && top?.ids.at(-1);
  const rows = candidates.map((candidate) => ({
    rank: candidate.estimate !== null && candidate.rank,
    label: [
      candidateLabel(view, candidate.id),
      marked && chosenTag(view, ranking, candidate.id),
      ranking.catching_up.includes(candidate.id) && h("span", { class: "hint" }, "New, and still catching up"),
      placing(candidate, size, ranking.budget !== null),
    ],
    interval: candidate,
    strong: running.has(candidate.id),
    cut: candidate.id === last && `Top ${size} above: ${top.decided ? "decided" : "not decided"}`,
  }));
  return intervalChart(rows, axisOver(extent(candidates)), unitsOf(view, candidates));
}

function promises(ranking) {
  const { candidates } = ranking;
  const pointwise = isPointwise(ranking) && `${POINTWISE} The decision and the colours do not rest on them.`;
  if (!candidates.some(isPredicted))
    return h("p", null, pointwise || "With 95% confidence, every true score lies within its bar.");
  return [
    h(
      "p",
      null,
      h("span", { class: "key predicted" }, "Predicted."),
      " A dashed bar rests partly on the option's features. Such bars hold on average over options," +
        " so some true scores may lie outside them.",
    ),
    (pointwise || !candidates.every(isPredicted)) &&
      h("p", null, pointwise || "With 95% confidence, all the solid bars hold their true scores."),
  ];
}

function legend(view, ranking) {
  const { objective, winner, fit, candidates } = ranking;
  const { size } = stillRunning(view, ranking);
  return h(
    "div",
    { class: "legend hint" },
    winner &&
      h(
        "p",
        null,
        h("span", { class: "key strong" }, size > 1 ? `Could be in the top ${size}` : "Could be the best"),
        h("span", { class: "key" }, "Ruled out"),
      ),
    promises(ranking),
    winner && placingLegend(ranking, topSize(view, ranking)),
    h("p", null, OBJECTIVES[objective][1] ?? support(view)),
    candidates.length === LIMIT && h("p", null, `Only the best ${whole(LIMIT)} are listed.`),
    fit &&
      h(
        "p",
        null,
        h("span", { class: "tag model" }, "Partly model-based"),
        " Scores blend each option's own answers with a prediction from its features",
        fit.explained === null
          ? "."
          : `, which explains ${whole(100 * Math.max(fit.explained, 0))}% of the differences.`,
      ),
  );
}

function objectives(view) {
  const onchange = (event) => view.change({ objective: event.target.value });
  return h(
    "div",
    { class: "switch", role: "radiogroup", "aria-label": "Rank by", onchange },
    Object.entries(OBJECTIVES).map(([value, [label]]) =>
      h(
        "label",
        null,
        h("input", { type: "radio", name: "objective", value, checked: value === view.objective }),
        h("span", null, label),
      ),
    ),
  );
}
