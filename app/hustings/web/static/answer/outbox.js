// One annotator's answers to their latest ballot: written to the browser's storage first, then sent.
//
// Every request carries all the ballot's answers so far, and the service stores each only once. So a
// request may be repeated freely, by this tab or another, now or after a reload.
//
// Changes to earlier answers go in a request of their own, once the service has every answer. It may refuse
// a change, and that must not take new answers with it.

import { persist } from "../shared/api.js";
import { recall, remember } from "../shared/storage.js";
import { PLACEHOLDER, isPlaceholder, isSame } from "./answers.js";

const REFUSED_CHANGES = ["too_late_to_revise", "secret_required", "too_many_revisions", "study_full"];

/** In one request, which has a limit on its size. */
const MOST_REASONS = 10;

/** What tabs share through storage, besides the ballot's `id`. */
const BLANK_SHEET = {
  answers: [],
  stored: 0, // how many of them the service has acknowledged
  changes: {}, // answers that are to replace those, by place
  revisable: false, // as far as is known, the service takes changes from this browser
  turn: 0, // how often the annotator has answered or changed, in any tab
};

/**
 * Another tab or device has moved on, or an option has been withdrawn. `catchUp`, or else taking the ballot
 * again, shows where it stands.
 */
export class Overtaken extends Error {}

export class Outbox {
  #sheet = null;
  #seen = 0; // the turn that this tab's screen shows
  #withdrawn = Infinity; // how many options of the ballot on show are known to be withdrawn
  #receipt = null;
  #sending = Promise.resolve();
  #waiting = 0; // calls of #send that have yet to end
  #interrupt = () => {};

  /**
   * A personal link has no `secret`. `reportUnsent` hears of failures to connect, as for `persist`, and whether
   * the answers are in storage. `reportSetback` hears why one did not count, and null once the annotator goes on.
   */
  constructor(api, name, { secret, reportUnsent, reportSetback }) {
    Object.assign(this, { api, name, secret, reportUnsent, reportSetback });
    addEventListener("storage", () => this.#behind() && this.#interrupt(new Overtaken()));
    addEventListener("beforeunload", (event) => this.unsent && event.preventDefault());
  }

  get answered() {
    return this.#sheet.answers.length;
  }

  get unsent() {
    return this.#waiting > 0;
  }

  answerAt(place) {
    return this.#sheet.changes[place] ?? this.#sheet.answers[place];
  }

  canChange(place) {
    return this.#sheet.revisable && !isPlaceholder(this.answerAt(place));
  }

  /** Send what an earlier visit left. A ballot stays answerable even if the study has since closed. */
  async recover() {
    await this.#sending.catch(() => {});
    this.#sheet = this.#kept() ?? this.#sheet;
    this.#sending = Promise.resolve();
    if (!this.#sheet) return;
    try {
      await this.#send();
    } catch (error) {
      if (!(error instanceof Overtaken) && error.code !== "ballot_not_found") throw error;
    }
  }

  /** Start on a ballot. The service's answers stand, and any further ones given here follow them. */
  open({ id, answers, secret, withdrawn = 0 }) {
    this.#withdrawn = withdrawn;
    if (this.#sheet?.id !== id) this.#sheet = { ...BLANK_SHEET, id };
    const local = this.#latest();
    // The service echoes a secret, and shows stored answers, only while that secret works.
    this.#write({
      ...local,
      answers: [...answers, ...local.answers.slice(answers.length)],
      stored: answers.length,
      revisable: Boolean(secret) || !this.secret,
    });
    this.#seen = this.#sheet.turn;
    this.#receipt = null;
    this.#sending = this.#sending.catch(() => {});
    this.#send();
  }

  /** Take over what another tab did on this ballot, which needs no connection. Returns whether there was any. */
  catchUp() {
    if (!this.#behind() || this.#kept().id !== this.#sheet.id) return false;
    this.#sheet = this.#latest();
    this.#seen = this.#sheet.turn;
    this.#send();
    return true;
  }

  /** Give the next answer, or change an earlier one. */
  put(place, answer) {
    if (this.#behind()) throw new Overtaken();
    this.#sheet = this.#latest();
    const { answers, changes } = this.#sheet;
    if (place < answers.length && isSame(answer, this.answerAt(place))) return;
    const news =
      place < answers.length ? { changes: { ...changes, [place]: answer } } : { answers: [...answers, answer] };
    this.#write({ ...this.#sheet, ...news, turn: ++this.#seen });
    this.reportSetback(null);
    this.#send();
  }

  /** As `promise`, unless the answers are refused or overtaken first. */
  during(promise) {
    const interrupted = new Promise((_, reject) => {
      this.#interrupt = reject;
      this.#sending.catch(reject);
      if (this.#behind()) reject(new Overtaken());
    });
    return Promise.race([promise, interrupted]);
  }

  /** The service's receipt for a ballot that is filled in, once it has every answer and change. */
  async receipt() {
    await this.#sending;
    if (!this.#receipt?.complete) await this.#sendAnswers(); // another tab sent the last one
    return this.#receipt;
  }

  #kept() {
    const kept = recall(this.name);
    return kept && { ...BLANK_SHEET, ...kept };
  }

  /** This ballot's sheet, with whatever another tab has done to it. */
  #latest() {
    const kept = this.#kept();
    return kept?.id === this.#sheet.id && kept.turn >= this.#sheet.turn ? kept : this.#sheet;
  }

  #behind() {
    const kept = this.#kept();
    return kept && this.#sheet && (kept.id !== this.#sheet.id || kept.turn > this.#seen);
  }

  #write(sheet) {
    this.#sheet = sheet;
    // A sheet that could not be replaced must not pass for the work of another tab.
    if (!remember(this.name, sheet)) remember(this.name, null);
  }

  /** Note what the service has said, but never over the sheet of a later ballot in another tab. */
  #note(news) {
    this.#sheet = { ...this.#latest(), ...news };
    if (this.#kept()?.id === this.#sheet.id) this.#write(this.#sheet);
  }

  #send() {
    this.#waiting += 1;
    this.#sending = this.#sending.then(() => this.#sendAll()).finally(() => (this.#waiting -= 1));
    this.#sending.catch(() => {}); // `during` and `receipt` pass the failure on
    return this.#sending;
  }

