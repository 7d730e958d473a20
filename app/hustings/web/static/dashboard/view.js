// What the dashboard is looking at, and polling that follows it.

import { announce } from "../shared/dom.js";
import { clipped } from "../shared/format.js";

const AFTER_REFUSAL = 20; // seconds

export class View {
  objective = "welfare";
  where = [];
  audience = {}; // `speaks_for` and `weighted`, once they are chosen
  budget = undefined;
  context = undefined;
  contexts = [];
  candidates = new Map(); // those of `context`, by id

  #sleepers = new Set();
  #unreachable = new Set();

  /** `asking` is the `about` of the study's type of question. */
  constructor(api, study, asking) {
    Object.assign(this, { api, study, asking });
    document.addEventListener("visibilitychange", () => this.change({}));
  }

  /** Questions then show the options themselves, and utility lies between -1 and 1. */
  get realPairs() {
    return this.study.kind !== "directions";
  }

  /** Names that only an import brought are left out: they are on the leaderboard alone. */
  get candidateCount() {
    return [...this.candidates.values()].filter(({ asked, retired }) => asked && !retired).length;
  }

  /** The parameters that every result about candidates takes. */
  get scope() {
    return { where: this.where, context: this.context, ...this.audience };
  }

  name(id, length = 160) {
    return clipped(this.candidates.get(id)?.text || id, length);
  }

  async loadCandidates(context) {
    const listed = await this.api.all("/candidates", "candidates", { context });
    return new Map(listed.map((candidate) => [candidate.id, candidate]));
  }

  change(changes) {
    Object.assign(this, changes);
    for (const wake of this.#sleepers) wake();
  }

  /**
   * Keep a result on show while the page is visible. `query()` gives its parameters, or null while it is
   * not wanted, and `also()` whatever else its drawing depends on. `wait` is called when either changes,
   * `show` with each new result, and `refuse` with a refusal.
   */
  async poll({ path, query, also, seconds, wait, show, refuse }) {
    const wanted = () => JSON.stringify([query(), also?.(), this.candidates.size]);
    let asked, etag;
    for (;;) {
      if (asked !== wanted()) {
        [asked, etag] = [wanted(), null];
        wait?.();
      }
      const begun = performance.now();
      let pause = seconds;
      try {
        if (query() && !document.hidden) {
          const reply = await this.api.request("GET", path, { query: query(), etag, seconds: 120 });
          if (reply.data && asked === wanted()) await show(reply.data);
          etag = reply.etag;
        }
        this.#reach(show, true);
      } catch (error) {
        if (error.status === undefined) throw error;
        etag = null;
        this.#reach(show, !error.passing || error.status === 429);
        if (!error.passing && asked === wanted()) refuse(error);
        pause = error.passing ? Math.max(seconds, error.pause || 0) : AFTER_REFUSAL;
      }
      // What is slow to fetch or to draw is asked for less often.
      if (asked === wanted()) await this.#sleep(Math.max(1000 * pause, performance.now() - begun));
    }
  }

  #sleep(milliseconds) {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, milliseconds);
      this.#sleepers.add(wake);
    });
  }

  #reach(poller, reached) {
    this.#unreachable[reached ? "delete" : "add"](poller);
    announce(this.#unreachable.size ? "Not up to date: the service is not answering. Trying again." : "");
  }
}
