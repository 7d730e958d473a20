// The annotator page: take a ballot, ask its questions one at a time, and see every answer stored.

import { Api, persist } from "../shared/api.js";
import { announce, fill, showPage } from "../shared/dom.js";
import { followLinks, linkKey, studyPath } from "../shared/link.js";
import { offerNext, showSaving, thank, turnAway } from "./endings.js";
import { enter } from "./entrance.js";
import { identify, secretOf } from "./identity.js";
import { Outbox, Overtaken } from "./outbox.js";
import { allowProposals } from "./proposals.js";
import { prepare } from "./question-types.js";
import { askAll } from "./question.js";
import { showToolbar } from "./toolbar.js";
import { adoptLanguage, say, wantedLanguages } from "./words.js";

/** The refusals after which someone may still suggest an idea. */
const STILL_WELCOME = ["annotator_done", "too_few_candidates"];

function reportTrouble(problem) {
  announce(problem ? say("Not connected. Your answers are kept here, and will be sent as soon as possible.") : "");
}

function reportRetry(problem) {
  const cause = problem?.status ? problem.message : say("The service cannot be reached just now.");
  announce(problem ? `${cause} ${say("This page will keep trying.")}` : "");
}

function reportRefusal(problem) {
  const notice =
    {
      too_late_to_revise: say("Your change came too late, so your earlier answer stands."),
      secret_required: say("This ballot was also opened elsewhere, so your earlier answer stands."),
    }[problem?.code] ?? say("Your change could not be made, so your earlier answer stands.");
  fill(document.querySelector("#notice"), problem && notice);
}

/** Fit the page to what a ballot or a refusal says about the study. `author` is for `allowProposals`. */
async function dress(reply, author) {
  await adoptLanguage(reply.language);
  const mayPropose = reply.proposals && (!reply.code || STILL_WELCOME.includes(reply.code));
  allowProposals(mayPropose ? author : null);
  showToolbar(reply);
  if (Object.hasOwn(reply, "name")) document.title = reply.name;
}

async function run(study, key) {
  const api = new Api(key, study);
  const annotator = identify(study, key);
  const secret = secretOf(study, annotator);
  // A personal key's first two parts say whose it is, without its secret.
  const person = annotator ?? key.split("_", 2);
  const outbox = new Outbox(api, `${study}:answers:${person}`, { secret, report: reportTrouble, reportRefusal });
  const take = async (given) => {
    const body = { annotator, secret, language: wantedLanguages(), ...given };
    const reply = await persist(() => api.call("POST", "/ballots", { body, seconds: 60 }), reportRetry).catch(
      (refusal) => refusal,
    );
    await dress(reply, { api, annotator });
    if (reply instanceof Error) throw reply;
    outbox.open(reply);
    await persist(() => prepare(reply), reportRetry);
    return reply;
  };

  for (;;) {
    try {
      await outbox.recover();
      await fillIn(await enter(take, `${study}:fields:${person}`), outbox);
    } catch (error) {
      if (!(error instanceof Overtaken) && error.code !== "fields_differ") throw error;
    }
  }
}

/** Resolves when it is time for another ballot. After the last one the page stays here, for Back. */
async function fillIn(ballot, outbox) {
  let place = outbox.answered;
  while (place !== null) {
    try {
      await askAll(ballot, outbox, showPage, place);
      place = await conclude(ballot, outbox);
    } catch (error) {
      if (!(error instanceof Overtaken && outbox.catchUp())) throw error;
      place = outbox.answered;
    }
  }
}

/** See a full ballot stored. Resolves to the place of a question to go back to, or to null to go on. */
async function conclude(ballot, outbox) {
  const last = ballot.questions.length - 1;
  let goBack;
  const wentBack = new Promise((resolve) => (goBack = () => resolve(last)));
  const back = () => outbox.canChange(last) && goBack;
  const unlessBack = (...promises) => outbox.during(Promise.race([wentBack, ...promises]));

  if (outbox.unsent) showSaving(back());
  const receipt = await unlessBack(outbox.receipt());
  if (receipt === last) return last;
  if (!receipt.done) return unlessBack(offerNext(ballot.progress, receipt.completion_url, back()).then(() => null));
  thank(receipt.completion_url, back());
  return unlessBack();
}

function end(error) {
  // Whatever the refusal, it carries this field for someone who has finished a ballot.
  if (error.code === "annotator_done" || "completion_url" in error) return thank(error.completion_url);
  turnAway(error);
  if (!error.status) throw error;
}

followLinks();
await adoptLanguage();
if (linkKey()) run(studyPath(), linkKey()).catch(end);
else turnAway({ code: "invalid_key" });
