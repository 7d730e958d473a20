// Adding to a running study: options that are typed, or options, prompts and models from a file.

import { field, fill, h } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { actionForm, actions, card, fileButton, hint, submitButton } from "../controls.js";
import { candidatesIn, LINES_HINT, readPrompts } from "../options.js";
import { fileReader, readingNotes } from "../reading.js";
import { describedInput } from "./described.js";

export function addingCard(live) {
  const { study, progress } = live;
  if (progress.contexts && study.kind === "features") {
    const about =
      "Add new prompts first, as a table of ids and texts. Responses have the columns id, context and text.";
    return card("Add prompts or responses", about, promptsFromFile(live), fromFile(live));
  }
  if (progress.contexts) {
    const about =
      "A table with the columns prompt, model and response. It can bring new prompts, new models or both.";
    return card("Add prompts or models", about, fromFile(live));
  }
  const canType = study.kind === "list" || study.embedding;
  const typed = study.attributes ? describedForm(live) : canType && linesForm(live);
  const about = !study.attributes && "They are on new ballots at once.";
  return card("Add options", about, typed, fromFile(live));
}

async function add(live, candidates) {
  await live.api.call("POST", "/candidates", { body: { candidates }, seconds: 600 });
  await live.recount();
  return `Added ${counted(candidates.length, "option")}.`;
}

function linesForm(live) {
  const area = h("textarea", { rows: 4, required: true, dir: "auto" });
  const send = async () => {
    const earlier = await live.api.all("/candidates", "candidates");
    const outcome = await add(live, candidatesIn(area.value, earlier));
    area.value = "";
    return outcome;
  };
  return actionForm(send, field("New options", area, LINES_HINT), submitButton("Add"));
}

/** For an option that is described by the study's attributes. */
function describedForm(live) {
  const name = h("input", { required: true, dir: "auto" });
  const { fields, read } = describedInput(live.study.attributes);
  const send = async () => {
    const outcome = await add(live, [{ id: name.value.trim(), ...read() }]);
    name.value = "";
    return outcome;
  };
  return actionForm(send, field("Name of the option", name), fields, submitButton("Add"));
}

function promptsFromFile(live) {
  const { outcome, act } = actions();
  const chooser = fileButton("Add prompts", act, async (file) => {
    const contexts = await readPrompts(live.root, file);
    await live.api.call("POST", "/candidates", { body: { contexts } });
    await live.recount();
    return `Added ${counted(contexts.length, "prompt")}.`;
  });
  return [h("div", null, chooser), outcome];
}

function fromFile(live) {
  const { outcome, act } = actions();
  const notes = h("div", { class: "stack tight" });
  const reader = fileReader(act, async (body, query) => {
    fill(notes);
    const sent = live.api.call("POST", "/candidates/file", { body, query, seconds: 3600 });
    const { candidates, contexts, skipped, reading } = await sent.finally(() => live.recount());
    fill(notes, readingNotes(reading));
    const added = [counted(candidates, "option"), contexts && counted(contexts, "prompt")].filter(Boolean);
    return `Added ${added.join(" and ")}.${skipped ? ` ${counted(skipped, "was", "were")} there already.` : ""}`;
  });
  const chooser = fileButton("Add from a file", act, reader.read);
  return [
    h("div", { class: "cluster" }, chooser, hint("CSV, Excel, JSON or Parquet.")),
    outcome,
    reader.element,
    notes,
  ];
}
