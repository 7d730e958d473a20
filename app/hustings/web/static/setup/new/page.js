// The page for a new study: from what the user wants to find out to the button that creates it.

import { persist } from "../../shared/api.js";
import { announceRetry, fill, h } from "../../shared/dom.js";
import { actions, button, card, folded, hint, studyApi, studyLink, unfoldInvalid } from "../controls.js";
import { intend } from "../intention.js";
import { plain } from "../plain-words.js";
import { planner } from "../plan.js";
import { preview } from "../preview.js";
import { withLabels } from "../reading.js";
import { loadSchema } from "../settings/schema.js";
import { discardDraft, loadDraft } from "./draft.js";
import { StudyForm } from "./form.js";
import { GOALS } from "./goals.js";

const SLOW = 600; // seconds, since the service may have to fetch a model and embed the options

/** `refresh` draws the page again. */
export async function createPage(api, refresh) {
  const draft = loadDraft();
  const form = new StudyForm(api, await loadSchema(api), draft);
  const { section } = form.fields;
  const plan = planner(api);
  const { outcome, act } = actions();
  const reason = h("p", { role: "status" });
  const restore = button("Use the recommendation", () => {
    form.followAdvice();
    section.asking.querySelector("select:enabled, input:enabled").focus();
    update();
  });

  async function update() {
    form.fit();
    fill(outcome);
    restore.hidden = form.followsAdvice;
    statistics.hidden = !statistics.querySelector(":enabled");
    try {
      if (!(await form.advise())) return;
      statistics.hidden = !statistics.querySelector(":enabled");
      fill(
        reason,
        form.followsAdvice
          ? [h("b", null, "Recommended. "), form.advice.reason]
          : "You have chosen your own way to ask.",
      );
      if (!form.hasAttributes && !form.counts().candidates)
        plan.note("The study’s page will say, once it has options.");
      else if (!section.asking.querySelector(":invalid"))
        plan.update(form.settings(), form.counts(), GOALS[form.goal.read().goal].needsEveryScore);
    } catch (error) {
      fill(reason, "This is filled in for you, once the steps above are.");
      plan.note(plain(error.message));
    }
  }

  const create = act(async () => {
    const options = { body: await form.study(), query: { idempotency_key: form.repeatKey }, seconds: SLOW };
    const send = () => api.call("POST", "studies", options);
    // With the key, it is safe to repeat when a reply is lost.
    const study = await persist(() => send().catch(onlyLostReplies), announceRetry);
    if (form.upload) await fillOrDelete(api, study, form.upload);
    const { goal, annotators } = form.goal.read();
    intend(study, { annotators, needsEveryScore: GOALS[goal].needsEveryScore });
    discardDraft();
    location.hash = studyLink(study);
  });
  const tryOut = act(async () => {
    const study = await form.study();
    const body = { ...study, name: study.name || "Your study" };
    preview(await api.call("POST", "plan/ballot", { body, seconds: SLOW }));
  });
  const startOver = () => {
    if (!confirm("Clear the whole form?")) return;
    discardDraft();
    refresh();
  };

  const lostFile =
    draft.fileName &&
    !draft.file &&
    h("p", { class: "warning" }, `${draft.fileName} was too large to keep. Choose it again.`);
  const statistics = folded("Statistics", section.statistics);
  const steps = h(
    "div",
    { class: "stack steps" },
    card("What do you want to find out?", null, form.goal.element),
    card(
      "What will people choose between?",
      null,
      lostFile,
      form.options.element,
      form.attributes.element,
      section.wording,
    ),
    card("How will they be asked?", null, h("div", { class: "advice" }, reason, restore), section.asking),
    card(
      "Anything else?",
      "None of this is needed.",
      folded("People and groups", h("div", { class: "stack" }, section.people, form.groups.element)),
      folded("Introduction and consent", section.welcome),
      folded("Rounds, reasons and ideas", section.ballot),
      folded("When it is decided", section.goal),
      statistics,
    ),
  );
  const summary = card(
    "People needed",
    null,
    plan.element,
    button("Preview the ballot", tryOut),
    h("button", { class: "button primary" }, "Create study"),
    outcome,
    hint("Nobody sees it until you share its link."),
  );
  const element = unfoldInvalid(
    h("form", { class: "columns", oninput: update, onsubmit: create }, steps, summary),
  );
  update();
  return [
    h("div", { class: "title" }, h("h1", null, "New study"), button("Start over", startOver, "quiet")),
    element,
  ];
}

/** A `study` that has options is not new: a copy of this tab made it, and it may have answers by now. */
async function fillOrDelete(root, study, body) {
  const api = studyApi(root, study.id);
  try {
    await api.call("POST", "/candidates/file", { body, seconds: 3600 });
  } catch (error) {
    if (!study.candidate_count) await api.call("DELETE", "");
    throw new Error(withLabels(error.message));
  }
}

/** A service that answers that it has failed would only fail again, so that is shown and not retried. */
function onlyLostReplies(error) {
  throw error.status && error.code ? new Error(error.message) : error;
}
