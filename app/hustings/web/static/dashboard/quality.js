// How carefully the study is being answered.

import { h } from "../shared/dom.js";
import { counted, fixed, people, percent, roughly, whole } from "../shared/format.js";
import { figures, shareBar } from "./charts.js";
import { panel } from "./panel.js";
import { POINTS } from "./units.js";

const CHOICES = {
  left: "First option",
  right: "Second option",
  tie: "About the same",
  both_bad: "Neither",
  skip: "Skipped",
};

const FLAGS = {
  one_sided: "always took one side",
  too_fast: "answered faster than anyone reads",
  failed_checks: "failed attention checks",
};

export function qualityPanel(view) {
  return panel(view, {
    id: "quality",
    title: "Data quality",
    about: "Signs of hurried or careless answers.",
    opening: () => null,
    query: () => ({ ...view.filters, limit: 1 }),
    draw({ answers, choices, ballots, seconds, side_bias: bias, flags, checks, agreement }) {
      // Only a question with two sides has these choices. Any can be skipped.
      const chosen = Object.keys(CHOICES).reduce((sum, name) => sum + choices[name], 0);
      const sided = chosen > choices.skip;
      const total = sided ? chosen : answers;
      if (!total) return null;
      const time =
        seconds.median === null ? "–" : seconds.median < 0.1 ? "< 0.1 s" : `${roughly(seconds.median)} s`;
      return [
        figures([
          [whole(ballots.complete), "Ballots finished"],
          [whole(ballots.unfinished), "Left unfinished"],
          ...(ballots.unanswered === null ? [] : [[whole(ballots.unanswered), "Never begun"]]),
          [time, "Typical answer"],
        ]),
        h(
          "ul",
          { class: "choices" },
          Object.entries(sided ? CHOICES : { skip: CHOICES.skip }).map(([name, label]) =>
            h(
              "li",
              null,
              h("span", null, label),
              shareBar(choices[name] / total),
              h("span", null, percent(choices[name] / total)),
            ),
          ),
        ),
        flagged(flags),
        checks && attention(checks),
        sided && sideBias(bias, flags.one_sided),
        agreement && agreeing(agreement),
      ];
    },
  });
}

const finding = (kind, title, ...words) =>
  h("p", { class: "hint finding" }, h("span", { class: `tag ${kind}` }, title), " ", words);

function flagged(flags) {
  if (!flags.annotators) return finding("good", "Nobody flagged", "Disagreeing with the majority is never a flag.");
  const reasons = Object.entries(FLAGS).filter(([name]) => flags[name] > 0);
  return finding(
    "caution",
    `${people(flags.annotators)} flagged`,
    reasons.map(([name, words]) => `${whole(flags[name])} ${words}`).join(", "),
    ". They count in the results until the organiser excludes them, on the study's own page.",
  );
}

const attention = ({ passed, failed, screened_out: out }) =>
  finding(
    "",
    "Attention checks",
    `${whole(passed)} passed and ${whole(failed)} failed.`,
    out > 0 && ` ${people(out)} left out for failing.`,
  );

/** The gap is a mean, in which a few people who always take one side hardly show. */
function sideBias(bias, oneSided) {
  if (bias.estimate === null) return null;
  const side = bias.lower > 0 ? "first" : bias.upper < 0 ? "second" : null;
  const [kind, title] = side
    ? ["caution", `People favour the ${side} option`]
    : oneSided
      ? ["", "Sides"]
      : ["good", "No sign of side bias"];
  return finding(
    kind,
    title,
    "Sides are shuffled, so first and second should win equally often.",
    ` The gap is ${POINTS.score(bias.estimate)} in 100, ${POINTS.range(bias)}.`,
  );
}

const agreeing = ({ observed, alpha, questions }) =>
  finding(
    "",
    "Agreement",
    `Two people give the same answer ${percent(observed)} of the time, over ${counted(questions, "question")}.`,
    alpha !== null && ` Krippendorff's alpha is ${fixed(2)(alpha)}, where 0 is chance and 1 is full agreement.`,
    " It is low where tastes differ, which is no fault.",
  );
