// Drawing one option: its image, text and profile.

import { h } from "../shared/dom.js";
import { picture } from "./pictures.js";
import { profileList } from "./profiles.js";
import { rendered } from "./rendered.js";
import { say } from "./words.js";

export const letterAt = (place) => String.fromCharCode("A".charCodeAt(0) + place);

/** The words of an option or a prompt. */
export const passage = ({ text, html }) =>
  html ? rendered(html) : h("span", { class: text.trim().includes("\n") ? "text lines" : "text", dir: "auto" }, text);

/** An image without a text is described by the option's `letter`, since its id may give it away. */
export function optionBody(option, letter) {
  const { id, text, image_url: image, profile } = option;
  const hasWords = Boolean(text?.trim());
  if (!hasWords && !image && !profile) {
    return text === undefined
      ? passage({ text: id })
      : h("span", { class: "text empty" }, say("This response is empty."));
  }
  return [
    image && picture(image, hasWords ? "" : say("Option {letter}", { letter })),
    hasWords && passage(option),
    profile && profileList(profile),
  ];
}

/** Text to read through, perhaps to scroll or select, rather than to take in at a glance. */
export const isLong = ({ text = "", html }) =>
  text.length > 240 || Boolean(html && (text.trim().includes("\n") || /^<(pre|div)|display/.test(html)));

/** An option that is only to be read. The controls name it by its `letter`. */
export const letteredCard = (option, letter, ...extras) =>
  h(
    "article",
    { class: "option", tabindex: -1, "aria-label": say("Option {letter}", { letter }) },
    h("div", { class: "lettering" }, h("span", { class: "letter", "aria-hidden": "true" }, letter), extras),
    optionBody(option, letter),
  );
