// What options are made of: attributes with named levels, or with ranges of numbers.

import { field, h, select } from "../../shared/dom.js";
import { lines } from "../controls.js";
import { filledIn, rowsInput } from "./rows.js";

const FORMS = [
  ["levels", "A few levels each, such as brands or prices"],
  ["ranges", "Any number in a range"],
];
const NUMBER = { type: "number", step: "any" };

const numberOf = (text) => (text === "" ? undefined : Number(text));
/** One that reads the same as a number, so that "007" and "1,200" stay as they were typed. */
const isNumber = (text) => String(Number(text)) === text && Number.isFinite(Number(text));

function withLevels({ name, levels, unit }) {
  const typed = lines(levels);
  return { name: name.trim(), levels: typed.every(isNumber) ? typed.map(Number) : typed, unit: unit.trim() };
}

const withRange = ({ name, min, max, step, unit }) => ({
  name: name.trim(),
  min: numberOf(min),
  max: numberOf(max),
  step: numberOf(step),
  unit: unit.trim(),
});

/** `settings()` gives the study's `attributes`, and any `baseline`. */
export function attributesInput({ form = "levels", levels = [{}, {}], ranges = [{}, {}] } = {}) {
  const name = (input, placeholder) => field("Attribute", input("name", "input", { placeholder }));
  const unit = (input) => field("Unit", input("unit", "input", { placeholder: "None" }));
  const rows = {
    levels: rowsInput("attribute", levels, (input) => [
      name(input, "Brand"),
      field("Levels", input("levels", "textarea", { rows: 3, placeholder: "One to a line" })),
      unit(input),
    ]),
    ranges: rowsInput("attribute", ranges, (input) => [
      name(input, "Rent"),
      field("From", input("min", "input", NUMBER)),
      field("To", input("max", "input", NUMBER)),
      field("In steps of", input("step", "input", { ...NUMBER, placeholder: "Any" })),
      field("Today", input("today", "input", { ...NUMBER, placeholder: "The middle" })),
      unit(input),
    ]),
  };
  const chooser = select({ oninput: fit }, FORMS, form);

  function fit() {
    for (const [each, { element }] of Object.entries(rows)) element.hidden = each !== chooser.value;
  }

  function settings() {
    const entries = filledIn(rows[chooser.value].read());
    if (chooser.value === "levels") return { attributes: entries.map(withLevels) };
    const attributes = entries.map(withRange);
    const baseline = attributes.map(
      ({ min, max }, place) => numberOf(entries[place].today) ?? (min + max) / 2,
    );
    return { attributes, baseline: entries.some(({ today }) => today) ? baseline : undefined };
  }

  fit();
  const about =
    "People choose between options that are made up from these. Your real ones can be listed later.";
  return {
    element: h(
      "div",
      { class: "stack" },
      field("Attributes have", chooser, about),
      rows.levels.element,
      rows.ranges.element,
    ),
    read: () => ({ form: chooser.value, levels: rows.levels.read(), ranges: rows.ranges.read() }),
    settings,
  };
}
