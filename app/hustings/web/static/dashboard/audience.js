// Who the results speak for: the switches, and the words that say so.

import { field, select } from "../shared/dom.js";
import { whole } from "../shared/format.js";

const SPEAKS_FOR = [
  ["population", "Everyone like them"],
  ["panel", "Only those who answered"],
];
const WEIGHTS = [
  ["true", "Weighted"],
  ["false", "As answered"],
];

/** Until one is used, the results follow the study's settings. */
export function audienceSwitches(view) {
  const chooser = (parameter, entries, chosen) => {
    const onchange = ({ target }) =>
      view.change({ audience: { ...view.audience, [parameter]: target.value } });
    return select({ onchange }, entries, chosen);
  };
  const { speaks_for: speaksFor, targets } = view.study;
  return [
    field("Speaks for", chooser("speaks_for", SPEAKS_FOR, speaksFor)),
    Object.keys(targets).length > 0 && field("Sample", chooser("weighted", WEIGHTS)),
  ];
}

/** What follows the number of people behind a result. */
export function audience({ speaks_for: speaksFor, weighted, effective_annotators: effective }) {
  return [
    weighted && ` Weighted to the targets, they count as ${whole(Math.round(effective))}.`,
    speaksFor === "panel" && " It speaks for them alone.",
  ];
}
