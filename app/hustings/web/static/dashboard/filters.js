// Narrowing every result to one prompt, tag or group of annotators, and choosing who it speaks for.

import { field, select } from "../shared/dom.js";
import { clipped, counted } from "../shared/format.js";
import { budgetField, hasCosts } from "./budget.js";
import { including, menu } from "./controls.js";
import { following } from "./redrawing.js";

const SPEAKS_FOR = [
  ["population", "Everyone like them"],
  ["panel", "Only those who answered"],
];
const AMONG = [
  ["listed", "The listed options"],
  ["all", "All possible profiles"],
];
const WEIGHTS = [
  ["true", "Weighted"],
  ["false", "As answered"],
];

export function filters(view) {
  const isWeighted = () => Object.keys(view.study.targets).length > 0;
  const listsProfiles = () => view.study.kind === "profiles" && view.options.length > 0;
  return following(
    view,
    { class: "filters", role: "group", "aria-label": "Show results for" },
    () => [view.contexts.length, view.tags, view.study.speaks_for, isWeighted(), hasCosts(view), listsProfiles()],
    () => [
      view.contexts.length > 0 && prompts(view),
      (view.tags.length > 0 || view.chosen.tag) && tags(view),
      groups(view),
      (listsProfiles() || view.chosen.among) && menu(view, "among", "Choose among", AMONG),
      (hasCosts(view) || view.chosen.budget) && budgetField(view),
      menu(view, "speaks_for", "Speaks for", SPEAKS_FOR, view.study.speaks_for),
      isWeighted() && menu(view, "weighted", "Sample", WEIGHTS),
    ],
  );
}

function prompts(view) {
  const entries = view.contexts.map(({ id, text }) => [id, clipped(text || id, 140)]);
  return menu(view, "context", "Prompt", entries);
}

function tags(view) {
  const entries = view.tags.map(({ name, contexts }) => [name, `${name} (${counted(contexts, "prompt")})`]);
  return menu(view, "tag", "Tag", [["", "All prompts"], ...entries]);
}

function groups(view) {
  const onchange = () => view.choose({ where: lists.map(({ value }) => value).filter(Boolean) });
  const fields = Object.entries(view.study.annotator_fields);
  const lists = fields.map(([name, categories]) => {
    const chosen = view.chosen.where.find((each) => each.startsWith(`${name}:`));
    const entries = [["", "Everyone"], ...categories.map((each) => [`${name}:${each}`, each])];
    const label = chosen?.slice(name.length + 1);
    return select({ name: `where ${name}`, onchange }, including(entries, chosen, label), chosen);
  });
  return fields.map(([name], place) => field(name, lists[place]));
}
