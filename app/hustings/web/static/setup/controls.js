// Controls that do something on the service, and say how it went.

import { fill, h } from "../shared/dom.js";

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
      fill(outcome, error.message);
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

/** A form that changes a study's settings to `read(entries)`, of its `FormData`, and then calls `saved`. */
export function settingsForm(api, fields, label, read, saved) {
  const { outcome, act } = actions();
  const onsubmit = act(async () => {
    await api.call("PATCH", "", { body: read(new FormData(form)) });
    await saved?.();
    return "Saved.";
  });
  const save = h("div", null, h("button", { class: "button" }, label));
  const form = h("form", { class: "stack tight", onsubmit, oninput: () => fill(outcome) }, fields, save, outcome);
  return form;
}

/** A button that opens the file chooser. `act` is from `actions`. */
export function fileButton(label, act, use) {
  const onchange = act(() => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be chosen again
    return use(file);
  });
  const input = h("input", { type: "file", class: "unseen", onchange });
  return h("label", { class: "button file" }, label, input);
}

export function download(blob, name) {
  const url = URL.createObjectURL(blob);
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export const statusTag = ({ status }) =>
  h("span", { class: status === "open" ? "tag good" : "tag" }, status === "open" ? "Open" : "Closed");

export const studyLink = ({ id }) => `#study=${id}`;
