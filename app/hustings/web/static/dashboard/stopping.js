// Whether to stop asking, and if not, how many more people it may take.

import { roughly } from "../shared/format.js";

/** The service makes no forecast from fewer people. */
const FEWEST = 30;

const more = (count) => `${roughly(count)} more ${count === 1 ? "person" : "people"}`;

function forecast(decision, annotators) {
  const {
    annotators_needed_lower: lower,
    annotators_needed: middle,
    annotators_needed_upper: upper,
  } = decision;
  if (!lower && !middle)
    return `${annotators < FEWEST ? "it is too early to say" : "there is no telling"} how many more people it will take`;
  if (!middle) return `it may take ${more(lower)}, or far more`;
  const [fewest, most] = [lower ?? middle, upper].map(roughly);
  if (!upper) return `about ${more(middle)} may decide it (from ${fewest} to far more)`;
  return `about ${more(middle)} may decide it${fewest === most ? "" : ` (from ${fewest} to ${most})`}`;
}

/** A ranking's `top` is null while too few options have scores. */
export function advice(view, { top: decision, annotators, speaks_for: speaksFor }) {
  const isPanel = speaksFor === "panel";
  if (view.study.status !== "open") return null;
  if (!decision && view.budget !== undefined) return null;
  if (!decision) return "Keep asking: too few options have scores.";
  if (!decision.decided && isPanel) return "Keep asking: more answers from these same people may decide it.";
  if (!decision.decided) return `Keep asking: ${forecast(decision, annotators)}.`;
  // The service cannot know who is still to come.
  if (isPanel) return "You can stop asking if everyone on the panel has taken part.";
  const partial = view.where.length > 0 || view.context !== undefined;
  return partial ? "This view needs no more answers." : "You can stop asking.";
}
