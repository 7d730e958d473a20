// A card that keeps one result on show, with its warnings, what it assumes, and its downloads.

import { fill, h } from "../shared/dom.js";
import { writeChoices } from "./choices.js";
import { downloads } from "./downloads.js";
import { SLOW, poll } from "./polling.js";
import { refill } from "./redrawing.js";
import { emphasised } from "./verdict.js";

const WAITING = "Results appear here by themselves as people answer.";
const TOO_FEW = "There are too few answers";

export const empty = (text) => h("p", { class: "empty" }, text);

/** What is said higher up the page, such as that a category has nobody in it, is not said again on every card. */
export function hideRepeatedWarnings() {
  const said = new Set();
  for (const each of document.querySelectorAll("main p.warning:not([hidden] *)")) {
    const text = each.firstChild?.textContent; // without any button
    each.hidden = said.has(text);
    said.add(text);
  }
}

/** Where length or side explains a lead, its warning comes with a way to see the scores without that. */
function warnings(view, { warnings: texts, explained_lead: explained }) {
  const onclick = () => {
    view.choose({ control: [...new Set([...view.chosen.control, ...explained.controls])] });
    document.querySelector("#leaderboard h2").focus();
  };
  const remedy = () => h("button", { class: "button", name: "control", onclick }, "Show scores without it");
  return texts.map((text) => h("p", { class: "warning" }, text, text === explained?.warning && remedy()));
}

export const lead = ({ headline }) =>
  h("p", { class: "lead" }, emphasised(headline.title, headline.names));

/** Where there is too little to draw, a warning says what is missing, and so takes the headline's place. */
function whyEmpty(view, result) {
  const { title, notes } = result.headline;
  const missing = result.warnings.find((text) => text.startsWith(title) || text.startsWith(TOO_FEW));
  const others = result.warnings.filter((text) => text !== missing);
  return [empty(missing ?? [title, ...notes].join(" ")), warnings(view, { ...result, warnings: others })];
}

/** A link may ask for what the study does not have, or no longer has. */
function startAgain(view) {
  if (!Object.values(view.chosen).flat().some(Boolean)) return null;
  const onclick = () => {
    writeChoices({});
    location.reload();
  };
  return h("p", null, h("button", { class: "button", onclick }, "Clear the filters"));
}

/**
 * The card for the result `id`, which is shown if that suits the study. The main result's headline and warnings
 * go to `view.verdict`.
 *
 *   draw(result)   gives its body, or null if there is too little to draw
 *   modelled       for a result that rests on a model: how
 *   controls, footer   outlast each drawing
 *   opening(result)   gives what goes above that, unless it is the main result. By default its headline's title
 *   wide           it wants the larger part of a row
 *   suits()        whether to show it, where being among the study's results is not enough
 *
 * The rest is for `poll`.
 */
export function panel(view, options) {
  const { id, title, about, modelled, controls, footer, wide, draw } = options;
  const path = `/${id}`;
  const { suits = () => view.results.includes(id) } = options;
  const isMain = () => view.results[0] === id;
  const body = h("div", { class: "body stack" });
  const late = h("span", { class: "tag caution", hidden: true }, "Not up to date");
  const assumed = h("ul");
  const foot = h(
    "footer",
    null,
    downloads(view, title, { path, query: options.query }),
    h("details", null, h("summary", null, "What this assumes"), assumed),
  );
  const card = h(
    "section",
    { id, class: wide ? "card panel broad" : "card panel", "aria-labelledby": `${id}-title` },
    h(
      "header",
      null,
      h("h2", { id: `${id}-title`, tabindex: -1 }, title),
      modelled && h("span", { class: "tag model" }, "Model-based"),
      late,
      h("p", { class: "hint" }, about),
    ),
    controls,
    body,
    footer && h("div", { class: "under" }, footer),
    foot,
  );

  /** `state` is "loading", "empty" or "drawn". */
  function settle(state, ...content) {
    body.style.minHeight = state === "loading" ? `${body.offsetHeight}px` : "";
    refill(body, content);
    if (state !== "drawn") fill(assumed);
    card.dataset.state = state;
    card.ariaBusy = state === "loading" ? "true" : null;
    card.dispatchEvent(new Event("settle", { bubbles: true }));
  }

  const { opening = lead } = options;
  let latest = null;
  function show() {
    if (!latest || !view.hasNames) return;
    const { headline, assumes } = latest;
    const drawn = draw(latest);
    const premises = [modelled, ...assumes].filter(Boolean);
    fill(
      assumed,
      premises.map((text) => h("li", null, text)),
    );
    assumed.parentNode.hidden = !premises.length;
    if (isMain()) view.verdict.show(latest, warnings(view, latest));
    if (isMain()) settle(drawn ? "drawn" : "empty", drawn ?? empty(WAITING));
    else if (drawn) settle("drawn", opening(latest), warnings(view, latest), drawn);
    else if (!latest.answers) settle("empty", empty(headline.title));
    else settle("empty", whyEmpty(view, latest));
  }

  view.addEventListener("redraw", show);
  poll(view, {
    seconds: SLOW,
    ...options,
    path,
    query: () => (suits() ? options.query() : null),
    reset() {
      latest = null;
      card.hidden = !suits();
      if (isMain()) view.verdict.wait();
      settle("loading", empty("Loading…"));
    },
    show(result) {
      latest = result;
      show();
    },
    refuse(problem) {
      latest = null;
      if (isMain()) view.verdict.refuse(problem, startAgain(view));
      settle("empty", empty(problem.message));
    },
    overdue(is) {
      late.hidden = !is;
      view.setOverdue(id, is && isMain());
    },
  });
  return card;
}
