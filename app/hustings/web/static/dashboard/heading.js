// The study's name and state, and whether the page is up to date.

import { announce, h } from "../shared/dom.js";
import { following } from "./redrawing.js";

const NOT_ANSWERING = "Not up to date: the service is not answering. This page will keep trying.";

export function heading(view) {
  const facts = () => [view.study.name, view.study.question, ...state(view)];
  return following(view, { class: "heading" }, facts, () => {
    const [name, question, kind, label] = facts();
    document.title = `${name} · Hustings`;
    announce(view.overdue.size ? NOT_ANSWERING : "");
    return [
      h("h1", { dir: "auto" }, name),
      h("span", { id: "state", class: `tag ${kind}` }, label),
      h("p", { dir: "auto" }, question),
    ];
  });
}

function state({ overdue, study, overview }) {
  if (overdue.size) return ["caution", "Not up to date"];
  if (study.status !== "open") return ["", "Closed"];
  return overview.full ? ["", "Full"] : ["good live", "Live"];
}
