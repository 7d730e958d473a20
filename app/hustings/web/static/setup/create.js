// The form for a new study.

import { field, fill, h, select } from "../shared/dom.js";
import { askingInput } from "./asking.js";
import { actions, button, card, folded, lines, studyLink } from "./controls.js";
import { goalFields, goalIn } from "./goal.js";
import { optionsInput } from "./options.js";
import { planner } from "./plan.js";
import { preview } from "./preview.js";
import { proposalsField } from "./proposals.js";
import { welcomeFields, welcomeIn } from "./welcome.js";

const ACCESS = [
  ["open", "Anyone with the link"],
  ["invited", "Only people with a personal link"],
];

const number = (name, attributes) => h("input", { name, type: "number", min: 1, ...attributes });
const check = (name, label) => h("label", { class: "check" }, h("input", { name, type: "checkbox" }), label);

export async function createPage(api) {
  const asking = await askingInput(api);
  const options = optionsInput(api);
  const plan = planner(api);
  const { outcome, act } = actions();
  let suggested = asking.type().question;
  const followType = () => {
    const { question, committee, margin } = form.elements;
    const type = asking.type();
    if (suggested !== type.question && question.value === suggested) question.value = type.question;
    suggested = type.question;
    committee.closest(".field").hidden = committee.disabled = !type.audited;
    fill(margin.closest(".field").querySelector(".hint"), `In points of support. ${type.support}`);
  };
  const oninput = () => {
    followType();
    const { questions, winners, focus } = form.elements;
    const sampling = focus.checked ? "focus" : "uniform";
    if (questions.validity.valid && winners.validity.valid && !asking.element.querySelector(":invalid"))
      plan.update(
        { ...effort(new FormData(form)), ...asking.settings(), kind: "list", sampling },
        options.candidates().length,
      );
  };
  const entered = () => ({
    ...newStudy(new FormData(form), options.candidates()),
    contexts: options.contexts(),
    ...asking.settings(),
  });
  const onsubmit = act(async () => {
    location.hash = studyLink(await api.call("POST", "studies", { body: entered() }));
  });
  const tryOut = act(() => {
    if (asking.element.querySelector(":invalid")?.reportValidity() === false) return;
    const study = { ...asking.defaults, ...entered() };
    const [context] = study.contexts;
    const shown = study.candidates.map((each) => ({ ...each, text: context?.responses[each.id] ?? each.text }));
    const question = { type: study.ask, context, ...asking.type().example(shown, study) };
    return preview({ ...study, consent: study.consent && { text: study.consent }, questions: [question], progress: {} });
  });
  const form = h(
    "form",
    { class: "columns", oninput, onsubmit },
    h(
      "div",
      { class: "card stack" },
      field(
        "Name",
        h("input", {
          name: "title",
          required: true,
          maxlength: 500,
          placeholder: "Park budget",
          autocomplete: "off",
        }),
      ),
      asking.element,
      field(
        "Question",
        h("input", { name: "question", required: true, value: suggested }),
        "Shown above the options.",
      ),
      options.element,
      proposalsField({}),
      folded("Introduction and consent", h("div", { class: "stack" }, welcomeFields({}))),
      moreSettings(),
    ),
    card(
      "People needed",
      null,
      plan.element,
      field("Questions per person", number("questions", { max: 100, value: 5, required: true })),
      goalFields({ top: 1, margin: 0.1 }),
      button("Preview a question", tryOut),
      h("button", { class: "button primary" }, "Create study"),
      outcome,
    ),
  );
  form.addEventListener(
    "invalid",
    (event) => event.target.closest("details")?.toggleAttribute("open", true),
    true,
  );
  oninput();
  return [h("div", { class: "title" }, h("h1", null, "New study")), form];
}

function moreSettings() {
  const groups = h("textarea", { name: "groups", rows: 2, placeholder: "District: North, South" });
  return h(
    "details",
    null,
    h("summary", null, "More settings"),
    h(
      "div",
      { class: "stack" },
      h(
        "div",
        { class: "pairs" },
        field("Who may answer", select({ name: "access" }, ACCESS)),
        field("Most people", number("quota", { placeholder: "No limit" })),
        field(
          "Committee size",
          number("committee", { max: 20, placeholder: "None" }),
          "Adds a question that checks the best set of this size.",
        ),
      ),
      field("Groups to compare", groups, "One to a line. People are asked which they belong to. Shares and quotas are set on the study's page."),
      field(
        "Completion link",
        h("input", { name: "completion", type: "url" }),
        "Where a crowd platform wants finishers sent. {annotator} in it becomes their id.",
      ),
      check("focus", "Ask mostly about options that can still win"),
      check("closes", "Close the study once it is decided"),
    ),
  );
}

const effort = (entries) => ({
  questions_per_ballot: Number(entries.get("questions")),
  ...goalIn(entries),
});

function newStudy(entries, candidates) {
  if (candidates.length < 2) throw new Error("A study needs at least two options.");
  return {
    ...effort(entries),
    ...welcomeIn(entries),
    proposals: entries.has("proposals"),
    name: entries.get("title"),
    question: entries.get("question"),
    kind: candidates[0].features ? "features" : "list",
    candidates,
    access: entries.get("access"),
    max_annotators: Number(entries.get("quota")) || null,
    committee_size: Number(entries.get("committee")) || null,
    completion_url: entries.get("completion") || null,
    annotator_fields: groupsIn(entries.get("groups")),
    sampling: entries.has("focus") ? "focus" : "uniform",
    close_when_decided: entries.has("closes"),
  };
}

function groupsIn(text) {
  const fields = new Map();
  for (const line of lines(text)) {
    const [, name, categories] = line.match(/^([^:]+?)\s*:(.+)$/) ?? [];
    if (!name) throw new Error(`Write the groups “${line}” like this: District: North, South`);
    fields.set(name, [...(fields.get(name) ?? []), ...lines(categories.replaceAll(",", "\n"))]);
  }
  return Object.fromEntries(fields);
}
