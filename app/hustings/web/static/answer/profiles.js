// Options that are made of attributes: one as a list, or two in a table.

import { h } from "../shared/dom.js";
import { say } from "./words.js";

export const profileList = (profile) =>
  h(
    "span",
    { class: "profile" },
    profile.map(({ name, text }) =>
      h("span", { class: "level" }, h("span", { dir: "auto" }, name), " ", h("b", { dir: "auto" }, text)),
    ),
  );

/** Whether its profile is all that there is to show of an option. */
export const isBareProfile = ({ profile, text, image_url: image }) => Boolean(profile && !text && !image);

/** One row for each attribute, so that the eye need not travel. Rows that do not differ are played down. */
export function profileTable([left, right]) {
  const head = (letter) =>
    h(
      "th",
      { scope: "col", "aria-label": say("Option {letter}", { letter }) },
      h("span", { class: "letter" }, letter),
    );
  const rows = left.profile.map(({ name, text }, place) => {
    const texts = [text, right.profile[place].text];
    return h(
      "tr",
      { class: texts[0] === texts[1] ? "same" : null },
      h("th", { scope: "row", dir: "auto" }, name),
      texts.map((each) => h("td", { dir: "auto" }, each)),
    );
  });
  const heads = h("tr", null, h("td"), head("A"), head("B"));
  return h("table", { class: "compared" }, h("thead", null, heads), h("tbody", null, rows));
}
