// How the service read a file, and the form that tells it to read it otherwise.

import { field, fill, h, select } from "../shared/dom.js";
import { button, checkbox, folded } from "./controls.js";

/** The parameters that are not a column's name: their labels, their kinds and any hint. */
const SETTINGS = {
  independent: ["Every row is from a different person", "checkbox"],
  automatic: ["The verdicts are an automatic judge’s", "checkbox"],
  skip_blank: ["Leave out the rows that lack something", "checkbox"],
  keep_outliers: ["Numbers far off the scale are real", "checkbox"],
  lines: ["Each line is one option", "checkbox"],
  coding: ["What the verdicts mean", "text", "Such as left=1,right=2,tie=0, or probability."],
  swapped_sides: ["Left in the second verdict is", "text", "same or shown"],
  weight_scale: ["Answers for a weight of 1", "text"],
  sheet: ["Sheet", "text"],
  where: ["Only the rows with", "text", "Such as criterion=clearer."],
};
const COLUMN_LABELS = {
  candidate: "Column for option",
  id_column: "Column of ids",
  ignore: "Column to ignore",
  fill_down: "Column with merged cells",
  items: "Columns of the options shown",
  ranks: "Columns of first place, second place and so on",
};
/** Those that take several columns. */
const SEVERAL = ["items", "ranks"];

/** A refusal may end by naming the rarer layouts' parameters, which are then offered folded away. */
const RARER = / Other layouts take --[^.]*\./;
const rarerIn = (text) =>
  (text.match(RARER)?.[0].match(/(?<=--)[a-z-]+/g) ?? []).flatMap((flag) =>
    flag === "best" ? ["best", "worst"] : flag.replaceAll("-", "_"),
  );

/** What the form calls a parameter, then its kind if it is not a column, and any hint. */
const describe = (name) =>
  SETTINGS[name] ?? [COLUMN_LABELS[name] ?? `Column for ${name.replaceAll("_", " ")}`];

/** The service names parameters as the command line has them. */
export const withLabels = (text) =>
  text
    .replace(/ In the API: .*$/, "")
    .replace(RARER, "")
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
  if (SEVERAL.includes(name)) {
    const boxes = columns.map((column) => checkbox(column, { checked: value?.includes(column) }));
    const ticked = () => columns.filter((_, place) => boxes[place].box.checked);
    const shown = boxes.map(({ element }) => element);
    return [
      h("div", { role: "group", "aria-label": label }, h("b", null, label), shown),
      () => (ticked().length ? ticked() : undefined),
    ];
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

  function offer(names, columns, rarer = []) {
    const { file, query } = latest;
    const controls = [...new Set([...Object.keys(query), ...names, ...rarer])].map((name) => [
      name,
      ...control(name, columns, query[name]),
    ]);
    const chosen = () => controls.map(([name, , value]) => [name, value()]).filter(([, value]) => value);
    const again = act(() => read(file, Object.fromEntries(chosen())));
    const part = (isRare) =>
      controls.filter(([name]) => rarer.includes(name) === isRare).map(([, shown]) => shown);
    fill(
      element,
      part(false),
      rarer.length > 0 && folded("Other layouts", h("div", { class: "stack tight" }, part(true))),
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
      offer(error.parameters ?? [], error.columns ?? [], rarerIn(error.message));
      error.message = withLabels(error.message);
      throw error;
    }
  }

  return { element, read, offer };
}
