// Handing someone back to the site that sent them, which may have this page in a frame.

import { h } from "../shared/dom.js";
import { studyPath } from "../shared/link.js";
import { say } from "./words.js";

/** Takes the whole tab there, or only the frame where a sandbox allows no more. */
export function leaveFor(link) {
  try {
    window.top.location.href = link;
  } catch {
    location.assign(link);
  }
}

export function finishButton(link, kind) {
  const onclick = (event) => {
    event.preventDefault();
    leaveFor(link);
  };
  return link && h("a", { class: `button ${kind}`, href: link, onclick }, say("Finish"));
}

/** Any site may be the parent, so it is told only how things ended: nothing that was answered, and no key. */
export function tellParent(outcome, link) {
  const study = decodeURIComponent(studyPath().split("/").pop());
  const message = { type: "hustings", study, outcome, completion_url: link ?? null };
  if (window.parent !== window) window.parent.postMessage(message, "*");
}
