// What people read before and with the questions, and the record of their consent.

import { LANGUAGES } from "../answer/words.js";
import { field, fill, h, table, tableRow } from "../shared/dom.js";
import { clipped, languageName } from "../shared/format.js";
import { actions, button, card, folded, settingsForm } from "./controls.js";

const PASSAGES = [
  ["introduction", "Introduction", "Shown first: who is asking, and why."],
  ["consent", "Consent", "Nobody gets a ballot without agreeing to this. Each agreement is recorded."],
  ["instructions", "Instructions", "Shown with the questions."],
];

let lists = 0;

/** For a language tag. It suggests those in which the ballot page has its own words. */
export function languageInput(attributes) {
  const list = `languages-${++lists}`;
  const input = h("input", {
    list,
    pattern: "[A-Za-z]{2,3}(-[A-Za-z0-9]+)*",
    autocomplete: "off",
    ...attributes,
  });
  const choices = LANGUAGES.map((tag) => h("option", { value: tag }, languageName(tag, "en")));
  return { input, choices: h("datalist", { id: list }, choices) };
}

/** The fields of a form, filled in from a study. */
export function welcomeFields(study) {
  const { input, choices } = languageInput({ name: "language", value: study.language });
  return [
    PASSAGES.map(([name, label, hint]) =>
      field(label, h("textarea", { name, rows: 3, dir: "auto" }, study[name]), hint),
    ),
    field("Written in", input, "The language of the study's own words, such as en or pt-BR."),
    choices,
  ];
}

/** The settings in the `FormData` of such a form. */
export const welcomeIn = (entries) =>
  Object.fromEntries(
    [...PASSAGES.map(([name]) => name), "language"].map((name) => [name, entries.get(name) || null]),
  );

export const consentPage = (api, after) =>
  api.call("GET", "/consents", { query: { after, limit: after === undefined ? 8 : 100 } });

/** `consents` is the first `consentPage`, and `refresh` draws the page again. */
export function welcomeCard(api, study, consents, refresh) {
  const form = settingsForm(api, welcomeFields(study), "Save texts", welcomeIn, refresh);
  return card(
    "Introduction and consent",
    "Changing the consent does not ask again those who have agreed. Their record keeps the words that they saw.",
    folded("Edit the texts", form),
    consents.consents.length > 0 && folded("Who has agreed", consentList(api, consents)),
  );
}

function consentList(api, first) {
  let next;
  const list = table(["Annotator", "When", "To what"]);
  const { outcome, act } = actions();
  const more = button(
    "Show more agreements",
    act(async () => add(await consentPage(api, next))),
  );

  function words(text) {
    const whole = h("p", { class: "passage", dir: "auto" }, clipped(text, 60));
    const all = button(
      "Show all",
      () => fill(cell, h("p", { class: "passage", dir: "auto" }, text)),
      "quiet",
    );
    const cell = h("div", null, whole, text.length > 60 && all);
    return cell;
  }

  function add(page) {
    const rows = page.consents.map(({ annotator, at, text }) =>
      tableRow(annotator, new Date(at).toLocaleString("en-GB"), words(text)),
    );
    list.querySelector("tbody").append(...rows);
    next = page.next;
    more.hidden = next === null;
  }

  add(first);
  return h("div", { class: "stack tight" }, list, h("div", null, more), outcome);
}
