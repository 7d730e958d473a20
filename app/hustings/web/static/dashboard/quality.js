// How carefully the study is being answered.

import { h } from "../shared/dom.js";
import { percent, roughly, whole } from "../shared/format.js";
import { figures, shareBar } from "./charts.js";
import { legend } from "./legend.js";
import { panel } from "./panel.js";
import { stateTag } from "./verdict.js";

const CHOICES = {
  left: "First option",
  right: "Second option",
  tie: "About the same",
  both_bad: "Neither",
  skip: "Skipped",
};

export function qualityPanel(view) {
  return panel(view, {
    id: "quality",
    title: "Data quality",
    about: "Signs of hurried or careless answers. Disagreeing with the majority is never one.",
    opening: ({ headline }) => h("p", { class: "lead" }, stateTag(headline), " ", headline.title),
    query: () => ({ ...view.filters, limit: 1 }),
    draw({ answers, choices, ballots, seconds, headline }) {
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
        legend(headline.advice, headline.evidence, ...headline.notes),
      ];
    },
  });
}
