// Entering a new study's options: pasted one to a line, or from a file that the service reads.

import { field, fill, h } from "../../shared/dom.js";
import { clipped, counted } from "../../shared/format.js";
import { actions, button, checkbox, fileButton, hint } from "../controls.js";
import { candidatesIn, LINES_HINT, OPTION_COLUMNS, PROMPT_COLUMNS, readPrompts } from "../options.js";
import { fileReader, readingNotes } from "../reading.js";

const LARGE = 2 ** 24; // bytes
const LONG_LIST = 50; // options. Fewer are better asked about one by one.

const FORMATS = {
  options: "Plain text, or a table (CSV, Excel, JSON or Parquet) with columns such as text, image and cost.",
  models:
    "A table (CSV, Excel, JSON or Parquet) with a row for each response, and the columns prompt, model and response. Or responses to be ranked for each prompt, with the columns id, context and text.",
};

async function readText(file) {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8, or paste its lines.`);
  }
}

function summary({ name, candidates, contexts, reading }) {
  const things = [
    counted(candidates.length, "option"),
    contexts.length && counted(contexts.length, "prompt"),
  ];
  const first = candidates
    .slice(0, 3)
    .map(({ id, text }) => h("li", { dir: "auto" }, clipped(text || id, 100)));
  return [
    h("h3", null, `${things.filter(Boolean).join(" and ")} from ${name}`),
    h("ul", { class: "hint" }, first),
    readingNotes(reading),
  ];
}

/**
 * `contents()` gives the `candidates` and `contexts`, and the element sends an `input` event when they change.
 * `fit(wantsModels)` asks for a file of responses instead. `file` is what the service read of an earlier one.
 */
export function optionsInput(api, { text, isForLater, embed } = {}, file = null) {
  let fromFile = file;
  let wantsModels = false;
  let hasChosen = false; // a file that can be read again, which none can after a reload
  const placeholder = "Plant street trees\nHeat the pool\nLight the footpaths";
  const area = h("textarea", { rows: 7, dir: "auto", placeholder }, text);
  const pasted = field("Options", area, LINES_HINT);
  const loaded = h("div", { class: "loaded" });
  const formats = hint();
  const later = checkbox("Start without options, to import past votes or collect ideas", {
    checked: isForLater,
  });
  const meaning = checkbox(
    "Let options that say similar things share their answers. It takes fewer people, but scores are then a language model’s predictions",
    { checked: embed },
  );
  const { outcome, act } = actions();
  const contents = () => ({
    candidates: fromFile?.candidates ?? (wantsModels ? [] : candidatesIn(area.value)),
    contexts: fromFile?.contexts ?? [],
  });

  function fit(isForModels) {
    wantsModels = isForModels;
    pasted.hidden = Boolean(fromFile) || wantsModels;
    later.element.hidden = Boolean(fromFile || (!wantsModels && area.value.trim())) && !later.box.checked;
    const { candidates, contexts } = contents();
    const isPlain = ({ text, features, context }) => text && !features && !context;
    meaning.element.hidden =
      contexts.length > 0 || candidates.length < LONG_LIST || !candidates.every(isPlain);
    fill(formats, FORMATS[wantsModels ? "models" : "options"]);
  }

  function show() {
    loaded.hidden = !fromFile;
    if (!fromFile) return;
    const remove = button("Remove", () => use(null));
    if (fromFile.upload) {
      const about =
        "It is large, so it is read when you create the study, and has no preview or plan before that.";
      return fill(loaded, h("h3", null, fromFile.name), hint(about), remove);
    }
    const namesPrompts = Boolean(fromFile.candidates[0]?.context);
    const usePrompts = async (chosen) => use({ ...fromFile, contexts: await readPrompts(api, chosen) });
    const columns = [...Object.keys(fromFile.reading.columns), ...fromFile.reading.unused_columns];
    const offer = () =>
      reader.offer(wantsModels || fromFile.contexts.length ? PROMPT_COLUMNS : OPTION_COLUMNS, columns);
    const buttons = [
      remove,
      namesPrompts && fileButton("Choose the file of prompts", act, usePrompts),
      hasChosen && columns.length > 0 && button("Choose columns", offer),
    ];
    fill(loaded, summary(fromFile), h("div", { class: "cluster" }, buttons));
  }

  function use(found) {
    fromFile = found;
    reader.element.hidden = true;
    show();
    element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const reader = fileReader(act, async (body, query) => {
    const found = await api.call("POST", "candidates/read", { body, query });
    hasChosen = true;
    use({ ...found, name: body.name });
  });
  const chooser = fileButton("Choose a file", act, async (chosen) => {
    if (wantsModels && chosen.size > LARGE)
      return use({ name: chosen.name, upload: chosen, candidates: [], contexts: [] });
    const words = /\.txt$/i.test(chosen.name) && !wantsModels ? await readText(chosen) : null;
    // Spreadsheets save tables as .txt too, with tabs.
    if (words === null || /^.*\S\t+\S/.test(words)) return reader.read(chosen);
    area.value = words;
    use(null);
  });
  const element = h(
    "div",
    { class: "stack tight" },
    pasted,
    loaded,
    h("div", { class: "cluster" }, chooser, formats),
    outcome,
    reader.element,
    later.element,
    meaning.element,
  );

  show();
  return {
    element,
    fit,
    read: () => ({ text: area.value, isForLater: later.box.checked, embed: meaning.box.checked }),
    file: () => fromFile,
    embeds: () => meaning.box.checked && !meaning.element.hidden,
    contents,
  };
}
