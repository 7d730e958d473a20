// A study as its page knows it, kept up to date while the page is shown.

import { sleep } from "../../shared/api.js";
import { announceRetry } from "../../shared/dom.js";

const POLL_SECONDS = 3;

/**
 * It has the `study`, its `progress` and `keys`, the `schema` of settings, the `api` of the study and the
 * `root` one, and `refresh`, which draws the page again.
 */
export class LiveStudy {
  #watchers = [];
  #requests = 0;
  #isFollowing = true;

  constructor(parts) {
    Object.assign(this, parts);
  }

  /** `watcher(this)` is called now, and after any change. */
  watch(watcher) {
    this.#watchers.push(watcher);
    watcher(this);
  }

  /** `listener` is called whenever one of these counts of the progress changes. */
  whenChanged(names, listener) {
    const counts = () => String(names.map((name) => this.progress[name]));
    let before = counts();
    this.#watchers.push(() => {
      if (before !== counts()) listener();
      before = counts();
    });
  }

  /** Take note of a new `study`, `progress` or `keys`. */
  set(parts) {
    Object.assign(this, parts);
    for (const watcher of this.#watchers) watcher(this);
  }

  /** Change some settings. */
  async change(body) {
    this.set({ study: await this.api.call("PATCH", "", { body }) });
    await this.recount();
  }

  /** It never fails: trouble is announced, and the next poll tries again. */
  async recount() {
    const request = ++this.#requests;
    try {
      const progress = await this.api.call("GET", "/progress", { seconds: 15 });
      announceRetry(null);
      const isNews = JSON.stringify(progress) !== JSON.stringify(this.progress);
      if (request === this.#requests && isNews) this.set({ progress });
    } catch (error) {
      if (error.passing) announceRetry(error);
      else if (this.#isFollowing) this.refresh(); // which says that the key or the study has gone
    }
  }

  async followWhile(element) {
    for (await sleep(POLL_SECONDS); element.isConnected; await sleep(POLL_SECONDS)) {
      if (this.#isFollowing && !document.hidden) await this.recount();
    }
    this.#isFollowing = false;
  }

  async remove() {
    this.#isFollowing = false;
    await this.api.call("DELETE", "").catch((error) => {
      this.#isFollowing = true;
      throw error;
    });
  }
}
