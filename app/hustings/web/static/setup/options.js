// Entering options: pasted one to a line, or from a file that the service reads.

import { field, fill, h } from "../shared/dom.js";
import { clipped, counted } from "../shared/format.js";
import { actions, button, fileButton, lines } from "./controls.js";
import { fileReader, readingNotes } from "./reading.js";

const IMAGE = /^https?:\/\/\S+\.(avif|gif|jpe?g|png|svg|webp)(\?\S*)?$/i;
const ID_LENGTH = 200;
const CHOICES = ["text", "description", "id_column", "image", "cost", "exclusive", "ignore", "where"];

/** A line is its own id where it can be, which keeps exports readable. */
function candidate(line, place) {
  const flat = line.replace(/[\0-\x1f]/g, " ");
  const id = flat.length <= ID_LENGTH && /[^. ]/.test(flat) ? flat : `${clipped(flat, 60)} (${place + 1})`;
  return IMAGE.test(line) ? { id, image_url: line } : { id, text: line };
}

async function readText(file) {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8, or paste its lines.`);
  }
}

/** `candidates()` and `contexts()` give what has been entered. The element sends an `input` event when that changes. */
export function optionsInput(api) {
  let fromFile = null;
  const area = h("textarea", {
    rows: 8,
    required: true,
    placeholder: "Plant street trees\nHeat the pool\nLight the footpaths",
  });
  const pasted = field("Options", area, "One to a line. A link to an image shows the image.");
  const loaded = h("div", { class: "loaded", hidden: true });
  const { outcome, act } = actions();

  function use(found, name) {
    fromFile = found;
    const candidates = found?.candidates;
    reader.element.hidden = true;
    pasted.hidden = area.disabled = Boolean(candidates);
    loaded.hidden = !candidates;
    if (candidates) {
      const first = candidates
        .slice(0, 3)
        .map(({ id, text }) => h("li", { dir: "auto" }, clipped(text || id, 100)));
      const title = `${counted(candidates.length, "option")} from ${name}`;
      const columns = [...Object.keys(found.reading.columns), ...found.reading.unused_columns];
      fill(
        loaded,
        h("h3", null, title),
        h("ul", { class: "hint" }, first),
        readingNotes(found.reading),
        h(
          "div",
          { class: "cluster" },
          button("Remove", () => use(null)),
          columns.length > 0 && button("Choose columns", () => reader.offer(CHOICES, columns)),
        ),
      );
    }
    element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const reader = fileReader(act, async (body, query) => {
    use(await api.call("POST", "candidates/read", { body, query }), body.name);
  });
  const chooser = fileButton("Choose a file", act, async (file) => {
    const text = /\.txt$/i.test(file.name) ? await readText(file) : null;
    // Spreadsheets save tables as .txt too, with tabs.
    if (text === null || /^.*\S\t+\S/.test(text)) return reader.read(file);
    area.value = text;
    use(null);
  });
  const formats = h(
    "span",
    { class: "hint" },
    "Plain text, or a table (CSV, Excel, JSON or Parquet) with columns such as text, image and cost.",
  );
  const element = h(
    "div",
    { class: "stack tight" },
    pasted,
    loaded,
    h("div", { class: "cluster" }, chooser, formats),
    outcome,
    reader.element,
  );
  return {
    element,
    candidates: () => fromFile?.candidates ?? lines(area.value).map(candidate),
    contexts: () => fromFile?.contexts ?? [],
  };
}
