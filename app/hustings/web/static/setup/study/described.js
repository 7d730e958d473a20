// Fields that describe an option by the study's attributes.

import { field, h, select } from "../../shared/dom.js";

/** `read()` gives its `levels`, or where the attributes have ranges, its `features`. */
export function describedInput(attributes) {
  const inputs = attributes.map(({ levels }) =>
    levels
      ? select(
          null,
          levels.map((each) => [each, String(each)]),
        )
      : h("input", { type: "number", step: "any", required: true }),
  );
  const chosen = ({ name, levels }, place) => [name, levels[inputs[place].selectedIndex]];
  return {
    fields: attributes.map(({ name, unit }, place) =>
      field(unit ? `${name} (${unit})` : name, inputs[place]),
    ),
    read: () =>
      attributes[0].levels
        ? { levels: Object.fromEntries(attributes.map(chosen)) }
        : { features: inputs.map((each) => each.valueAsNumber) },
  };
}
