// Taking a study's answers away, and bringing past ones in.

import { COUNTS } from "../../shared/camps.js";
import { field, h, select } from "../../shared/dom.js";
import { download } from "../../shared/saving.js";
import { actions, button, card, checkbox, hint } from "../controls.js";
import { importsCard } from "./imports.js";

const SEPARATORS = [
  ["comma", "Commas"],
  ["semicolon", "Semicolons, with decimal commas"],
];

export async function filesTab(live) {
  const imports = await importsCard(live);
  return imports ? [[exportCard(live)], [imports]] : [[exportCard(live)]];
}

function exportCard({ api, study }) {
  const { outcome, act } = actions();
  const part = (title, about, fields, label, ending, query, path = "/export") => {
    const get = () => api.call("GET", path, { query: query(), read: "blob", seconds: 3600 });
    const save = act(async () => download(await get(), `${study.name}.${ending}`));
    return h(
      "div",
      { class: "stack tight ruled" },
      h("h3", null, title),
      hint(about),
      fields,
      h("div", null, button(label, save)),
    );
  };
  const separator = select(null, SEPARATORS);
  const perPair = checkbox("One line for each pair, with its votes for and against");
  const asTurns = checkbox("Texts as turns of a conversation");
  const count = select(null, COUNTS);
  const tag = h("input", { placeholder: "All prompts" });
  return card(
    "Export",
    "Tables, charts and the report are on the dashboard.",
    part(
      "Every answer",
      "A row for each, for a spreadsheet.",
      field("Columns are parted by", separator),
      "Answers as CSV",
      "csv",
      () => ({ format: "csv", separator: separator.value }),
    ),
    part(
      "A copy of everything",
      "It can be restored here or on another server, from the list of studies.",
      null,
      "Whole study",
      "jsonl",
      () => ({ format: "jsonl" }),
    ),
    !study.attributes &&
      study.ask !== "rating" &&
      part(
        "Training pairs",
        "The chosen and the rejected text of each comparison.",
        [perPair.element, asTurns.element, study.context_count > 0 && field("Only this tag", tag)],
        "Chosen and rejected",
        "preferences.jsonl",
        () => ({
          format: "preferences",
          per: perPair.box.checked ? "pair" : "answer",
          conversational: asTurns.box.checked,
          tag: tag.value.trim() || undefined,
        }),
      ),
    (study.kind !== "features" || study.context_count < 2) &&
      part(
        "Who is in which camp",
        "A row for each person, once the dashboard shows camps. Its camp 1 is segment 0 here.",
        field("Divide into", count),
        "Camps as CSV",
        "camps.csv",
        () => ({ format: "csv", separator: separator.value, count: count.value || undefined }),
        "/segments/members",
      ),
    outcome,
  );
}
