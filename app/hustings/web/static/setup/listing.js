// A long list that is shown a part at a time, and a box to search it with.

import { fill, h } from "../shared/dom.js";
import { actions, button, hint } from "./controls.js";
import { plain } from "./plain-words.js";

/**
 * `load(after)` gives a page as `{ entries, next }`, and `draw(entry)` an element for `into`, which is `frame`
 * or lies within it. `reload()` starts again. `freshen()` does so only if nobody is busy with the list.
 */
export async function listing({ load, draw, into, frame = into, step = 20, empty }) {
  const { outcome, act } = actions();
  const nothing = hint(empty);
  const more = button("Show more", act(showMore));
  const element = h(
    "div",
    { class: "stack tight" },
    frame,
    nothing,
    h("div", { class: "more" }, more),
    outcome,
  );
  let waiting;
  let next;
  let reloads = 0;

  /** Shows the next step of `entries` and of the pages from `after`, unless a reload overtakes it. */
  async function show(entries, after, place) {
    const begun = reloads;
    while (entries.length <= step && after !== null && begun === reloads) {
      const page = await load(after);
      [entries, after] = [[...entries, ...page.entries], page.next];
    }
    if (begun !== reloads) return;
    place(entries.slice(0, step).map(draw));
    [waiting, next] = [entries.slice(step), after];
    more.hidden = !waiting.length;
    frame.hidden = !into.children.length;
    nothing.hidden = !(frame.hidden && empty);
  }

  async function showMore() {
    const count = into.children.length;
    await show(waiting, next, (drawn) => into.append(...drawn));
    if (more.hidden) into.children[count]?.querySelector("a, button, input")?.focus();
  }

  function start() {
    reloads += 1;
    return show([], undefined, (drawn) => fill(into, drawn));
  }

  const reload = () =>
    start().then(
      () => fill(outcome),
      (error) => fill(outcome, plain(error.message)),
    );
  const isInUse = () =>
    into.children.length > step || into.contains(document.activeElement) || into.querySelector("form");

  await start();
  return { element, reload, freshen: () => isInUse() || reload() };
}

/** `changed` is called once typing pauses. `finds(...texts)` says whether any of them holds what was typed. */
export function searchBox(label, changed) {
  let timer;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(changed, 200);
  };
  const element = h("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    maxlength: 200,
    oninput,
  });
  const text = () => element.value.trim();
  const finds = (...texts) => texts.some((each) => each?.toLowerCase().includes(text().toLowerCase()));
  return { element, text, finds };
}
