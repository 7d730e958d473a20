// One annotator's answers to their latest ballot: written to the browser's storage first, then sent.
//
// Every request carries all the ballot's answers so far, and the service stores each only once. So a
// request may be repeated freely, by this tab or another, now or after a reload.

import { persist } from "../shared/api.js";
import { recall, remember } from "../shared/storage.js";

/** Another tab or device has moved on. Taking the ballot again shows where it stands. */
export class Overtaken extends Error {}

export class Outbox {
  #sheet = null; // { id, answers }
  #stored = 0;
  #sending = Promise.resolve();
  #interrupt = () => {};

  constructor(api, name, report) {
    Object.assign(this, { api, name, report });
    addEventListener("storage", () => this.#behind() && this.#interrupt(new Overtaken()));
    addEventListener("beforeunload", (event) => this.unsent > 0 && event.preventDefault());
  }

  get answered() {
    return this.#sheet.answers.length;
  }

  get unsent() {
    return this.#sheet ? this.answered - this.#stored : 0;
  }

  /** Send what an earlier visit left. A ballot stays answerable even if the study has since closed. */
  async recover() {
    await this.#sending.catch(() => {});
    this.#sheet = recall(this.name) ?? this.#sheet;
    this.#stored = 0;
    try {
      if (this.unsent) await this.#send();
    } catch (error) {
      if (!(error instanceof Overtaken) && error.code !== "ballot_not_found") throw error;
      this.#stored = this.answered;
    }
  }

  /** Start on a ballot. The service's answers stand, and any further ones given here follow them. */
  open({ id, answers }) {
    const local = [recall(this.name), this.#sheet].find((sheet) => sheet?.id === id)?.answers ?? [];
    this.#stored = answers.length;
    this.#sending = Promise.resolve();
    this.#write({ id, answers: [...answers, ...local.slice(answers.length)] });
  }

  add(answer) {
    if (this.#behind()) throw new Overtaken();
    this.#write({ id: this.#sheet.id, answers: [...this.#sheet.answers, answer] });
  }

  /** As `promise`, unless the answers are refused or overtaken first. */
  during(promise) {
    const interrupted = new Promise((_, reject) => {
      this.#interrupt = reject;
      this.#sending.catch(reject);
    });
    return Promise.race([promise, interrupted]);
  }

  /** The service's receipt, once it has every answer. */
  receipt() {
    return this.#sending;
  }

  #behind() {
    const latest = recall(this.name);
    return latest && this.#sheet && (latest.id !== this.#sheet.id || latest.answers.length > this.answered);
  }

  #write(sheet) {
    this.#sheet = sheet;
    // A sheet that could not be replaced must not pass for the work of another tab.
    if (!remember(this.name, sheet)) remember(this.name, null);
    if (!this.unsent) return;
    this.#sending = this.#sending.then((receipt) => (this.unsent ? this.#send() : receipt));
    this.#sending.catch(() => {}); // `during` and `receipt` pass the failure on
  }

  async #send() {
    const put = () => {
      const { id, answers } = this.#sheet;
      return this.api.call("PUT", `/ballots/${encodeURIComponent(id)}/answers`, {
        body: { answers },
        seconds: 20,
      });
    };
    try {
      const receipt = await persist(put, this.report);
      this.#stored = Math.min(receipt.answered, this.answered);
      return receipt;
    } catch (error) {
      throw error.code === "already_answered" ? new Overtaken() : error;
    }
  }
}
