// The set-up page. Its views are `#` (all studies), `#new` and `#study=ID`, which takes `&tab=NAME`.

import { Api, persist } from "../shared/api.js";
import { announceRetry, h, showMessage, showPage } from "../shared/dom.js";
import { parameters } from "../shared/link.js";
import { createPage } from "./new/page.js";
import { plain } from "./plain-words.js";
import { adminKey, askForKey, startSession } from "./session.js";
import { studiesPage } from "./studies.js";
import { studyPage } from "./study/page.js";

let visits = 0;

function page(api) {
  const given = parameters();
  if (given.has("study")) return studyPage(api, given.get("study"), given.get("tab"), route);
  return location.hash === "#new" ? createPage(api, route) : studiesPage(api);
}

async function route() {
  const visit = ++visits;
  const key = adminKey();
  if (!key) return askForKey(route);
  try {
    const content = await persist(() => visit === visits && page(new Api(key)), announceRetry);
    if (visit !== visits || !adminKey()) return;
    showPage(content);
    document.title = `${document.querySelector("h1").textContent} · Hustings`;
  } catch (error) {
    if (error.status === undefined) throw error;
    if (visit !== visits) return;
    if ([401, 403].includes(error.status)) askForKey(route, "That is not this service's admin key.");
    else
      showMessage(
        "That cannot be shown",
        plain(error.message),
        h("a", { class: "button", href: "#" }, "All studies"),
      );
  }
}

startSession(route);
addEventListener("hashchange", route);
route();
