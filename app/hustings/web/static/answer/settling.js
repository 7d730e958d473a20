// A question takes no answer in its first moment. A tap that comes then was meant for the screen before:
// a second one on Start, or one to put the last answer right.

const SECONDS = 0.45;

const timers = new WeakMap();

/** Taps and keys that keep coming make the moment last. */
export function settle(question) {
  if (!timers.has(question)) {
    const prolong = () => question.classList.contains("settling") && settle(question);
    for (const event of ["pointerdown", "keydown"]) question.addEventListener(event, prolong);
  }
  clearTimeout(timers.get(question));
  question.classList.add("settling");
  const end = () => question.classList.remove("settling");
  timers.set(question, setTimeout(end, 1000 * SECONDS));
}

/** Back, in the header, works at once. The style sheet keeps taps from the same controls. */
export const isSettling = (control) => control.matches(".settling > :not(header) *");

// Closing a dialog uncovers the question, which is as good as a new screen.
addEventListener("close", () => document.querySelectorAll(".question").forEach(settle), true);
