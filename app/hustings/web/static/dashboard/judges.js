// How often each automatic judge agrees with people.

import { h } from "../shared/dom.js";
import { counted, percent } from "../shared/format.js";
import { shareBar } from "./charts.js";
import { legend } from "./legend.js";
import { panel } from "./panel.js";
import { PERCENT } from "./units.js";

export function judgesPanel(view) {
  return panel(view, {
    id: "agreement",
    title: "Automatic judges",
    about: "How often each gives the same verdict as a person. Their votes are in no result about people.",
    query: () => view.filters,
    draw({ sources }) {
      const names = sources.map(({ name }) => name);
      if (`${names}` !== `${view.judges}`) view.change({ judges: names });
      if (!sources.length) return null;
      return [
        h("ul", { class: "members" }, sources.map(judge)),
        legend("People disagree too, so hold a judge's figure against how often two people agree."),
      ];
    },
  });
}

function judge(source) {
  const { name, answers, shared, agreement, position_bias: bias } = source;
  const { agreement_without_ties: decisive, people_agreement: amongPeople } = source;
  const facts = [
    agreement === null
      ? `People have answered none of the questions behind its ${counted(answers, "vote")}.`
      : `On ${counted(shared, "shared question")}.`,
    decisive !== null && `Where both took a side: ${percent(decisive)}.`,
    amongPeople !== null && `Two people agree ${percent(amongPeople)} of the time.`,
    bias && `It chose the side shown first ${percent(bias.estimate)} of the time.`,
  ];
  return h(
    "li",
    null,
    h("h3", null, h("bdi", null, name)),
    agreement !== null && [
      shareBar(agreement),
      h("p", null, "Agrees ", h("b", null, percent(agreement)), ` of the time (${PERCENT.span(source)})`),
    ],
    h("p", { class: "hint" }, facts.filter(Boolean).join(" ")),
  );
}
