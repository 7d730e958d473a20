// Controls that do something on the service, and say how it went.

import { Api } from "../shared/api.js";
import { fill, h, table } from "../shared/dom.js";
import { plain } from "./plain-words.js";

/**
 * A place for outcomes, and `act`, which turns work into a listener. The work runs once at a time, and
 * the text that it returns, or its failure, is shown in `outcome`.
 */
export function actions() {
  const outcome = h("p", { class: "outcome", role: "status" });
  let busy = false;
  const act = (work) => async (event) => {
    if (event.type === "submit") event.preventDefault();
    if (busy) return;
    busy = true;
    outcome.className = "outcome";
    fill(outcome, "Working…");
    try {
      fill(outcome, await work(event));
    } catch (error) {
      outcome.className = "warning";
      fill(outcome, plain(error.message));
      outcome.scrollIntoView({ block: "nearest" });
    } finally {
      busy = false;
    }
  };
  return { outcome, act };
}

export const button = (label, onclick, kind = "") =>
  h("button", { type: "button", class: `button ${kind}`, onclick }, label);

export const card = (title, about, ...content) =>
  h(
    "section",
    { class: "card stack" },
    h("header", null, h("h2", null, title), about && h("p", { class: "hint" }, about)),
    content,
  );

export const folded = (summary, ...content) => h("details", null, h("summary", null, summary), content);

export const submitButton = (label, kind = "") =>
  h("div", null, h("button", { class: `button ${kind}` }, label));

export const hint = (...text) => h("p", { class: "hint" }, text);

export const checkbox = (label, attributes) => {
  const box = h("input", { type: "checkbox", ...attributes });
  return { box, element: h("label", { class: "check" }, box, label) };
};

/** For a button of which each row has one: `name` tells it from the others for those who cannot see the row. */
export function named(control, name) {
  control.setAttribute("aria-label", `${control.textContent} ${name}`);
  return control;
}

/** A table that can be scrolled by keyboard. */
export function dataTable(name, columns, rows) {
  const element = table(columns, rows);
  Object.assign(element, { tabIndex: 0, role: "group", ariaLabel: name });
  return element;
}

/** A field that is folded away could not show what is wrong with it. */
export function unfoldInvalid(form) {
  const unfold = (event) => event.target.closest("details")?.toggleAttribute("open", true);
  form.addEventListener("invalid", unfold, true);
  return form;
}

/** A form whose `work` is run as by `actions`. */
export function actionForm(work, ...content) {
  const { outcome, act } = actions();
  const attributes = { class: "stack tight", onsubmit: act(work), oninput: () => fill(outcome) };
  return h("form", attributes, content, outcome);
}

export function copyButton(text, kind) {
  const copy = async () => {
    if (navigator.clipboard) await navigator.clipboard.writeText(text);
    else {
      // Pages served over plain HTTP from another machine have no clipboard object.
      const area = h("textarea", { class: "unseen" }, text);
      trigger.after(area);
      area.select();
      document.execCommand("copy");
      area.remove();
      trigger.focus();
    }
    trigger.textContent = "Copied";
    setTimeout(() => (trigger.textContent = "Copy"), 2000);
  };
  const trigger = button("Copy", copy, kind);
  trigger.setAttribute("aria-live", "polite");
  return trigger;
}

/** A button that opens the file chooser. `act` is from `actions`. */
export function fileButton(label, act, use) {
  const onchange = act(() => {
    const [file] = input.files;
    if (!file) return null;
    input.value = ""; // so that the same file can be chosen again
    return use(file);
  });
  const input = h("input", { type: "file", class: "unseen", onchange });
  return h("label", { class: "button file" }, label, input);
}

export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

const STATES = { open: ["Open", "good"], full: ["Full", "caution"], closed: ["Closed", ""] };

/** For the `state` of a study's progress. */
export const stateTag = (state) => h("span", { class: `tag ${STATES[state][1]}` }, STATES[state][0]);

export const studyLink = ({ id }, tab) => `#study=${id}${tab ? `&tab=${tab}` : ""}`;

export const studyApi = ({ key }, id) => new Api(key, `studies/${encodeURIComponent(id)}`);
