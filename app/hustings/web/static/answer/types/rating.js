// Give one option one of the study's ratings.

import { h } from "../../shared/dom.js";
import { choice, numberKey, skip } from "../buttons.js";
import { layOut } from "../layout.js";
import { isLong, optionBody } from "../options.js";

export const about = {
  label: "Rate one option",
  question: "How would you rate this?",
  settings: [{ name: "ratings", label: "Ratings", hint: "One to a line, from worst to best." }],
  audited: false,
  support:
    "Support is the average rating, from −100 for the lowest to +100 for the highest. A skip counts as 0.",
};

export const ask = ({ question, ballot, earlier, screen }) =>
  screen((give) => draw(question.option, ballot.ratings, give), { earlier });

function draw(option, labels, give) {
  // On a scale from 0 to 10, the key 3 must not give a 2.
  const numbered = labels.some((label) => /^\d/.test(label));
  const keys = (label, rating) => (numbered ? (label.match(/^\d(?!\d)/) ?? []) : numberKey(rating));
  const buttons = labels.map((label, rating) =>
    choice(give, { rating }, keys(label, rating), "button", h("span", { dir: "auto" }, label)),
  );
  return [
    layOut(isLong(option) ? "single long" : "single", [
      h("article", { class: "option" }, optionBody(option, "A")),
    ]),
    h(
      "div",
      { class: "controls" },
      h("div", { class: numbered ? "scale labels numbered" : "scale labels" }, buttons),
      h("div", { class: "abstentions" }, skip(give)),
    ),
  ];
}
