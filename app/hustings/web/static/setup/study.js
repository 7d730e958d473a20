// One study: its links, progress and files.

import { Api } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { annotatorPage, annotatorsCard } from "./annotators.js";
import { actions, button, card, download } from "./controls.js";
import { importsCard, listImports } from "./imports.js";
import { invitationsCard, linksCard } from "./links.js";
import { preview } from "./preview.js";
import { progressCard } from "./progress.js";
import { proposalPage, proposalsCard } from "./proposals.js";
import { sampleCard } from "./sample.js";
import { translationsCard } from "./translations.js";
import { consentPage, welcomeCard } from "./welcome.js";
import { candidatePage, wordingCard } from "./wording.js";

const EXPORTS = [
  ["Answers as CSV", "csv", "csv"],
  ["Whole study", "jsonl", "jsonl"],
  ["Chosen and rejected", "preferences", "preferences.jsonl"],
];

/** `refresh` draws the page again. */
export async function studyPage({ key }, id, refresh) {
  const api = new Api(key, `studies/${encodeURIComponent(id)}`);
  const [study, keys, annotators, candidates, imports, proposals, consents] = await Promise.all([
    api.call("GET", ""),
    api.call("GET", "/keys"),
    annotatorPage(api),
    candidatePage(api),
    listImports(api),
    proposalPage(api),
    consentPage(api),
  ]);
  const { outcome, act } = actions();
  const invitations = invitationsCard(api, study);
  return [
    h(
      "div",
      { class: "title" },
      h(
        "div",
        null,
        h("a", { class: "hint", href: "#" }, "All studies"),
        h("h1", { dir: "auto" }, study.name),
        h("p", { class: "wording", dir: "auto" }, study.question),
      ),
      button(
        "Preview a ballot",
        act(async () => preview(await api.call("POST", "/ballots", { body: { preview: true } }))),
      ),
    ),
    outcome,
    h(
      "div",
      { class: "columns" },
      h(
        "div",
        { class: "stack" },
        study.access === "open"
          ? [linksCard(study, keys), invitations]
          : [invitations, linksCard(study, keys)],
        proposalsCard(api, study, proposals, refresh),
        annotatorsCard(api, annotators, refresh),
        wordingCard(api, candidates),
        welcomeCard(api, study, consents, refresh),
        translationsCard(api, study),
      ),
      h(
        "div",
        { class: "stack" },
        progressCard(api, study, candidates, refresh),
        sampleCard(api, study),
        filesCard(api, study),
        importsCard(api, study, imports),
        manageCard(api, study, refresh),
      ),
    ),
  ];
}

function filesCard(api, study) {
  const { outcome, act } = actions();
  const save = (format, ending) =>
    act(async () =>
      download(
        await api.call("GET", "/export", { query: { format }, read: "blob" }),
        `${study.name}.${ending}`,
      ),
    );
  const buttons = EXPORTS.map(([label, format, ending]) => button(label, save(format, ending)));
  return card(
    "Export",
    "The whole study can be restored here or on another server.",
    h("div", { class: "cluster" }, buttons),
    outcome,
  );
}

function manageCard(api, study, refresh) {
  const { outcome, act } = actions();
  const open = study.status === "open";
  const toggle = act(async () => {
    await api.call("PATCH", "", { body: { status: open ? "closed" : "open" } });
    await refresh();
  });
  const replace = act(async () => {
    if (!confirm("Replace both links? The old ones stop working at once.")) return;
    await api.call("POST", "/keys");
    await refresh();
  });
  const remove = act(async () => {
    if (!confirm(`Delete “${study.name}” and all its answers, for good?`)) return;
    await api.call("DELETE", "");
    location.hash = "";
  });
  const buttons = [
    button(open ? "Close study" : "Reopen study", toggle),
    button("Replace links", replace),
    button("Delete", remove, "danger"),
  ];
  return card(
    "Manage",
    "A closed study keeps its results, and lets people finish a ballot that they have begun. Those answers count only if it is reopened.",
    h("div", { class: "cluster" }, buttons),
    outcome,
  );
}
