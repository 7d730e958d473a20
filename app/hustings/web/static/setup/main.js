// The set-up page. Its views are `#` (all studies), `#new` and `#study=ID`.

import { Api, persist } from "../shared/api.js";
import { announceRetry, h, showMessage, showPage } from "../shared/dom.js";
import { parameters } from "../shared/link.js";
import { createPage } from "./create.js";
import { adminKey, signOut, startSession } from "./session.js";
import { studiesPage } from "./studies.js";
import { studyPage } from "./study.js";

let visits = 0;

function page(api) {
  if (parameters().has("study")) return studyPage(api, parameters().get("study"), route);
  return location.hash === "#new" ? createPage(api) : studiesPage(api);
}

async function route() {
  const visit = ++visits;
  const key = adminKey();
  if (!key) return signOut(route);
  try {
    const content = await persist(() => page(new Api(key)), announceRetry);
    if (visit === visits && adminKey()) showPage(content);
  } catch (error) {
    if (error.status === undefined) throw error;
    if (visit !== visits) return;
    if ([401, 403].includes(error.status)) signOut(route, "That is not this service's admin key.");
    else
      showMessage(
        "That cannot be shown",
        error.message,
        h("a", { class: "button", href: "#" }, "All studies"),
      );
  }
}

startSession(route);
addEventListener("hashchange", route);
route();
