// Scores fitted to all comparisons, imported ones too.

import { h, select } from "../shared/dom.js";
import { counted, whole } from "../shared/format.js";
import { axisOver, intervalChart } from "./charts.js";
import { candidateLabel, listing } from "./listing.js";
import { SLOW, panel } from "./panel.js";
import { POINTWISE, barsSwitch, isPointwise, likelyCost, placing, placingLegend } from "./placing.js";
import { extent, plainUnits } from "./units.js";

const MODELS = [
  ["bradley_terry", "Bradley–Terry"],
  ["thurstone", "Thurstone"],
  ["paired_linear", "Numeric differences"],
  ["cardinal", "Ratings"],
];

export function leaderboardPanel(view, verdict) {
  if (!view.realPairs) return null;
  const list = listing(view);
  const bars = barsSwitch(view);
  let model; // until one is chosen, the service uses the one that suits the study
  const onchange = () => {
    model = chooser.value;
    view.change({});
  };
  const chooser = select({ "aria-label": "Model", onchange }, MODELS);
  return panel(view, {
    id: "leaderboard",
    title: "Leaderboard",
    about: "Scores fitted to all the answers, with any that were imported.",
    modelled: "The scores assume that everyone shares one ranking, and errs at random.",
    controls: h("div", { class: "controls" }, h("div", { class: "chooser" }, chooser), bars.element),
    footer: list.footer,
    path: "/leaderboard",
    query: () =>
      view.candidates.size > 1 ? { ...view.scope, model, top: view.study.top, bounds: bars.bounds() } : null,
    seconds: SLOW,
    draw(leaderboard) {
      verdict.show({ leaderboard });
      chooser.value = leaderboard.model;
      const { candidates, graph, winner } = leaderboard;
      const rated = leaderboard.model === "cardinal";
      const scored = candidates.filter(({ estimate }) => estimate !== null);
      if (!scored.length) return null;
      const [pair] = graph.suggested_pairs;
      const unscored = candidates.length - scored.length;
      const several = scored.at(-1).component > 0;
      const size = view.study.top;
      const last = !several && size > 1 && size < scored.length && scored[size - 1].id;
      const cost = winner && likelyCost(winner, plainUnits(scored), name(view, winner.id));
      return [
        list.show(scored, (rows) => components(view, rows, several, last)),
        h(
          "div",
          { class: "legend hint" },
          h("p", null, meaning(view, leaderboard.model)),
          isPointwise(leaderboard) && h("p", null, POINTWISE),
          placingLegend(leaderboard, size),
          cost && h("p", null, h("span", { class: "chance" }, "Model-based:"), cost),
          unscored > 0 && h("p", null, `${counted(unscored, "option")} not yet ${rated ? "rated" : "compared"}.`),
          pair &&
            !rated &&
            scored.length > 2 &&
            h(
              "p",
              null,
              "Most useful to compare next: ",
              name(view, pair.left),
              " with ",
              name(view, pair.right),
              ".",
            ),
        ),
      ];
    },
  });
}

function meaning(view, model) {
  if (model === "cardinal") return "A score is the option's mean rating minus the average, in steps of the scale.";
  if (model === "paired_linear") return "A score is how much better than the average option people found it.";
  return `Scores are strengths, as in chess. ${view.asking.leaderboard ?? ""}`;
}

const name = (view, id) => h("b", { dir: "auto" }, view.name(id, 60));

/** Each connected set gets its own chart, since scores in different ones cannot be compared. */
function components(view, standings, several, last) {
  return [...new Set(standings.map(({ component }) => component))].map((number) => {
    const members = standings.filter(({ component }) => component === number);
    const rows = members.map((each) => ({
      rank: each.rank,
      label: [label(view, each), placing(each, view.study.top)],
      interval: each,
      strong: each.best_rank <= view.study.top,
      cut: each.id === last && `Top ${view.study.top} above`,
    }));
    return [
      several && h("h3", null, `Set ${number + 1}, never compared with the others`),
      intervalChart(rows, axisOver(extent(members)), plainUnits(members)),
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
      unbounded && [" ", h("span", { class: "tag caution" }, "One-sided")],
    ),
  ];
}
