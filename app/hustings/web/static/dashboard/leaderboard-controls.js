// Choosing whose votes a leaderboard scores, by which model, net of what, and in which units.

import { h } from "../shared/dom.js";
import { menu, segmented } from "./controls.js";
import { following } from "./redrawing.js";

const MODELS = {
  bradley_terry: "Wins (Bradley–Terry)",
  thurstone: "Wins (Thurstone)",
  paired_linear: "Numeric differences",
  cardinal: "Ratings",
};
const SCORES = [
  ["strength", "Strength"],
  ["elo", "Elo points"],
];
const CONTROLS = { length: "Length", position: "Side shown on" };

/** `offer(leaderboard)` takes from each new leaderboard what there is to choose from. */
export function leaderboardControls(view) {
  let offered = { models: [], controls: [], model: null };
  const element = following(
    view,
    { class: "controls" },
    () => [offered, view.judges, view.chosen.control],
    () => {
      const { models, controls, model } = offered;
      const { source, control } = view.chosen;
      const judges = view.judges.map((name) => [name, `${name} (automatic)`]);
      const names = [...new Set([...controls, ...control])];
      const usual = view.chosen.model ? "" : model;
      return [
        (judges.length > 0 || source) && menu(view, "source", "Votes of", [["", "People"], ...judges]),
        (models.length > 1 || view.chosen.model) &&
          menu(
            view,
            "model",
            "Model",
            models.map((name) => [name, MODELS[name]]),
            usual,
          ),
        model === "bradley_terry" && segmented(view, "scores", "Scores in", SCORES),
        names.length > 0 && controlBoxes(view, names),
      ];
    },
  );
  function offer({ available_models: models, available_controls: controls, model }) {
    offered = { models, controls, model };
    view.change({});
  }
  return { element, offer };
}

function controlBoxes(view, names) {
  const onchange = ({ currentTarget }) =>
    view.choose({ control: [...currentTarget.querySelectorAll(":checked")].map(({ value }) => value) });
  const box = (value) =>
    h(
      "label",
      { class: "check" },
      h("input", { type: "checkbox", name: "control", value, checked: view.chosen.control.includes(value) }),
      h("bdi", null, Object.hasOwn(CONTROLS, value) ? CONTROLS[value] : value),
    );
  return h(
    "fieldset",
    { onchange },
    h("legend", { class: "field-name" }, "Take out the effect of"),
    names.map(box),
  );
}
