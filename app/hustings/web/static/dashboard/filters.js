// Narrowing every result to one prompt, or one group of annotators, and choosing who it speaks for.

import { field, fill, h, select } from "../shared/dom.js";
import { clipped } from "../shared/format.js";
import { audienceSwitches } from "./audience.js";
import { budgetField } from "./budget.js";

export function filters(view) {
  const fields = Object.entries(view.study.annotator_fields);
  const onchange = () => view.change({ where: lists.map(({ value }) => value).filter(Boolean) });
  const lists = fields.map(([name, categories]) =>
    select({ onchange }, [["", "Everyone"], ...categories.map((each) => [`${name}:${each}`, each])]),
  );
  const controls = [
    view.context !== undefined && prompts(view),
    ...fields.map(([name], place) => field(name, lists[place])),
    budgetField(view),
    audienceSwitches(view),
  ];
  return h("div", { class: "filters", role: "group", "aria-label": "Show results for" }, controls);
}

function prompts(view) {
  const texts = new Map([[view.context, view.context], ...view.contexts.map(({ id, text }) => [id, text])]);
  const problem = h("span", { role: "alert" });
  const onchange = async ({ target: { value: context } }) => {
    try {
      const candidates = await view.loadCandidates(context);
      if (chooser.value === context) view.change({ context, candidates });
      fill(problem);
    } catch (error) {
      chooser.value = view.context;
      fill(problem, error.message);
    }
  };
  const chooser = select(
    { class: "prompts", onchange },
    [...texts].map(([id, text]) => [id, clipped(text || id, 140)]),
    view.context,
  );
  return field("Prompt", chooser, problem);
}
