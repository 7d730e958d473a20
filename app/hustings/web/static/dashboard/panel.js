// A card that keeps one result on show, with its warnings and what it assumes.

import { fill, h } from "../shared/dom.js";

export const FAST = 2; // seconds between polls of a tally
export const SLOW = 6; // and of a fit

export const empty = (text) => h("p", { class: "empty" }, text);
export const warnings = (result) => result.warnings.map((text) => h("p", { class: "warning" }, text));

/** What the headline warns of, such as a category with nobody in it, is not said again on every card. */
export function hideRepeatedWarnings() {
  const said = new Set([...document.querySelectorAll("#verdict .warning")].map((each) => each.textContent));
  for (const each of document.querySelectorAll(".panel .warning")) each.hidden = said.has(each.textContent);
}

/**
 * `draw(result)` gives the card's body, or null if there is too little to draw, and the result's warnings say
 * why. `controls` and `footer` outlast each drawing, and so keep their focus. The rest is for `View.poll`.
 */
export function panel(
  view,
  { id, title, about, modelled, controls, footer, draw, warnsElsewhere, ...polling },
) {
  const body = h("div", { class: "body stack" });
  const assumed = h("ul");
  const assumptions = h("details", { hidden: true }, h("summary", null, "What this assumes"), assumed);
  const tag = modelled && h("span", { class: "tag model", title: modelled }, "Model-based");
  const card = h(
    "section",
    { id, class: "card panel", "aria-labelledby": `${id}-title` },
    h("header", null, h("h2", { id: `${id}-title` }, title), tag, h("p", { class: "hint" }, about)),
    controls,
    body,
    footer,
    assumptions,
  );
  const settle = (assumes, ...content) => {
    fill(body, content);
    hideRepeatedWarnings();
    fill(
      assumed,
      assumes.map((text) => h("li", null, text)),
    );
    assumptions.hidden = !assumes.length;
    card.removeAttribute("aria-busy");
  };
  view.poll({
    ...polling,
    wait() {
      card.hidden = !polling.query();
      card.setAttribute("aria-busy", "true");
    },
    async show(result) {
      const drawn = await draw(result);
      if (drawn) settle(result.assumes, !warnsElsewhere && warnings(result), drawn);
      else settle([], empty(result.warnings.join(" ") || "No answers yet."));
    },
    refuse(problem) {
      polling.refuse?.(problem);
      if (footer) footer.hidden = true;
      settle([], empty(problem.message));
    },
  });
  return card;
}
