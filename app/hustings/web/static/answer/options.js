// Drawing one option: its image, text and profile.

import { h } from "../shared/dom.js";
import { language, say } from "./words.js";

const amount = (value) => value.toLocaleString(language, { maximumSignificantDigits: 5, numberingSystem: "latn" });

export function optionBody({ id, text, image_url: image, profile }) {
  return [
    image && h("img", { src: image, alt: text ? "" : id }),
    (text || !(image || profile)) && h("span", { class: "text", dir: "auto" }, text || id),
    profile && h("span", { class: "profile" }, profile.map(level)),
  ];
}

function level({ name, value, unit }) {
  return h(
    "span",
    { class: "level" },
    h("span", { dir: "auto" }, name),
    " ",
    h("b", { dir: "auto" }, `${amount(value)} ${unit}`.trim()),
  );
}

/** Text to read through, perhaps to scroll or select, rather than to take in at a glance. */
export const isLong = ({ text }) => text?.length > 240;

/** An option that is only to be read. The controls name it by its `letter`. */
export const letteredCard = (option, letter, ...extras) =>
  h(
    "article",
    { class: "option", "aria-label": say("Option {letter}", { letter }) },
    h("span", { class: "letter", "aria-hidden": "true" }, letter),
    extras,
    optionBody(option),
  );
