// How many people a study will need, and what those that it can have will show.

import { sleep } from "../shared/api.js";
import { field, fill, h } from "../shared/dom.js";
import { learning, needed, suggestion } from "./plan-words.js";

/** An exact winner may never be found, so such a study is planned to this margin instead. */
const USUAL_MARGIN = 0.1;
const USUAL_PEOPLE = 300;

document.head.append(h("link", { rel: "stylesheet", href: new URL("plan.css", import.meta.url) }));

/** `update(study, candidates)` plans for those settings and that many candidates, once typing pauses. */
export function planner(api) {
  // It is no setting of the study, so it belongs to no form, and cannot keep one from being sent.
  const people = h("input", { type: "number", min: 1, max: 1e9, form: "none", oninput: replan });
  const asking = field("People you can ask", people);
  const headline = h("div", { role: "status" });
  const findings = h("div", { class: "findings" });
  const element = h("div", { class: "plan" }, headline, asking, findings);
  let shape, latest, hasStarted;
  asking.hidden = true;

  const note = (text) => [h("p", { class: "hint" }, text)];

  /** The headline and the findings. */
  async function describe(body) {
    if (body.candidates < 2) return note("Enter at least two options to find out.");
    if (body.top >= body.candidates)
      return note("Every option would win. Ask for fewer winners than there are options.");
    await sleep(0.3);
    if (latest !== JSON.stringify(body)) return [];
    try {
      const plan = await api.call("POST", "plan", { body });
      return [needed(plan, body), [learning(plan, body), !hasStarted && (await suggestion(plan, body))]];
    } catch (error) {
      return note(error.message);
    }
  }

  async function replan() {
    const typed = people.validity.valid && people.value;
    const body = { ...shape, annotators: Number(typed || people.placeholder) };
    if (latest === JSON.stringify(body)) return;
    const asked = (latest = JSON.stringify(body));
    const [summary, details] = await describe(body);
    if (asked !== latest) return;
    fill(headline, summary);
    fill(findings, details);
    asking.hidden = !details;
  }

  function update(study, candidates, contexts = 0) {
    const { kind, ask, options_per_question, ratings, questions_per_ballot, ballots_per_annotator, top } = study;
    shape = {
      kind,
      ask,
      options_per_question,
      ratings,
      questions_per_ballot,
      ballots_per_annotator,
      sampling: study.sampling ?? "uniform",
      speaks_for: study.speaks_for,
      margin: study.margin || USUAL_MARGIN,
      top,
      candidates,
      contexts,
    };
    hasStarted = "id" in study; // and its way of asking can no longer be changed
    people.placeholder = study.max_annotators ?? USUAL_PEOPLE;
    return replan();
  }

  return { element, update };
}
