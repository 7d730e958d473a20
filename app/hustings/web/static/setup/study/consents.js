// The record of who has agreed to a study's consent.

import { h, tableRow } from "../../shared/dom.js";
import { clipped } from "../../shared/format.js";
import { card, dataTable, folded } from "../controls.js";
import { listing } from "../listing.js";

export async function consentsCard({ api }) {
  const frame = dataTable("Agreements", ["Person", "When", "To what"]);
  const words = (text) => {
    const whole = h("p", { class: "passage", dir: "auto" }, text);
    return text.length > 60 ? folded(clipped(text, 60), whole) : whole;
  };
  const list = await listing({
    async load(after) {
      const { consents, next } = await api.call("GET", "/consents", { query: { after, limit: 100 } });
      return { entries: consents, next };
    },
    draw: ({ annotator, at, text }) => tableRow(annotator, new Date(at).toLocaleString(), words(text)),
    into: frame.querySelector("tbody"),
    frame,
    step: 8,
  });
  return (
    !frame.hidden &&
    card("Who has agreed", "Each record keeps the words of consent that they saw.", list.element)
  );
}
