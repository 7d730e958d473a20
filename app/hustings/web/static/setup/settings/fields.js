// Fields for several settings, of which only those that apply are shown.

import { h } from "../../shared/dom.js";
import { settingInput } from "./inputs.js";
import { applies } from "./schema.js";

/**
 * For these `settings` of the `schema`, filled in from `values`. `edited(name)` hears what the user changes.
 *
 *   section         by its name, the element with a section's fields
 *   fit(study)      shows those that apply, where `study` has what no field gives, such as the kind
 *   read()          the values of those
 *   write(values)   fills some in
 */
export function settingFields(schema, settings, values, edited) {
  const inputs = settings.map((setting) => {
    const input = settingInput(setting);
    input.element.classList.toggle("whole-row", isWide(setting));
    input.element.addEventListener("input", () => edited?.(setting.name));
    return { setting, ...input };
  });
  const read = () =>
    Object.fromEntries(
      inputs.filter(({ element }) => !element.hidden).map((each) => [each.setting.name, each.read()]),
    );

  function write(given) {
    for (const each of inputs) if (each.setting.name in given) each.write(given[each.setting.name]);
  }

  // In order, since whether one applies may depend on those before it.
  function fit(study) {
    const soFar = { ...schema.defaults, ...study };
    for (const { setting, element, read: value } of inputs) {
      element.hidden = !applies(schema, setting, soFar);
      for (const control of element.querySelectorAll("input, select, textarea"))
        control.disabled = element.hidden;
      if (!element.hidden) soFar[setting.name] = value();
    }
  }

  const section = {};
  for (const { setting, element } of inputs) {
    section[setting.section] ??= h("div", { class: "pairs" });
    section[setting.section].append(element);
  }

  write(values);
  return { section, fit, read, write };
}

const isWide = ({ name, rows, rules }) =>
  Boolean(rows) || rules.type === "boolean" || /^(name|question|response_model)$|_url$/.test(name);
