// Options that are typed one to a line.

import { clipped } from "../shared/format.js";
import { lines } from "./controls.js";

const IMAGE = /^https?:\/\/\S+\.(avif|gif|jpe?g|png|svg|webp)(\?\S*)?$/i;
const ID_LENGTH = 200;

export const LINES_HINT = "One to a line. A link to an image shows the image.";

/** The columns that a file of options, or of prompts and responses, can be told to read. */
export const OPTION_COLUMNS = [
  "text",
  "description",
  "id_column",
  "image",
  "cost",
  "exclusive",
  "ignore",
  "where",
];
export const PROMPT_COLUMNS = ["prompt", "model", "response", "tags", "ignore", "where"];

/** What a line shows. */
export const wordsOf = (line) => (IMAGE.test(line) ? { image_url: line } : { text: line });

/**
 * A line is its own id where it can be, which keeps exports readable. Of the study's `earlier` options, those
 * that were retired or corrected still hold their ids, though the line is not on the ballot any more.
 */
export function candidatesIn(text, earlier = []) {
  const former = earlier.filter((each) => each.retired || (each.text ?? each.id) !== each.id);
  const taken = new Set(former.map(({ id }) => id));
  return lines(text).map((line, place) => {
    const flat = line.replace(/\p{Cc}/gu, " ");
    const fits = flat.length <= ID_LENGTH && /[^. ]/.test(flat) && !taken.has(flat);
    return { id: fits ? flat : `${clipped(flat, 60)} (${earlier.length + place + 1})`, ...wordsOf(line) };
  });
}

/** The prompts in a table of ids and texts, for responses that name theirs as their `context`. */
export async function readPrompts(api, body) {
  const { candidates } = await api.call("POST", "candidates/read", { body });
  return candidates.map(({ id, text }) => ({ id, text: text ?? id }));
}
