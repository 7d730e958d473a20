// The annotator page: take a ballot, ask its questions one at a time, and see every answer stored.

import { Api, persist, sleep } from "../shared/api.js";
import { announce, announceRetry, h, showMessage, showPage } from "../shared/dom.js";
import { followLinks, linkKey, studyPath } from "../shared/link.js";
import { gatherFields, identify } from "./identity.js";
import { Outbox, Overtaken } from "./outbox.js";
import { LINGER, ask } from "./question.js";

const ENDINGS = {
  study_closed: ["This study has closed", "It takes no more answers. Thank you for your interest."],
  study_full: ["This study is full", "It has all the people that it needs. Thank you for your interest."],
  study_not_found: ["This study does not exist", "It may have been deleted, or the link may be mistyped."],
  invalid_key: ["This link does not work", "It may be incomplete, or have been replaced. Ask for a new one."],
  invitation_required: ["This study is by invitation", "Please use the personal link that you were sent."],
};

async function run(study, key) {
  const api = new Api(key, study);
  const annotator = identify(study, key);
  // A personal key's first two parts say whose it is, without its secret.
  const outbox = new Outbox(api, `${study}:answers:${annotator ?? key.split("_", 2)}`, (problem) =>
    announce(
      problem ? "Not connected. Your answers are kept here, and will be sent as soon as possible." : "",
    ),
  );
  const take = (fields) =>
    persist(() => api.call("POST", "/ballots", { body: { annotator, fields }, seconds: 60 }), announceRetry);

  for (let resuming = true; ;) {
    try {
      if (resuming) await outbox.recover();
      resuming = false;
      let ballot = await take();
      document.title = ballot.name;
      if (Object.keys(ballot.missing_fields ?? {}).length) {
        ballot = await take(await gatherFields(ballot.missing_fields));
      }
      const receipt = await fillIn(ballot, outbox);
      if (receipt.done) return thank(receipt.completion_url);
      if (ballot.progress.ballots === null) await offerMore(receipt.completion_url);
    } catch (error) {
      if (!(error instanceof Overtaken) && error.code !== "fields_differ") throw error;
      resuming = true;
    }
  }
}

async function fillIn(ballot, outbox) {
  outbox.open(ballot);
  while (outbox.answered < ballot.questions.length) {
    outbox.add(await outbox.during(ask(ballot, outbox.answered, showPage)));
    await outbox.during(sleep(LINGER));
  }
  if (outbox.unsent) showMessage("Saving your answers…", "Please keep this page open.");
  return outbox.receipt();
}

const finish = (link) => link && h("a", { class: "button primary", href: link }, "Finish");

function thank(link) {
  const next = link ? "Taking you back now." : "You can close this page.";
  showMessage("Thank you", `Your answers are saved. ${next}`, finish(link));
  document.querySelector(".message").classList.add("saved");
  if (link) setTimeout(() => location.assign(link), 1000);
}

function offerMore(link) {
  return new Promise((onclick) => {
    const more = h("button", { class: link ? "button" : "button primary", onclick }, "Answer more");
    const actions = h("div", { class: "cluster" }, more, finish(link));
    showMessage("Thank you", "Your answers are saved. You can stop here, or go on.", actions);
    document.querySelector(".message").classList.add("saved");
  });
}

function end(error) {
  if (error.code === "annotator_done") return thank(error.completion_url);
  showMessage(...(ENDINGS[error.code] ?? ["Something went wrong", error.message]));
  if (!error.status) throw error;
}

followLinks();
if (linkKey()) run(studyPath(), linkKey()).catch(end);
else showMessage(...ENDINGS.invalid_key);
