// Keeping results current, and noticing when they are not.

export const FAST = 2; // seconds between polls of a tally
export const SLOW = 6; // and of a fit

const PATIENCE = 4; // seconds, after which a reply is overdue
const AFTER_REFUSAL = 20;
const LONGEST_FIT = 120;

/**
 * Ask for a result every few `seconds` while the page is visible.
 *
 *   query()       its parameters, or null while it is not wanted
 *   reset()       hears that the parameters have changed, so that what is on show no longer answers them
 *   show(result)  gets each new result
 *   refuse(problem)
 *   overdue(is)   hears whether the service is failing, or slow, to reply
 *   fetch(options)   gets `{ data, etag }`, by default from `path`
 */
export async function poll(view, { path, query, seconds, reset, show, refuse, overdue, fetch }) {
  fetch ??= (options) => view.api.request("GET", path, options);
  let asked, etag;
  let outdated = new AbortController();
  let wake = () => {};

  function follow() {
    if (asked === JSON.stringify(query())) return;
    [asked, etag] = [JSON.stringify(query()), null];
    outdated.abort();
    outdated = new AbortController();
    reset?.();
    if (!query()) overdue?.(false);
    wake();
  }

  /** Resolves to the seconds until the next time. */
  async function refresh({ signal }) {
    const timer = setTimeout(() => overdue?.(true), 1000 * PATIENCE);
    try {
      const reply = await fetch({ query: query(), etag, signal, seconds: LONGEST_FIT });
      clearTimeout(timer);
      if (signal.aborted) return 0;
      etag = reply.etag;
      if (reply.data) await show(reply.data);
      overdue?.(false);
      return seconds;
    } catch (error) {
      clearTimeout(timer);
      if (signal.aborted) return 0;
      if (error.status === undefined) throw error;
      etag = null;
      overdue?.(error.passing);
      if (error.passing) return Math.max(seconds, error.pause || 0);
      refuse(error);
      return AFTER_REFUSAL;
    }
  }

  view.addEventListener("change", follow);
  view.addEventListener("refresh", () => wake());
  document.addEventListener("visibilitychange", () => wake());
  follow();
  for (;;) {
    const [begun, turn] = [performance.now(), outdated];
    const pause = query() && !document.hidden ? await refresh(turn) : seconds;
    if (turn.signal.aborted) continue;
    await new Promise((resolve) => {
      wake = resolve;
      // What is slow to fetch or to draw is asked for less often.
      setTimeout(resolve, Math.max(1000 * pause, Math.min(performance.now() - begun, 1000 * AFTER_REFUSAL)));
    });
  }
}