  async #sendAll() {
    for (;;) {
      const { answers, stored, changes } = this.#latest();
      if (answers.length > stored) await this.#sendAnswers();
      else if (Object.keys(changes).length) await this.#sendChanges();
      else return;
    }
  }

  async #sendAnswers() {
    let repeated; // how many of those sent are only the service's own answers again
    await this.#request(({ answers, stored, changes }) => {
      // An answer with a change under way may be stored in either form by now, and a reason is long.
      const isLeftOut = (place) => place < stored && (changes[place] || answers[place].reason);
      const sent = answers.map((answer, place) => (isLeftOut(place) ? PLACEHOLDER : answer));
      repeated = sent.slice(0, stored).filter((answer) => !isPlaceholder(answer)).length;
      return { answers: asManyAsFit(sent) };
    });
    const { answered, complete, withdrawn, ignored, counted } = this.#receipt;
    if (ignored) this.#note({ revisable: false });
    if (ignored > repeated) this.reportSetback("ignored");
    else if (!counted) this.reportSetback("uncounted");
    if (answered > this.#latest().answers.length) throw new Overtaken();
    this.#note({ stored: answered });
    if (withdrawn > this.#withdrawn && !complete) throw new Overtaken();
  }

  async #sendChanges() {
    try {
      const body = await this.#request(({ stored, changes }) => ({
        answers: asManyAsFit(Array.from({ length: stored }, (_, place) => changes[place] ?? PLACEHOLDER)),
        revise: true,
      }));
      this.#note(afterRevising(this.#latest(), body.answers));
    } catch (error) {
      if (!REFUSED_CHANGES.includes(error.code)) throw error;
      this.#note({ changes: {}, revisable: false });
      this.reportSetback(error.code);
    }
  }

  /** Resolves to what was sent. `compose(sheet)` makes each try afresh, lest it undo another tab's change. */
  async #request(compose) {
    const put = async () => {
      const body = { ...compose(this.#latest()), secret: this.secret };
      const path = `/ballots/${encodeURIComponent(this.#sheet.id)}/answers`;
      this.#receipt = await this.api.call("PUT", path, { body, seconds: 20 });
      return body;
    };
    try {
      return await persist(put, (problem) => this.reportUnsent(problem, Boolean(this.#kept())));
    } catch (error) {
      throw error.code === "already_answered" ? new Overtaken() : error;
    }
  }
}

function asManyAsFit(answers) {
  let reasons = 0;
  return answers.filter(({ reason }) => (reasons += reason ? 1 : 0) <= MOST_REASONS);
}

/** A sheet's answers and changes once the service has those `sent`. One that was changed again is still due. */
function afterRevising(sheet, sent) {
  const [answers, changes] = [[...sheet.answers], { ...sheet.changes }];
  for (const [place, answer] of sent.entries()) {
    if (isPlaceholder(answer)) continue;
    changes[place] ??= answers[place];
    answers[place] = answer;
    if (isSame(changes[place], answer)) delete changes[place];
  }
  return { answers, changes };
}
