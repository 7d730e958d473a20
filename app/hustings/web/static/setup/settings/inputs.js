// The field for one setting. Each is `{ element, read, write }`, with values as the API has them.

import { LANGUAGES } from "../../answer/words.js";
import { field, fill, h, select } from "../../shared/dom.js";
import { languageName } from "../../shared/format.js";
import { checkbox, lines } from "../controls.js";

let lists = 0;

export const numberIn = (input) => (input.value === "" ? null : input.valueAsNumber);

/** For a language tag. It suggests those in which the ballot page has its own words. */
export function languageInput(attributes) {
  const list = `languages-${++lists}`;
  const pattern = "[A-Za-z]{2,3}(-[A-Za-z0-9]+)*";
  const input = h("input", { list, pattern, autocomplete: "off", ...attributes });
  const choices = LANGUAGES.map((tag) => h("option", { value: tag }, languageName(tag, "en")));
  return { input, choices: h("datalist", { id: list }, choices) };
}

export function settingInput(setting) {
  const { name, rules, choices } = setting;
  if (choices) return menu(setting);
  if (name === "response_model") return responseModel(setting);
  if (rules.type === "boolean") {
    const { box, element } = checkbox(setting.label);
    return { element, read: () => box.checked, write: (checked) => Object.assign(box, { checked }) };
  }
  if (rules.type === "array") {
    const area = h("textarea", { rows: rules.default.length, required: true, dir: "auto" });
    return typed(
      setting,
      area,
      () => lines(area.value),
      (entries) => entries.join("\n"),
    );
  }
  return rules.type === "string" ? text(setting) : number(setting);
}

function typed({ label, hint }, control, read, written = (value) => value ?? "") {
  const write = (value) => {
    control.value = written(value);
  };
  return { element: field(label, control, hint), read, write };
}

function number(setting) {
  const { type, minimum, exclusiveMinimum, maximum, exclusiveMaximum } = setting.rules;
  const input = h("input", {
    type: "number",
    min: minimum ?? exclusiveMinimum,
    max: maximum ?? exclusiveMaximum,
    step: type === "integer" ? 1 : "any",
    required: !setting.isNullable,
    placeholder: setting.none,
  });
  return typed(setting, input, () => numberIn(input));
}

function text(setting) {
  const { name, rows, required, placeholder, isNullable } = setting;
  const language = name === "language" && languageInput();
  const type = name.endsWith("_url") ? "url" : "text";
  const attributes = { required, placeholder, dir: "auto", autocomplete: "off" };
  const control =
    language.input ?? (rows ? h("textarea", { rows, ...attributes }) : h("input", { type, ...attributes }));
  const input = typed(setting, control, () => control.value.trim() || (isNullable ? null : ""));
  if (language) input.element.append(language.choices);
  return input;
}

/** A value that is not among the choices is offered too, so that saving the form keeps it. */
function menu({ label, hint, choices, other }) {
  const control = select(null, []);
  let offered;
  function write(value) {
    offered = choices.some(([each]) => each === value) ? choices : [...choices, [value, other(value)]];
    fill(
      control,
      offered.map(([each, name]) => h("option", { value: each, selected: each === value }, name)),
    );
  }
  return { element: field(label, control, hint), read: () => offered[control.selectedIndex][0], write };
}

function responseModel({ label }) {
  const link = select(null, [
    ["", "Not declared"],
    ["logistic", "Logistic"],
    ["probit", "Probit"],
  ]);
  const scale = h("input", { type: "number", min: 0, step: "any" });
  return {
    element: h("div", { class: "pairs" }, field(label, link), field("Scale of that noise", scale)),
    read: () => (link.value ? { link: link.value, scale: numberIn(scale) } : null),
    write(value) {
      [link.value, scale.value] = [value?.link ?? "", value?.scale ?? ""];
    },
  };
}
