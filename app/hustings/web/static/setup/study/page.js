// One study: its state and counts, and a tab for each side of running it.

import { fill, h } from "../../shared/dom.js";
import { clipped } from "../../shared/format.js";
import { actions, button, stateTag, studyApi, studyLink } from "../controls.js";
import { preview } from "../preview.js";
import { loadSchema } from "../settings/schema.js";
import { filesTab } from "./files.js";
import { LiveStudy } from "./live.js";
import { optionsTab } from "./options.js";
import { peopleTab } from "./people.js";
import { qualityTab } from "./quality.js";
import { settingsTab } from "./settings.js";
import { shareTab } from "./share.js";
import { statusPanel } from "./status.js";

/** Each resolves to the cards of a wide column and of a narrow one. The first tab has no name in the address. */
const TABS = [
  [null, "Share", shareTab],
  ["options", "Options", optionsTab],
  ["people", "People", peopleTab],
  ["quality", "Quality", qualityTab],
  ["settings", "Settings", settingsTab],
  ["files", "Files", filesTab],
];

/** `refresh` draws the page again. */
export async function studyPage(root, id, tab, refresh) {
  const api = studyApi(root, id);
  const [schema, study, progress, keys] = await Promise.all([
    loadSchema(root),
    ...["", "/progress", "/keys"].map((path) => api.call("GET", path)),
  ]);
  const live = new LiveStudy({ root, api, schema, study, progress, keys, refresh });
  const [current, , drawTab] = TABS.find(([name]) => name === tab) ?? TABS[0];
  const columns = (await drawTab(live)).map((cards) => h("div", { class: "stack" }, cards));
  const content = h("div", { class: columns.length > 1 && "columns" }, columns);
  live.followWhile(content);
  return [heading(live), statusPanel(live), tabs(live, current), content];
}

function heading(live) {
  const { outcome, act } = actions();
  const [name, question] = [h("h1", { dir: "auto" }), h("p", { class: "wording", dir: "auto" })];
  const state = h("span");
  const results = h("a", { class: "button primary", target: "_blank" }, "See results");
  live.watch(({ study, progress, keys }) => {
    fill(name, study.name);
    fill(question, clipped(study.question, 300));
    fill(state, stateTag(progress.state));
    Object.assign(results, { href: keys.dashboard_url, hidden: !keys.dashboard_url });
  });
  const tryOut = act(async () =>
    preview(await live.api.call("POST", "/ballots", { body: { preview: true, render: true } })),
  );
  return [
    h(
      "div",
      { class: "title" },
      h(
        "div",
        null,
        h("a", { class: "hint", href: "#" }, "All studies"),
        h("div", { class: "cluster" }, name, state),
        question,
      ),
      h("div", { class: "cluster" }, button("Preview the ballot", tryOut), results),
    ),
    outcome,
  ];
}

function tabs({ study }, current) {
  const links = TABS.map(([name, label]) =>
    h("a", { href: studyLink(study, name), "aria-current": name === current && "page" }, label),
  );
  return h("nav", { class: "tabs", "aria-label": "Parts of the study" }, links);
}
