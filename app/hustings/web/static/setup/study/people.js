// Who has answered and who has not, and excluding or erasing someone.

import { fill, h, select, tableRow } from "../../shared/dom.js";
import { people, percent, roughly, whole } from "../../shared/format.js";
import { actions, button, card, checkbox, dataTable, folded, named } from "../controls.js";
import { listing, searchBox } from "../listing.js";
import { consentsCard } from "./consents.js";
import { exclusionBox, isSending, wholesaleForm } from "./exclusions.js";

const SHOWN = 25;
const FILTERS = {
  Everyone: {},
  "Has answered": { answered: true },
  "Has not answered": { answered: false },
  Invited: { invited: true },
  Excluded: { excluded: true },
};

export async function peopleTab(live) {
  return [[await peopleCard(live), await consentsCard(live)]];
}

function checksOf({ checks_passed: passed, checks_failed: failed, screened_out: isOut }) {
  return passed + failed ? `${failed} of ${passed + failed}${isOut ? ", screened out" : ""}` : "–";
}

async function peopleCard(live) {
  const { api, study } = live;
  const { outcome, act } = actions();
  const groups = Object.keys(study.annotator_fields);
  const hasSides = study.ask === "pair";
  const columns = [
    "Person",
    "Excluded",
    "Answers",
    ...groups,
    hasSides && "Chose first",
    "Seconds each",
    "Checks failed",
    "Address",
    h("span", { class: "unseen" }, "Erase"),
  ];
  const frame = dataTable("People", columns.filter(Boolean));
  frame.classList.add("people");
  const search = searchBox("Search people", () => list.reload());
  const names = Object.keys(FILTERS).map((name) => [name, name]);
  const filter = select({ "aria-label": "Show", onchange: () => list.reload() }, names);
  const count = h("p", { class: "hint", role: "status" });
  const keep = checkbox("When erasing someone, keep those of their ideas that you have reworded");

  function row(person) {
    const {
      id,
      answers,
      fields,
      client,
      median_seconds: seconds,
      choices: { left = 0, right = 0 },
    } = person;
    const erase = act(async () => {
      if (!confirm(`Destroy the answers, consent and proposals of ${id}, for good?`)) return null;
      await api.call("DELETE", `/annotators/${encodeURIComponent(id)}`, {
        query: { keep_reworded: keep.box.checked },
      });
      await Promise.all([list.reload(), live.recount()]);
      return "Erased.";
    });
    const cells = [
      exclusionBox(live, person, outcome),
      answers
        ? whole(answers)
        : h("span", { class: "tag" }, person.ballots ? "Opened" : person.invited ? "Invited" : "None"),
      ...groups.map((name) => fields[name] ?? "–"),
      hasSides && percent(left + right ? left / (left + right) : null),
      seconds === null || seconds >= 0.1 ? roughly(seconds) : "< 0.1",
      checksOf(person),
      client ? h("code", null, client) : "–",
      named(button("Erase", erase, "quiet small"), id),
    ];
    return tableRow(h("span", { title: id }, id), ...cells.filter(Boolean));
  }

  const list = await listing({
    async load(after) {
      const asked = () => ({ search: search.text() || undefined, ...FILTERS[filter.value] });
      const query = asked();
      const { annotators, next, total } = await api.call("GET", "/annotators", {
        query: { after, limit: SHOWN + 1, ...query },
      });
      if (JSON.stringify(query) === JSON.stringify(asked())) fill(count, total ? people(total) : "Nobody.");
      return { entries: annotators, next };
    },
    draw: row,
    into: frame.querySelector("tbody"),
    frame,
    step: SHOWN,
  });
  live.whenChanged(["answers", "invited", "taken", "excluded"], () => isSending() || list.freshen());
  return card(
    "People",
    "Excluding someone takes their answers out of every result, until you undo it. Erasing is for good.",
    h("div", { class: "cluster filter" }, search.element, filter),
    count,
    list.element,
    outcome,
    study.proposals && keep.element,
    folded("Exclude by address or time", wholesaleForm(live, list.reload)),
  );
}
