// How many people a study will need, and what those that it can have will show.

import { sleep } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { hint } from "./controls.js";
import { plain } from "./plain-words.js";
import { inWords } from "./plan-words.js";

/** An exact winner may never be found, so such a study is planned to this margin instead. */
export const USUAL_MARGIN = 0.1;
export const USUAL_PEOPLE = 300;

const PLANNED = [
  ...["kind", "ask", "options_per_question", "ratings", "questions_per_ballot", "ballots_per_annotator"],
  ...["attributes", "sampling", "speaks_for", "top"],
];

/**
 * `update(study, counts, everyScore)` plans for those settings, and for so many `annotators`, `candidates` and
 * `contexts`. `note(text)` shows that instead. `between` stands after the headline.
 */
export function planner(api, between) {
  const headline = h("div", { role: "status" });
  const findings = h("div", { class: "findings" });
  const element = h("div", { class: "plan" }, headline, between, findings);
  let latest;

  function show(summary, details) {
    fill(headline, summary);
    fill(findings, details);
    element.ariaBusy = false;
  }

  function note(text) {
    latest = null;
    show(hint(text));
  }

  async function update(study, counts, everyScore) {
    if (study.kind === "directions")
      return note("More people make the ranges narrower. The dashboard says when you have enough.");
    if (counts.candidates < 2) return note("Enter at least two options to find out.");
    if (study.top >= counts.candidates)
      return note("Every option would win. Ask for fewer winners than there are options.");
    const settings = Object.fromEntries(PLANNED.map((name) => [name, study[name]]));
    const body = { ...settings, ...counts, margin: study.margin || USUAL_MARGIN };
    const asked = JSON.stringify([body, everyScore]);
    if (latest === asked) return;
    latest = asked;
    if (!headline.querySelector(".figure")) show(hint("Working it out…"));
    element.ariaBusy = true;
    await sleep(0.2);
    if (latest !== asked) return;
    try {
      const plan = await api.call("POST", "plan", { body, seconds: 120 });
      if (latest === asked) show(...inWords(plan, body, everyScore));
    } catch (error) {
      if (latest === asked) note(plain(error.message));
    }
  }

  return { element, update, note };
}
