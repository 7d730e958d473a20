// How far a study has come, and what needs the organiser's attention.

import { field, fill, h } from "../../shared/dom.js";
import { counted, people, uncounted, whole } from "../../shared/format.js";
import { actionForm, actions, button, studyLink } from "../controls.js";
import { numberIn } from "../settings/inputs.js";

export function statusPanel(live) {
  const figures = h("dl", { class: "figures" });
  const remarks = h("div", { class: "stack tight remarks" });
  const [full, closed] = [fullNotice(live), closedNotice(live)];
  live.watch(({ study, progress }) => {
    fill(figures, tiles(study, progress));
    fill(remarks, notes(study, progress));
    full.hidden = progress.state !== "full";
    closed.hidden = progress.state !== "closed";
  });
  return h("div", { class: "stack tight status" }, figures, full, closed, remarks);
}

function tiles(study, progress) {
  const { annotators, answers, excluded, places, invited, waiting, candidates, retired, contexts } = progress;
  const tile = (name, count, note) =>
    h(
      "div",
      null,
      h("dt", null, name),
      h(
        "dd",
        null,
        h("span", { class: "figure" }, whole(count)),
        note && h("span", { class: "hint" }, ` ${note}`),
      ),
    );
  const ofPeople = [places && `of ${whole(places)}`, excluded && `and ${whole(excluded)} excluded`];
  return [
    tile("People", annotators, ofPeople.filter(Boolean).join(", ")),
    tile("Answers", answers),
    study.attributes && tile("Attributes", study.attributes.length),
    (candidates > 0 || !study.attributes) &&
      tile("Options", candidates, retired && `and ${whole(retired)} retired`),
    contexts > 0 && tile("Prompts", contexts),
    invited > 0 && tile("Yet to answer", waiting, `of ${whole(invited)} invited`),
  ];
}

function notes(study, { uncounted_answers: late, pending_proposals: ideas, candidates, quotas, state }) {
  const filled = quotas.filter(({ taken, places }) => places > 0 && taken >= places);
  const note = (...text) => h("p", { class: "warning" }, text);
  const tab = (name, label) => h("a", { href: studyLink(study, name) }, label);
  return [
    study.kind === "list" &&
      candidates + ideas === 0 &&
      note(
        "There is nothing to vote on yet. Add some ",
        tab("options", "options"),
        ", or ",
        tab("files", "import past votes"),
        ".",
      ),
    late > 0 && note(uncounted(late)),
    ideas > 0 && note(`${counted(ideas, "idea")} waiting for you, under `, tab("options", "Options"), "."),
    state === "open" &&
      filled.length > 0 &&
      note(`Quota reached: ${filled.map(({ field: name, category }) => `${name} ${category}`).join("; ")}.`),
  ];
}

function fullNotice(live) {
  const text = h("p");
  const most = h("input", { type: "number", min: 1, placeholder: "No limit" });
  const raise = actionForm(
    async () => {
      await live.change({ max_annotators: numberIn(most) });
      return live.progress.state === "full" ? "Saved, but it is still full." : null;
    },
    field("New limit", most, null, h("button", { class: "button" }, "Raise the limit")),
  );
  live.watch(({ progress: { places, taken, annotators } }) => {
    raise.hidden = places === null || taken < places;
    const holding =
      taken > annotators &&
      ` Of those, ${people(taken - annotators)} opened the ballot without answering yet, and may lose their place.`;
    fill(
      text,
      raise.hidden
        ? "This study is full: every quota is reached. They can be raised under Settings."
        : [
            `This study is full: all ${whole(places)} places are taken, so newcomers are turned away.`,
            holding,
          ],
    );
    most.defaultValue = 2 * places;
  });
  return h("div", { class: "notice" }, text, raise);
}

function closedNotice(live) {
  const { outcome, act } = actions();
  const reopen = (more) =>
    act(async () => {
      await live.change({ status: "open", ...more });
      keepOpen.hidden = live.study.status === "open";
      return (
        !keepOpen.hidden &&
        "It closed again at once: it is still decided, and is set to close when it is. Keep it open, or ask for a closer winner under Settings."
      );
    });
  const keepOpen = button("Reopen and keep open", reopen({ close_when_decided: false }), "primary");
  keepOpen.hidden = true;
  return h(
    "div",
    { class: "notice" },
    h("p", null, "This study is closed. It takes nobody new, and its results stay as they are."),
    h("div", { class: "cluster" }, button("Reopen study", reopen()), keepOpen),
    outcome,
  );
}
