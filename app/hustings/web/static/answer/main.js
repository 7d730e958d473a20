// The annotator page: take a ballot, ask its questions one at a time, and see every answer stored.

import { Api } from "../shared/api.js";
import { fill, showPage } from "../shared/dom.js";
import { followLinks, linkKey, studyPath } from "../shared/link.js";
import { offerNext, showSaving, thank, turnAway } from "./endings.js";
import { enter } from "./entrance.js";
import { identify, secretOf } from "./identity.js";
import { keep, kept } from "./keeping.js";
import { reportSetback, reportUnsent, waitFor } from "./notices.js";
import { Outbox, Overtaken } from "./outbox.js";
import { allowProposals } from "./proposals.js";
import { prepare } from "./question-types.js";
import { askAll } from "./question.js";
import { showToolbar } from "./toolbar.js";
import { adoptLanguage, say, wantedLanguages } from "./words.js";

/** The refusals after which someone may still suggest an idea. */
const STILL_WELCOME = ["annotator_done", "too_few_candidates"];

/** Fit the page to what a ballot or a refusal says about the study. `author` is for `allowProposals`. */
async function dress(reply, author, finishLink) {
  await adoptLanguage(reply.language);
  const mayPropose = reply.proposals && (!reply.code || STILL_WELCOME.includes(reply.code));
  allowProposals(mayPropose ? author : null);
  showToolbar(reply, finishLink);
  if (Object.hasOwn(reply, "name")) document.title = reply.name;
}

async function run(study, key) {
  const api = new Api(key, study);
  const annotator = identify(study, key);
  const secret = secretOf(study, annotator);
  // A personal key's first two parts say whose it is, without its secret.
  const person = annotator ?? key.split("_", 2);
  const outbox = new Outbox(api, `${study}:answers:${person}`, { secret, reportUnsent, reportSetback });
  // Where people answer for as long as they like, the offer to finish must outlast a reload.
  const offer = `${study}:offer:${person}`;
  const take = async (given) => {
    const body = { annotator, secret, language: wantedLanguages(), render: true, ...given };
    const reply = await waitFor((seconds) => api.call("POST", "/ballots", { body, seconds })).catch(
      (refusal) => refusal,
    );
    await dress(reply, { api, annotator }, reply.progress?.ballots === null && kept(offer)?.link);
    if (reply instanceof Error) throw reply;
    outbox.open(reply);
    await waitFor(() => prepare(reply));
    return reply;
  };

  for (let isReload = true; ; isReload = false) {
    try {
      await outbox.recover();
      if (isReload && kept(offer)?.stands) {
        await dress(kept(offer).ballot, { api, annotator });
        await offerMore(offer, kept(offer));
      }
      await fillIn(await enter(take, `${study}:fields:${person}`), outbox, offer);
    } catch (error) {
      if (!(error instanceof Overtaken) && error.code !== "fields_differ") throw error;
    }
  }
}

/** Resolves when it is time for another ballot. After the last one the page stays here, for Back. */
async function fillIn(ballot, outbox, offer) {
  let place = outbox.answered;
  while (place !== null) {
    try {
      await askAll(ballot, outbox, showPage, place);
      place = await conclude(ballot, outbox, offer);
    } catch (error) {
      if (!(error instanceof Overtaken && outbox.catchUp())) throw error;
      place = outbox.answered;
    }
  }
}

/** See a full ballot stored. Resolves to the place of a question to go back to, or to null to go on. */
async function conclude(ballot, outbox, offer) {
  const last = ballot.questions.length - 1;
  let goBack;
  const wentBack = new Promise((resolve) => (goBack = () => resolve(last)));
  const back = () => outbox.canChange(last) && goBack;
  const unlessBack = (...promises) => outbox.during(Promise.race([wentBack, ...promises]));

  if (outbox.unsent) showSaving(back());
  const receipt = await unlessBack(outbox.receipt());
  if (receipt === last) return last;
  if (!receipt.done) return unlessBack(offerMore(offer, { ballot, link: receipt.completion_url }, back()));
  keep(offer, null);
  showToolbar(ballot);
  thank(receipt, back());
  return unlessBack();
}

/** Resolves to null when it is time for the next ballot. An offer with a `link` is kept under `name`. */
async function offerMore(name, { ballot: { name: title, language, languages, proposals, progress }, link }, back) {
  const ballot = { name: title, language, languages, proposals, progress };
  if (link) keep(name, { ballot, link, stands: true });
  showToolbar(ballot);
  await offerNext(progress, link, back);
  if (link) keep(name, { link });
  return null;
}

function end(error) {
  // Whatever the refusal, it carries this field for someone who has finished a ballot.
  if (error.code === "annotator_done" || "completion_url" in error) return thank(error);
  turnAway(error);
  if (!error.status) throw error;
}

followLinks();
await adoptLanguage();
fill(document.querySelector(".loading h1"), say("Loading…"));
if (linkKey()) run(studyPath(), linkKey()).catch(end);
else turnAway({ code: "invalid_key" });
