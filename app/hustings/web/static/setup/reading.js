// How the service read a file, and the form that tells it to read it otherwise.

import { field, fill, h, select } from "../shared/dom.js";
import { button } from "./controls.js";

/** The parameters that are not a column's name: their labels, their kinds and any hint. */
const SETTINGS = {
  independent: ["Every row is from a different person", "checkbox"],
  automatic: ["The verdicts are an automatic judge’s", "checkbox"],
  skip_blank: ["Leave out the rows that lack something", "checkbox"],
  lines: ["Each line is one option", "checkbox"],
  coding: ["What the verdicts mean", "text", "Such as left=1,right=2,tie=0, or probability."],
  swapped_sides: ["Left in the second verdict is", "text", "same or shown"],
  weight_scale: ["Answers for a weight of 1", "text"],
  sheet: ["Sheet", "text"],
  where: ["Only the rows with", "text", "Such as criterion=clearer."],
};
const COLUMN_LABELS = {
  id_column: "Column of ids",
  ignore: "Column to ignore",
  fill_down: "Column with merged cells",
};

/** What the form calls a parameter, then its kind if it is not a column, and any hint. */
const describe = (name) =>
  SETTINGS[name] ?? [COLUMN_LABELS[name] ?? `Column for ${name.replaceAll("_", " ")}`];

/** The service names parameters as the command line has them. */
export const withLabels = (text) =>
  text
    .replace(/ In the API: .*$/, "")
    .replace(/`--([a-z-]+)[^`]*`/g, (_, flag) => `“${describe(flag.replaceAll("-", "_"))[0]}”`);

/** A reading's sentences, and its warnings. */
export const readingNotes = ({ notes, warnings }) => [
  notes.map((note) => h("p", { class: "hint", dir: "auto" }, withLabels(note))),
  warnings.map((warning) => h("p", { class: "warning", dir: "auto" }, withLabels(warning))),
];

/** A control, and a function that gives its value or `undefined`. */
function control(name, columns, value) {
  const [label, type, hint] = describe(name);
  if (type === "checkbox") {
    const box = h("input", { type, checked: Boolean(value) });
    return [h("label", { class: "check" }, box, label), () => box.checked || undefined];
  }
  const entries = [["", "Not chosen"], ...columns.map((column) => [column, column])];
  const input = type ? h("input", { type, value }) : select({}, entries, value);
  return [field(label, input, hint), () => input.value || undefined];
}

/**
 * `read(file)` calls `send(file, query)`. If the file is refused in a way that parameters can mend, `element`
 * asks for those and sends it again. `offer` shows it for other parameters. `act` is from `actions`.
 */
export function fileReader(act, send) {
  const element = h("div", { class: "stack tight", hidden: true });
  let latest;

  function offer(names, columns) {
    const { file, query } = latest;
    const controls = [...new Set([...Object.keys(query), ...names])].map((name) => [
      name,
      ...control(name, columns, query[name]),
    ]);
    const chosen = () => controls.map(([name, , value]) => [name, value()]).filter(([, value]) => value);
    const again = act(() => read(file, Object.fromEntries(chosen())));
    fill(
      element,
      controls.map(([, shown]) => shown),
      h("div", null, button("Read it again", again)),
    );
    element.hidden = !controls.length;
  }

  async function read(file, query = {}) {
    latest = { file, query };
    element.hidden = true;
    try {
      return await send(file, query);
    } catch (error) {
      offer(error.parameters ?? [], error.columns ?? []);
      error.message = withLabels(error.message);
      throw error;
    }
  }

  return { element, read, offer };
}
