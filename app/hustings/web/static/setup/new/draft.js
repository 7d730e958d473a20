// The form for a new study, kept for this tab so that a reload or Back loses nothing.

import { recall, remember } from "../../shared/storage.js";

const NAME = `draft:${location.pathname}`;
// A file's contents are apart, since they seldom change and may be more than the browser will keep.
const FILE = `${NAME}:file`;

let held; // the file, for as long as the page lives

export function loadDraft() {
  held ??= recall(FILE, "sessionStorage");
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return { key, ...recall(NAME, "sessionStorage"), file: held };
}

export function saveDraft({ file, ...rest }) {
  if (file !== held && (file?.upload || !remember(FILE, file, "sessionStorage")))
    remember(FILE, null, "sessionStorage");
  held = file;
  remember(NAME, { ...rest, fileName: file?.name }, "sessionStorage");
}

export function discardDraft() {
  held = null;
  for (const name of [NAME, FILE]) remember(name, null, "sessionStorage");
}
