// A study's links and QR code, replacing them, and how many people it needs.

import { field, fill, h } from "../../shared/dom.js";
import { download } from "../../shared/saving.js";
import {
  actionForm,
  actions,
  button,
  card,
  checkbox,
  copyButton,
  folded,
  hint,
  submitButton,
} from "../controls.js";
import { intend, intentionOf } from "../intention.js";
import { planner, USUAL_PEOPLE } from "../plan.js";
import { invitationsCard } from "./invitations.js";

const KEYS = [
  ["annotator", "The shared ballot link, and its QR code"],
  ["viewer", "The dashboard’s link"],
  ["personal", "Everyone’s personal links"],
];

export async function shareTab(live) {
  const invitations = await invitationsCard(live);
  const links = linksCard(live, invitations.reload);
  const cards = live.study.access === "open" ? [links, invitations.element] : [invitations.element, links];
  return [cards, [planCard(live), closingCard(live)]];
}

function linkRow(label, url, about, kind) {
  if (!url) {
    const cause =
      "made under an earlier admin key. It still works, but cannot be shown. Replace it to get a new one.";
    return h("p", { class: "warning" }, `${label}: ${cause}`);
  }
  const input = h("input", { readonly: true, value: url, onfocus: () => input.select() });
  return field(label, input, about, [
    copyButton(url, kind),
    h("a", { class: "button", href: url, target: "_blank" }, "Open"),
  ]);
}

function linksCard(live, replaced) {
  const rows = h("div", { class: "stack" });
  const isShared = live.study.access === "open";

  function show() {
    const { annotator_url: ballot, dashboard_url: results } = live.keys;
    fill(
      rows,
      isShared &&
        linkRow(
          "Link for answering",
          ballot,
          "Anyone who has it can answer, but cannot see the results.",
          "primary",
        ),
      isShared && ballot && qrCode(live),
      linkRow("Link to the results", results, "A live dashboard. It never shows who answered."),
    );
  }

  const boxes = KEYS.filter(([name]) => isShared || name !== "annotator").map(([value, label]) =>
    checkbox(label, { value, checked: true }),
  );
  const replace = async () => {
    const keys = boxes.filter(({ box }) => box.checked).map(({ box }) => box.value);
    if (!keys.length) throw new Error("Tick the links to replace.");
    if (!confirm("Replace the ticked links? The old ones stop working at once.")) return null;
    live.set({ keys: await live.api.call("POST", "/keys", { body: { keys } }) });
    show();
    await replaced();
    return "Replaced. The old ones no longer work, so hand out the new ones.";
  };

  show();
  const isLocal = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/.test(live.keys.annotator_url);
  return card(
    "Links",
    isLocal &&
      "These work only on this computer. For other people, the service must run at an address that they can reach.",
    rows,
    folded(
      "If a link has leaked",
      actionForm(
        replace,
        hint("Answers so far are kept."),
        boxes.map(({ element }) => element),
        submitButton("Replace links", "danger"),
      ),
    ),
  );
}

function qrCode({ api, study }) {
  const { outcome, act } = actions();
  const get = (format) => api.call("GET", "/qr", { query: { format }, read: "blob" });
  const picture = h("img", { alt: "QR code of the link for answering", width: 148, height: 148 });
  get("svg").then(
    (blob) => Object.assign(picture, { src: URL.createObjectURL(blob) }),
    (error) => fill(outcome, error.message),
  );
  const save = (format) =>
    button(
      `Save as ${format.toUpperCase()}`,
      act(async () => download(await get(format), `${study.name}.${format}`)),
    );
  return h(
    "div",
    { class: "qr" },
    picture,
    h(
      "div",
      { class: "stack tight" },
      hint("The same link, for a poster or a slide."),
      h("div", { class: "cluster" }, save("png"), save("svg")),
      outcome,
    ),
  );
}

function planCard(live) {
  const { annotators: value, needsEveryScore } = intentionOf(live.study);
  const oninput = () => {
    intend(live.study, { annotators: people.value });
    replan();
  };
  const people = h("input", { type: "number", min: 1, max: 1e9, value, oninput });
  const asking = field("People you can ask", people);
  const plan = planner(live.root, asking);

  function replan() {
    const { study, progress } = live;
    people.placeholder = study.max_annotators ?? (progress.invited || USUAL_PEOPLE);
    const annotators = Number((people.validity.valid && people.value) || people.placeholder);
    const candidates = study.attributes ? undefined : progress.candidates;
    // Among attributes it is for their effects, whatever options are listed or wanted.
    plan.update(
      study.attributes ? { ...study, top: 1 } : study,
      { annotators, candidates, contexts: progress.contexts },
      needsEveryScore ?? Boolean(study.committee_size),
    );
  }

  if (live.study.kind === "directions") return null;
  live.watch(replan);
  return card("People needed", null, plan.element);
}

function closingCard(live) {
  const { outcome, act } = actions();
  const close = act(async () => {
    await live.change({ status: "closed" });
    document.querySelector(".notice:not([hidden]) button")?.focus(); // since this card goes
  });
  const element = card(
    "Finished?",
    "A closed study keeps its results, and lets people finish a ballot that they have begun. Those answers count only if it is reopened.",
    h("div", null, button("Close study", close)),
    outcome,
  );
  live.watch(({ progress }) => Object.assign(element, { hidden: progress.state === "closed" }));
  return element;
}
