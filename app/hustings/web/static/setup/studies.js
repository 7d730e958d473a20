// The list of studies.

import { h } from "../shared/dom.js";
import { counted, people } from "../shared/format.js";
import { actions, fileButton, statusTag, studyLink } from "./controls.js";

const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export async function studiesPage(api) {
  const studies = (await api.all("studies", "studies")).sort(
    (one, other) => Date.parse(other.created_at) - Date.parse(one.created_at),
  );
  const { outcome, act } = actions();
  const restore = fileButton("Restore an export", act, async (body) => {
    location.hash = studyLink(await api.call("POST", "studies/import", { body }));
  });
  const buttons = h(
    "div",
    { class: "cluster" },
    h("a", { class: "button primary", href: "#new" }, "New study"),
    restore,
  );
  if (!studies.length) {
    const invitation =
      "List your options and share one link. Each person makes a few quick comparisons, and you see which option wins and how sure that is.";
    return h(
      "div",
      { class: "message" },
      h("h1", null, "Find out what people prefer"),
      h("p", null, invitation),
      buttons,
      outcome,
    );
  }
  return [
    h("div", { class: "title" }, h("h1", null, "Studies"), buttons),
    outcome,
    h("ul", { class: "studies" }, studies.map(entry)),
  ];
}

function entry(study) {
  const facts = [
    counted(study.candidate_count, "option"),
    people(study.annotators),
    day.format(new Date(study.created_at)),
  ];
  return h(
    "li",
    null,
    h(
      "a",
      { class: "card", href: studyLink(study) },
      h("h2", { dir: "auto" }, study.name),
      statusTag(study),
      h("p", { dir: "auto" }, study.question),
      h("p", { class: "hint" }, facts.join(" · ")),
    ),
  );
}
