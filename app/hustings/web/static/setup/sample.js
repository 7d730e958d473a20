// Who the results stand for: the population's shares, and how many people each group may bring.

import { field, h, select, table, tableRow } from "../shared/dom.js";
import { card, folded, settingsForm } from "./controls.js";

const SPEAKS_FOR = [
  ["population", "Everyone that these people are a sample of"],
  ["panel", "Exactly the people who answered"],
];

export function sampleCard(api, study) {
  const groups = Object.entries(study.annotator_fields).map((each) => groupInputs(study, ...each));
  const read = (entries) => ({
    speaks_for: entries.get("speaks_for"),
    targets: Object.fromEntries(groups.flatMap(({ targets }) => targets())),
    quotas: Object.fromEntries(groups.flatMap(({ quotas }) => quotas())),
  });
  const fields = [
    field("Results speak for", select({ name: "speaks_for" }, SPEAKS_FOR, study.speaks_for)),
    groups.map(({ element }) => element),
    h(
      "p",
      { class: "hint" },
      groups.length
        ? "Results are weighted to the shares, which may be percentages or head counts. A quota turns people away once their group is full, and makes them say which group they are in."
        : "Shares and quotas are for a study that was created with groups to compare.",
    ),
  ];
  return card("Sample", null, folded("Shares and quotas", settingsForm(api, fields, "Save sample", read)));
}

/** `targets()` and `quotas()` each give the field's entry in that setting, or none if nothing is filled in. */
function groupInputs(study, name, categories) {
  const column = (setting, label, step) => {
    const stored = new Map(Object.entries(study[setting][name] ?? {}));
    const inputs = categories.map((each) =>
      h("input", {
        type: "number",
        min: 0,
        step,
        value: stored.get(each),
        "aria-label": `${label} of ${name}: ${each}`,
      }),
    );
    const read = () => {
      const given = categories.flatMap((each, place) =>
        inputs[place].value ? [[each, inputs[place].valueAsNumber]] : [],
      );
      return given.length ? [[name, Object.fromEntries(given)]] : [];
    };
    return { inputs, read };
  };
  const [shares, quotas] = [column("targets", "Share", "any"), column("quotas", "Quota", 1)];
  const rows = categories.map((each, place) => tableRow(each, shares.inputs[place], quotas.inputs[place]));
  return { element: table([name, "Share", "Quota"], rows), targets: shares.read, quotas: quotas.read };
}
