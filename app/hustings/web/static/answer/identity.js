// Who is answering.

import { parameters } from "../shared/link.js";
import { recall, remember } from "../shared/storage.js";

/** The annotator's id, or undefined under a personal key, which names its own. */
export function identify(study, key) {
  if (key.startsWith("invited_")) return undefined;
  // A platform's preview leaves its placeholder, {{%PROLIFIC_PID%}}, unfilled.
  const named = ["PROLIFIC_PID", "annotator"]
    .flatMap((name) => parameters().getAll(name))
    .find((id) => id && !id.startsWith("{{"));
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
  const secret = recall(name) ?? history.state?.[name] ?? unguessable();
  // The tab's history outlasts a reload too, and unlike its address is not passed on with the link.
  if (!remember(name, secret)) history.replaceState({ [name]: secret }, "");
  return secret;
}
