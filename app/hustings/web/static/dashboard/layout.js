// The order of the cards: that of the results which suit the study, with those that have nothing to show last.

import { h } from "../shared/dom.js";
import { hideRepeatedWarnings } from "./panel.js";

export function layout(view, cards) {
  const ready = h("div", { class: "panels" });
  const waiting = h("div", { class: "panels waiting" });
  const element = h("div", { onsettle: arrange }, ready, waiting);
  // A card that someone has read or used stays where it is, though a filter may empty it.
  const established = new Set();

  const place = ({ id }) => view.results.indexOf(id);

  function arrange() {
    for (const card of cards) {
      if (card.dataset.state === "drawn" || card.contains(document.activeElement)) established.add(card);
    }
    const isReady = (card) => established.has(card) || card.id === view.results[0];
    const sorted = cards.toSorted((one, other) => place(one) - place(other));
    put(ready, sorted.filter(isReady));
    put(
      waiting,
      sorted.filter((card) => !isReady(card)),
    );
    hideRepeatedWarnings();
  }

  view.addEventListener("change", arrange);
  arrange();
  return element;
}

/** Moving an element takes the focus from it, so those that are in order are left alone. */
function put(row, cards) {
  for (const stray of [...row.children].filter((each) => !cards.includes(each))) stray.remove();
  for (const [place, card] of cards.entries()) {
    if (row.children[place] !== card) row.insertBefore(card, row.children[place] ?? null);
  }
}
