// Who is answering.

import { literalParameters } from "../shared/link.js";
import { recall, remember } from "../shared/storage.js";
import { keep, kept } from "./keeping.js";

/** What platforms leave in a link that they did not fill in: {{ID}}, ${id}, %ID%, [%ID%], <id>, *|ID|*. */
const PLACEHOLDER = /^\$?\{|^\$[a-z_]+$|%$|^\[.*\]$|^<.*>$|^\*\|.*\|\*$|^(#|@@|__).*\1$/i;
/** But this is a real id. */
const GUID = /^\{[\da-f-]{36}\}$/i;

/** The annotator's id, or undefined under a personal key, which names its own. */
export function identify(study, key) {
  if (key.startsWith("invited_")) return undefined;
  const named = ["PROLIFIC_PID", "annotator"]
    .flatMap((name) => literalParameters().getAll(name))
    .find((id) => id.trim() && (!PLACEHOLDER.test(id) || GUID.test(id)));
  return named ?? recall(`${study}:annotator`) ?? makeUp(study);
}

/** Made before the first request, so that neither a lost reply nor a second tab makes a second person. */
function makeUp(study) {
  const id = unguessable();
  if (!remember(`${study}:annotator`, id)) history.replaceState(null, "", `${location.hash}&annotator=${id}`);
  return id;
}

const unguessable = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36).padStart(7, "0")).join("");

/** What lets this browser alone see and change the annotator's answers. A personal link needs none. */
export function secretOf(study, annotator) {
  if (annotator === undefined) return undefined;
  const name = `${study}:secret:${annotator}`;
  const secret = kept(name) ?? unguessable();
  keep(name, secret);
  return secret;
}
