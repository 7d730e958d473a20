// Every candidate's score and range under the chosen objective.

import { h } from "../shared/dom.js";
import { whole } from "../shared/format.js";
import { chosenTag, passesOver } from "./budget.js";
import { axisOver, intervalChart } from "./charts.js";
import { segmented } from "./controls.js";
import { legend, rangesLegend } from "./legend.js";
import { candidateLabel, listing } from "./listing.js";
import { lead, panel } from "./panel.js";
import { placing, placingLegend, ranked, stillRunning, topSize } from "./placing.js";
import { FAST } from "./polling.js";
import { extent, unitsOf } from "./units.js";
import { grounds } from "./verdict.js";

/** The most candidates that are fetched. */
export const LIMIT = 5000;

const OBJECTIVES = {
  welfare: ["Most support"],
  risk_adjusted: ["Safest choice", "The score is support, minus how much people disagree about the option."],
  nash: [
    "Fairest",
    "Pleasing someone who is badly served counts for more than pleasing a fan (Nash welfare). " +
      "The score is the support that would be as good if everyone gave the same.",
  ],
};

function support(view) {
  if (view.study.kind === "profiles") return "Support, in points, is the sum of the effects of a profile's levels.";
  if (view.realPairs) return view.asking.support.replace("Support", "Support, in points,");
  return "Support is how much better than the status quo people find an option, on average.";
}

export function rankingPanel(view) {
  const list = listing(view);
  const objectives = Object.entries(OBJECTIVES).map(([name, [label]]) => [name, label]);
  return panel(view, {
    id: "ranking",
    title: "Ranking",
    about: "The dot is the best estimate. The further right, the better.",
    wide: true,
    controls: h("div", { class: "controls" }, segmented(view, "objective", "Rank by", objectives)),
    footer: list.footer,
    opening: (ranking) => h("div", { class: "opening" }, lead(ranking), grounds(ranking)),
    query: () => {
      const { objective, budget, among } = view.chosen;
      return { ...view.scope, objective, budget, among, limit: LIMIT };
    },
    seconds: FAST,
    draw(ranking) {
      if (!ranking.candidates.length || !ranking.answers) return null;
      // The chances rest on the very assumption that has been refuted.
      if (ranking.refuted) for (const each of ranking.candidates) each.chance_best = each.chance_top = null;
      return [list.show(ranked(ranking.candidates), (rows) => chart(view, ranking, rows)), explanation(view, ranking)];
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

function explanation(view, ranking) {
  const { objective, winner, fit, candidates, possible } = ranking;
  const { size, isSettled } = stillRunning(view, ranking);
  // The best option may be left out for its cost, and is then not ruled out of being best.
  const [running, out] =
    isSettled && passesOver(view, ranking)
      ? [ranking.top.level_with.length ? "Chosen, or level with those" : "Chosen", "Left out"]
      : [size > 1 ? `Could be in the top ${size}` : "Could be the best", "Ruled out"];
  const listed = whole(candidates.length);
  return legend(
    winner && [
      h("span", { class: "key strong" }, running),
      " ",
      h("span", { class: "key" }, out),
    ],
    ...rangesLegend(ranking, candidates),
    winner && placingLegend(ranking, topSize(view, ranking)),
    OBJECTIVES[objective][1],
    support(view),
    possible > candidates.length
      ? `These are the best ${listed} of ${whole(possible)} possible profiles.`
      : candidates.length === LIMIT && `Only the best ${listed} are listed.`,
    fit && [
      h("span", { class: "tag model" }, "Partly model-based"),
      " Scores blend each option's own answers with a prediction from its features",
      fit.explained === null
        ? "."
        : `, which explains ${whole(100 * Math.max(fit.explained, 0))}% of the differences.`,
    ],
  );
}
