// Suggesting an idea. It opens over the ballot, which stays as it is.

import { field, fill, h } from "../shared/dom.js";
import { say, wantedLanguages } from "./words.js";

const LONGEST = 1000;

let author = null; // `{ api, annotator }` while this person may propose
let dialog = null; // kept, so that closing it loses no draft

/** With null, nobody is offered it. */
export function allowProposals(whose) {
  author = whose;
}

export const suggestButton = (kind) =>
  author && h("button", { type: "button", class: `button ${kind}`, onclick: open }, say("Suggest an idea"));

function open() {
  dialog ??= document.body.appendChild(draw());
  dialog.showModal();
}

function explain({ code, status }) {
  const known = {
    no_proposals_left: say("You have sent as many ideas as you may."),
    too_many_proposals: say("Too many ideas are arriving just now. Please try again later."),
    queue_full: say("Too many ideas are arriving just now. Please try again later."),
    proposals_off: say("No more ideas are being taken."),
    study_closed: say("No more ideas are being taken."),
  };
  return (
    known[code] ??
    (status ? say("Your idea could not be sent.") : say("The service cannot be reached just now."))
  );
}

function draw() {
  const text = h("textarea", { rows: 4, maxlength: LONGEST, required: true, dir: "auto" });
  const entry = field(
    say("Your idea"),
    text,
    say("The organiser reads it first. If it is approved, others vote on it."),
  );
  const terms = h("div", { class: "stack", hidden: true });
  const outcome = h("p", { role: "status" });
  const send = h("button", { class: "button primary" }, say("Send"));
  let consent;

  /** For someone who has had no ballot, as when a study has nothing to vote on yet. */
  function askConsent({ id, text: words }) {
    consent = id;
    const box = h(
      "label",
      { class: "check" },
      h("input", { type: "checkbox", required: true }),
      say("I agree"),
    );
    fill(terms, h("p", { class: "passage", dir: "auto" }, words), box);
    terms.hidden = false;
  }

  function report(kind, words) {
    outcome.className = kind;
    fill(outcome, words);
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (!text.value.trim()) return;
    send.disabled = true;
    report("");
    try {
      const body = { annotator: author.annotator, text: text.value, language: wantedLanguages(), consent };
      const { remaining } = await author.api.call("POST", "/proposals", { body, seconds: 20 });
      text.value = "";
      terms.hidden = true;
      entry.hidden = send.hidden = !remaining;
      report("sent", say("Thank you. Your idea has been sent."));
    } catch (error) {
      if (error.code === "consent_required") askConsent(error.consent);
      else report("warning", explain(error));
    } finally {
      send.disabled = false;
    }
  }

  const close = h("button", { type: "button", class: "button", onclick: () => dialog.close() }, say("Close"));
  return h(
    "dialog",
    { class: "card suggestion", "aria-labelledby": "suggestion", onclose: () => entry.hidden || report("") },
    h(
      "form",
      { class: "stack", onsubmit },
      h("h2", { id: "suggestion" }, say("Suggest an idea")),
      entry,
      terms,
      outcome,
      h("div", { class: "cluster" }, send, close),
    ),
  );
}
