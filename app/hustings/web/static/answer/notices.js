// The banner over the page: trouble with the connection, and answers that did not count as they were given.

import { persist } from "../shared/api.js";
import { announce, fill } from "../shared/dom.js";
import { say } from "./words.js";

/** Seconds. A request is given longer each time, in case the service is slow and not gone. */
const PATIENCE = { beforeSaying: 3, first: 10, most: 80 };

// The banner takes no room, lest it move a card under a finger. What sticks to the top must stay below it.
new ResizeObserver(([{ contentRect }]) =>
  document.documentElement.style.setProperty("--banner", `${contentRect.height}px`),
).observe(document.querySelector("#banner"));

const keepTrying = (cause) => announce(`${cause} ${say("This page will keep trying.")}`);

/** Repeats `call(seconds)`, which people are waiting for, until it succeeds or is refused. */
export async function waitFor(call) {
  const slow = () => keepTrying(say("The service is slow to answer."));
  const timer = setTimeout(slow, 1000 * PATIENCE.beforeSaying);
  let seconds = PATIENCE.first;
  const report = (problem) => {
    clearTimeout(timer);
    if (problem?.code === "timeout") seconds = Math.min(2 * seconds, PATIENCE.most);
    if (!problem) announce("");
    else if (problem.status === 429 || problem.code === "timeout") slow();
    else keepTrying(say("The service cannot be reached just now."));
  };
  return persist(() => call(seconds), report);
}

/** Unsent answers outlast the page only if they are `kept` in the browser's storage. */
export function reportUnsent(problem, kept) {
  if (!problem) announce("");
  else if (kept)
    announce(say("Not connected. Your answers are kept here, and will be sent as soon as possible."));
  else announce(say("Not connected. Keep this page open, or your latest answers will be lost."));
}

const setbacks = new Set();

/** `code` is that of a refused change, `ignored` or `uncounted`. Null clears all that were reported. */
export function reportSetback(code) {
  const notices = {
    too_late_to_revise: say("Your change came too late, so your earlier answer stands."),
    secret_required: say("This ballot was also opened elsewhere, so your earlier answer stands."),
    ignored: say("Some of these questions had been answered already. The first answers stand."),
    uncounted: say("The study has closed, so your last answers may not be counted."),
  };
  const otherwise = say("Your change could not be made, so your earlier answer stands.");
  if (code) setbacks.add(notices[code] ?? otherwise);
  else setbacks.clear();
  fill(document.querySelector("#notice"), [...setbacks].join(" "));
}
