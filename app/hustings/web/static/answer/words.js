// The ballot page's own words. They are written in English where they are used, as the argument of `say`,
// and `languages/TAG.json` has each of them in another language.

import { parameters } from "../shared/link.js";
import { recall, remember } from "../shared/storage.js";

export const LANGUAGES = ["ar", "de", "en", "es", "fr", "he", "hi", "ja", "pt", "ru", "zh"];
const RIGHT_TO_LEFT = ["ar", "he"];

/** What the API takes. Browsers may list other things, which must not cost anyone their ballot. */
const TAG = /^[a-z]{2,3}(-[a-z0-9]{1,8}){0,4}$/i;
const MOST_WANTED = 20;

export let language = "en";
let words = {};

/** The words in the page's language, with each `{name}` in them filled in from `values`. */
export const say = (english, values) =>
  (words[english] ?? english).replace(/\{(\w+)\}/g, (_, name) => values[name]);

export const isRightToLeft = () => RIGHT_TO_LEFT.includes(language);

export const primary = (tag) => tag.split("-")[0].toLowerCase();

/** In order: the link's, the one last chosen here, and the browser's. */
export const wantedLanguages = () =>
  [parameters().getAll("lang").at(-1), recall("language"), ...navigator.languages]
    .filter((tag) => TAG.test(tag ?? ""))
    .slice(0, MOST_WANTED);

/** Take up the first wanted language that the page has, or else that of the study's `texts`. */
export async function adoptLanguage(texts = "en") {
  const best = [...wantedLanguages(), texts, "en"].map(primary).find((tag) => LANGUAGES.includes(tag));
  if (best === language) return;
  try {
    const [file, signal] = [new URL(`languages/${best}.json`, import.meta.url), AbortSignal.timeout(10_000)];
    words = best === "en" ? {} : await (await fetch(file, { signal })).json();
  } catch {
    return; // the page goes on in the language that it has
  }
  language = best;
  Object.assign(document.documentElement, { lang: language, dir: isRightToLeft() ? "rtl" : "ltr" });
}

/** The choice also goes in the address, since a browser may refuse storage. Answers outlast the reload. */
export function switchLanguage(tag) {
  remember("language", tag);
  history.replaceState(history.state, "", `${location.hash.replace(/&lang=[^&]*/g, "")}&lang=${tag}`);
  location.reload();
}
