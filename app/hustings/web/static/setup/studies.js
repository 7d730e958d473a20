// The list of studies.

import { fill, h } from "../shared/dom.js";
import { counted, people } from "../shared/format.js";
import { actions, fileButton, hint, stateTag, studyApi, studyLink } from "./controls.js";
import { listing, searchBox } from "./listing.js";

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
      "Say what you want to find out, list your options and share one link. Each person makes a few quick comparisons, and you see which option wins and how sure that is.";
    return h(
      "div",
      { class: "message" },
      h("h1", null, "Find out what people prefer"),
      h("p", null, invitation),
      buttons,
      outcome,
    );
  }
  const search = searchBox("Search studies", () => list.reload());
  const list = await listing({
    load: () => ({ entries: studies.filter(({ name }) => search.finds(name)), next: null }),
    draw: (study) => entry(api, study),
    into: h("ul", { class: "studies" }),
    step: 24,
    empty: "No study has that in its name.",
  });
  return [
    h("div", { class: "title" }, h("h1", null, "Studies"), buttons),
    outcome,
    h("div", { class: "stack" }, studies.length > 6 && search.element, list.element),
  ];
}

function entry(api, study) {
  const created = day.format(new Date(study.created_at));
  const [tag, facts] = [h("span", null, stateTag(study.status)), hint(created)];
  const show = ({ state, candidates, annotators }) => {
    fill(tag, stateTag(state));
    const options =
      candidates > 0 || !study.attributes
        ? counted(candidates, "option")
        : counted(study.attributes.length, "attribute");
    fill(facts, `${options} · ${people(annotators)} · ${created}`);
  };
  // The card is of use without its counts, so a failure to get them is passed over.
  studyApi(api, study.id)
    .call("GET", "/progress")
    .then(show, () => {});
  return h(
    "li",
    null,
    h(
      "a",
      { class: "card", href: studyLink(study) },
      h("h2", { dir: "auto" }, study.name),
      tag,
      h("p", { dir: "auto" }, study.question),
      facts,
    ),
  );
}
