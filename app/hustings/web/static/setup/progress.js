// How far a study has come, what it is to decide, and how many people that needs.

import { Api } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { counted, people, uncounted } from "../shared/format.js";
import { actions, card, statusTag } from "./controls.js";
import { goalFields, goalIn } from "./goal.js";
import { planner } from "./plan.js";
import { isOnBallots } from "./wording.js";

/** The study's `candidate_count` also has those that are retired, and names that only an import brought. */
async function countAsked(api, first) {
  const candidates = first.next === null ? first.candidates : await api.all("/candidates", "candidates");
  return candidates.filter(isOnBallots).length;
}

/** `first` is the first `candidatePage`, and `refresh` draws the page again. */
export function progressCard(api, study, first, refresh) {
  const { outcome, act } = actions();
  const facts = h("p", { class: "hint" }, counted(study.answers, "answer"));
  const plan = planner(new Api(api.key));
  const needed = h("div", { class: "needed", hidden: true }, h("h3", null, "People needed"), plan.element);
  let asked = 0;

  function replan() {
    needed.hidden = study.kind !== "list" || asked < 2;
    if (!needed.hidden && form.checkValidity())
      plan.update({ ...study, ...goalIn(new FormData(form)) }, asked, study.context_count);
  }

  const oninput = () => {
    fill(outcome);
    replan();
  };
  const onsubmit = act(async () => {
    const changed = await api.call("PATCH", "", { body: goalIn(new FormData(form)) });
    if (changed.status !== study.status) await refresh();
    return "Saved.";
  });
  const form = h(
    "form",
    { class: "stack tight", oninput, onsubmit },
    goalFields(study),
    h("div", null, h("button", { class: "button" }, "Save goal")),
    outcome,
  );

  // A long list takes several requests, which the rest of the page does not wait for.
  countAsked(api, first).then(
    (count) => {
      asked = count;
      facts.append(` about ${counted(count, "option")}`);
      replan();
    },
    (error) => facts.append(`. The options could not be counted: ${error.message}`),
  );
  return card(
    ["Progress ", statusTag(study)],
    null,
    h("div", null, h("p", { class: "figure" }, `${people(study.annotators)} so far`), facts),
    study.uncounted_answers > 0 && h("p", { class: "warning" }, uncounted(study.uncounted_answers)),
    needed,
    form,
  );
}
