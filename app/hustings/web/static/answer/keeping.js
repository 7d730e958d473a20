// Values that must outlast a reload even where the browser refuses storage. The tab's history does, and
// unlike its address is not passed on with the link.

import { recall, remember } from "../shared/storage.js";

export const kept = (name) => recall(name) ?? history.state?.[name] ?? null;

export function keep(name, value) {
  if (!remember(name, value)) history.replaceState({ ...history.state, [name]: value }, "");
}
