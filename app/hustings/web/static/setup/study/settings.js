// A study's settings: changing those that can change, and showing the rest.

import { h } from "../../shared/dom.js";
import { actionForm, actions, button, card, submitButton } from "../controls.js";
import { forgetIntention } from "../intention.js";
import { settingFields } from "../settings/fields.js";
import { applies } from "../settings/schema.js";
import { sampleCard } from "./sample.js";
import { translationsCard } from "./translations.js";

const KINDS = {
  list: "A list of options",
  features: "Options with vectors",
  directions: "Attributes with ranges",
  profiles: "Attributes with levels",
};

export function settingsTab(live) {
  const consent =
    "Changing the consent does not ask again those who have agreed. Their record keeps the words that they saw.";
  return [
    [
      card("Ballot", null, settingsForm(live, ["wording", "ballot"], "Save ballot")),
      card("Goal", null, settingsForm(live, ["goal"], "Save goal")),
      card("People", null, settingsForm(live, ["people"], "Save limits")),
      sampleCard(live),
      card("Introduction and consent", consent, settingsForm(live, ["welcome"], "Save texts")),
      translationsCard(live),
    ],
    [fixedCard(live), deletionCard(live)],
  ];
}

/** For those settings of the `sections` that can change. Only what the user has edited is sent. */
export function settingsForm(live, sections, label) {
  const edited = new Set();
  const settings = live.schema.settings.filter(
    ({ section, canChange }) => canChange && sections.includes(section),
  );
  const fields = settingFields(live.schema, settings, live.study, (name) => {
    edited.add(name);
    fields.fit(live.study);
  });
  let shown;
  live.watch(({ study }) => {
    if (study === shown) return;
    shown = study;
    fields.write(Object.fromEntries(Object.entries(study).filter(([name]) => !edited.has(name))));
    fields.fit(study);
  });

  async function save() {
    await live.change(Object.fromEntries(Object.entries(fields.read()).filter(([name]) => edited.has(name))));
    edited.clear();
    return "Saved.";
  }

  return actionForm(
    save,
    sections.map((name) => fields.section[name]),
    submitButton(label),
  );
}

function inWords({ choices, none = "None" }, value) {
  if (choices) return new Map(choices).get(value);
  if (value === null) return none;
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return typeof value === "object" ? Object.values(value).join(" · ") : String(value);
}

function fixedCard({ schema, study }) {
  const fixed = schema.settings.filter((each) => !each.canChange && applies(schema, each, study));
  const rows = [
    ["Kind of study", KINDS[study.kind]],
    ...fixed.map((each) => [each.label, inWords(each, study[each.name])]),
    ...Object.entries(study.annotator_fields).map(([name, categories]) => [
      `Group: ${name}`,
      categories.join(" · "),
    ]),
  ];
  return card(
    "Fixed",
    "These were chosen when the study was created.",
    h(
      "dl",
      { class: "facts" },
      rows.map(([name, value]) => h("div", null, h("dt", null, name), h("dd", { dir: "auto" }, value))),
    ),
  );
}

function deletionCard(live) {
  const { outcome, act } = actions();
  const remove = act(async () => {
    if (!confirm(`Delete “${live.study.name}” and all its answers, for good?`)) return;
    await live.remove();
    forgetIntention(live.study);
    location.hash = "";
  });
  return card(
    "Delete",
    "Its answers and links go with it. To keep a copy, export the whole study under Files.",
    h("div", null, button("Delete study", remove, "danger")),
    outcome,
  );
}
