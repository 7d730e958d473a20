// Scores fitted to all comparisons, imported ones too.

import { h } from "../shared/dom.js";
import { counted, whole } from "../shared/format.js";
import { axisOver, intervalChart } from "./charts.js";
import { leaderboardControls } from "./leaderboard-controls.js";
import { legend, rangesLegend } from "./legend.js";
import { candidateLabel, listing } from "./listing.js";
import { panel } from "./panel.js";
import { placing, placingLegend } from "./placing.js";
import { ELO, extent, plainUnits } from "./units.js";

export function leaderboardPanel(view) {
  const list = listing(view);
  const choosers = leaderboardControls(view);
  return panel(view, {
    id: "leaderboard",
    title: "Leaderboard",
    about: "Scores fitted to all the answers, with any that were imported.",
    modelled: "The scores assume that everyone shares one ranking, and errs at random.",
    wide: true,
    controls: choosers.element,
    footer: list.footer,
    query() {
      const { model, source, control } = view.chosen;
      return { ...view.scope, model, source, control };
    },
    draw(leaderboard) {
      choosers.offer(leaderboard);
      const { candidates, graph, controls } = leaderboard;
      const rated = leaderboard.model === "cardinal";
      const scored = candidates.filter(({ estimate }) => estimate !== null);
      if (!scored.length) return null;
      const inElo = view.chosen.scores === "elo" && scored[0].elo !== null;
      const [pair] = graph.suggested_pairs;
      const unscored = candidates.length - scored.length;
      const several = scored.at(-1).component > 0;
      const size = view.study.top;
      const last = !several && size > 1 && size < scored.length && scored[size - 1].id;
      return [
        controls.map(({ meaning }) => h("p", { class: "control" }, meaning)),
        list.show(scored, (rows) => components(view, rows, { several, last, inElo })),
        legend(
          ...rangesLegend(leaderboard, scored),
          inElo ? "Elo points average 1,000. A lead of 400 means odds of 10 to 1." : meaning(view, leaderboard.model),
          placingLegend(leaderboard, size),
          unscored > 0 && `${counted(unscored, "option")} not yet ${rated ? "rated" : "compared"}.`,
          pair &&
            !rated &&
            scored.length > 2 && ["Most useful to compare next: ", name(view, pair.left), " with ", name(view, pair.right), "."],
        ),
      ];
    },
  });
}

/** A standing in Elo points, which are a straight line through the scores. */
function elo({ estimate, upper, elo, elo_lower, elo_upper, pointwise_lower, pointwise_upper }) {
  const converted = (score) =>
    score === null || upper === null ? null : elo + ((score - estimate) * (elo_upper - elo)) / (upper - estimate);
  return {
    estimate: elo,
    lower: elo_lower,
    upper: elo_upper,
    pointwise_lower: converted(pointwise_lower),
    pointwise_upper: converted(pointwise_upper),
  };
}

function meaning(view, model) {
  if (model === "cardinal") return "A score is the option's mean rating minus the average, in steps of the scale.";
  if (model === "paired_linear") return "A score is how much better than the average option people found it.";
  return `Scores are strengths, as in chess. ${view.asking.leaderboard ?? ""}`;
}

const name = (view, id) => h("b", { dir: "auto" }, view.name(id, 60));

/** Each connected set gets its own chart, since scores in different ones cannot be compared. */
function components(view, standings, { several, last, inElo }) {
  return [...new Set(standings.map(({ component }) => component))].map((number) => {
    const members = standings.filter(({ component }) => component === number);
    const rows = members.map((each) => ({
      rank: each.rank,
      label: [label(view, each), placing(each, view.study.top)],
      interval: inElo ? elo(each) : each,
      strong: each.best_rank <= view.study.top,
      cut: each.id === last && `Top ${view.study.top} above`,
    }));
    return [
      several && h("h3", null, `Set ${number + 1}, never compared with the others`),
      intervalChart(rows, axisOver(extent(rows.map(({ interval }) => interval))), inElo ? ELO : plainUnits(members)),
    ];
  });
}

function label(view, { id, wins, losses, ties, answers, unbounded, mean_rating: rating }) {
  const record =
    rating === null
      ? `${whole(wins)} won · ${whole(losses)} lost · ${whole(ties)} tied`
      : counted(answers, "rating");
  return [
    candidateLabel(view, id),
    h(
      "span",
      { class: "hint record" },
      record,
      unbounded && [" ", h("span", { class: "tag caution" }, "One-sided record")],
    ),
  ];
}
