// Who the results stand for: the population's shares, and how many people each group may bring.

import { h, tableRow } from "../../shared/dom.js";
import { actionForm, card, dataTable, submitButton } from "../controls.js";

export function sampleCard(live) {
  const groups = Object.entries(live.study.annotator_fields).map((each) => groupInputs(live, ...each));
  if (!groups.length) return null;

  async function save() {
    await live.change({
      targets: Object.fromEntries(groups.flatMap(({ targets }) => targets())),
      quotas: Object.fromEntries(groups.flatMap(({ quotas }) => quotas())),
    });
    return "Saved.";
  }

  return card(
    "Shares and quotas",
    "Results are weighted to the shares, which may be percentages or head counts. A quota turns people away once their group is full, and makes them say which group they are in.",
    actionForm(
      save,
      groups.map(({ element }) => element),
      submitButton("Save shares and quotas"),
    ),
  );
}

/** `targets()` and `quotas()` each give the field's entry in that setting, or none if nothing is filled in. */
function groupInputs({ study }, name, categories) {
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
  return {
    element: dataTable(name, [name, "Share", "Quota"], rows),
    targets: shares.read,
    quotas: quotas.read,
  };
}
