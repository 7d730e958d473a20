// The service's refusals in the words of this page, which has labels where the API has names.

import { SETTINGS } from "./settings/catalog.js";

const LABELS = new Map([
  ...SETTINGS.map(({ name, label }) => [name, `“${label}”`]),
  ["annotator_fields", "the groups"],
  ["annotators", "the people"],
  ["attributes", "the attributes"],
  ["baseline", "“Today”"],
  ["candidates", "the options"],
  ["contexts", "the prompts"],
  ["image_url", "the picture’s link"],
  ["levels", "“Levels”"],
  ["max", "“To”"],
  ["min", "“From”"],
  ["quotas", "the quotas"],
  ["step", "“In steps of”"],
  ["targets", "the table of shares"],
]);
const WORDS = { "annotator field": "group", candidate: "option", context: "prompt" };
// The first two are the API's names and users' own words, in which no word is replaced. Nor is one in a
// list, which is of a file's columns.
const PARTS = /`([^`]+)`|(?<!\w)(?:'.*?'|".*?")(?!\w)|(?<!, )\b(annotator field|candidate|context)(?=s?\b)/gi;

const capitalised = (text) =>
  text.replace(
    /(^|[.?] )(the|option|prompt|group)/g,
    (_, stop, word) => stop + word[0].toUpperCase() + word.slice(1),
  );

export const plain = (detail) =>
  capitalised(
    detail.replace(PARTS, (whole, name, word) => {
      if (name) return LABELS.get(name) ?? `“${name.replaceAll("_", " ")}”`;
      return word ? WORDS[word.toLowerCase()] : whole;
    }),
  ).replace(/\ba option/g, "an option");
