// A study's options: seeing, correcting, retiring and withdrawing them.

import { field, h, tableRow } from "../../shared/dom.js";
import { clipped } from "../../shared/format.js";
import { button, card, dataTable, hint } from "../controls.js";
import { listing, searchBox } from "../listing.js";
import { addingCard } from "./adding.js";
import { editable } from "./editable.js";
import { promptsCard } from "./prompts.js";
import { proposalsCard } from "./proposals.js";
import { termFields, termsIn } from "./terms.js";

const SHOWN = 20;

const figure = (value) => value.toLocaleString("en", { maximumFractionDigits: 10, useGrouping: "min2" });

export async function optionsTab(live) {
  const [proposals, options, prompts] = await Promise.all([
    proposalsCard(live),
    optionsCard(live),
    promptsCard(live),
  ]);
  return [[proposals, attributesCard(live.study), options, prompts], [addingCard(live)]];
}

function attributesCard({ attributes, baseline }) {
  if (!attributes) return null;
  const rows = attributes.map(({ name, levels, min, max, step, unit }, place) => {
    const range = () => [
      `${figure(min)} to ${figure(max)}`,
      step && `in steps of ${figure(step)}`,
      baseline && `today ${figure(baseline[place])}`,
    ];
    return tableRow(name, (levels ?? range().filter(Boolean)).join(" · "), unit);
  });
  return card(
    "Attributes",
    "People choose between options that are made up from these.",
    dataTable("Attributes", ["Name", "Values", "Unit"], rows),
  );
}

async function optionsCard(live) {
  const { api, study } = live;
  const search = searchBox("Search options", () => list.reload());
  const list = await listing({
    async load(after) {
      const query = {
        after,
        limit: search.text() ? 1000 : 100,
        features: study.kind === "directions",
      };
      const { candidates, next } = await api.call("GET", "/candidates", { query });
      return { entries: candidates.filter(({ asked, id, text }) => asked && search.finds(id, text)), next };
    },
    draw: (candidate) => entry(live, candidate),
    into: h("ul", { class: "entries" }),
    step: SHOWN,
    empty: "There are none.",
  });
  live.watch(({ progress }) =>
    Object.assign(search.element, { hidden: progress.candidates + progress.retired <= SHOWN }),
  );
  // Retiring changes both counts, and that entry shows it by itself.
  let listed = live.progress.candidates + live.progress.retired;
  live.whenChanged(["candidates"], () => {
    const now = live.progress.candidates + live.progress.retired;
    if (now !== listed) list.freshen();
    listed = now;
  });
  const about = study.attributes
    ? "Optional: real options to rank. People are not shown them."
    : "A corrected option keeps its answers, so do not change what it means. Open ballots keep the old words.";
  return card("Options", about, search.element, list.element);
}

function facts({ attributes }, { levels, features, context, cost, exclusive, late }) {
  const values =
    attributes?.map(({ name }, place) => `${name}: ${levels?.[name] ?? figure(features[place])}`) ?? [];
  const terms = [
    context && `for ${context}`,
    cost !== null && `costs ${cost.toLocaleString("en")}`,
    exclusive && `one of “${exclusive}”`,
  ];
  return [...values, ...terms, late && "added later"].filter(Boolean).join(" · ");
}

function entry(live, candidate) {
  const path = `/candidates/${encodeURIComponent(candidate.id)}`;

  function view() {
    const { id, text, image_url: picture, retired, withdrawn } = candidate;
    const name = withdrawn ? "(withdrawn)" : clipped(text || id, 160);
    const details = !withdrawn && facts(live.study, candidate);
    const content = [
      h("div", { class: retired && "retired" }, h("p", { dir: "auto" }, name), details && hint(details)),
      picture && !withdrawn && h("img", { class: "thumbnail", src: picture, alt: "", loading: "lazy" }),
      retired && h("span", { class: "tag" }, withdrawn ? "Withdrawn" : "Retired"),
    ];
    return { name, content, isFixed: withdrawn };
  }

  function editor(act, done) {
    // An option with neither text nor image is shown by its id.
    const words = candidate.text ?? (candidate.image_url ? "" : candidate.id);
    const area = h("textarea", { dir: "auto" }, words);
    const picture = h("input", { type: "url", value: candidate.image_url });
    const isModel = live.study.kind === "list" && live.progress.contexts > 0;
    const removal = (question, withdraw) =>
      act(async () => {
        if (!confirm(question)) return;
        await live.api.call("DELETE", path, { query: { withdraw } });
        Object.assign(candidate, { retired: true, withdrawn: withdraw });
        done();
        await live.recount();
      });
    const retire = removal("Leave it off new ballots and out of the results, for good?", false);
    const withdraw = removal(
      "Take it off every ballot and out of the results, and destroy its words, for good?",
      true,
    );
    return {
      fields: [
        isModel
          ? field("Name", area, "Its responses are under each prompt.")
          : [field("Wording", area), field("Link to a picture", picture)],
        termFields(candidate),
      ],
      async save(entries) {
        const body = {
          text: area.value.trim() || null,
          image_url: picture.value || null,
          ...termsIn(entries),
        };
        if (!body.text && !body.image_url) throw new Error("An option needs words or a picture.");
        await live.api.call("PATCH", path, { body });
        Object.assign(candidate, body);
      },
      buttons: [
        !candidate.retired && button("Retire", retire, "danger"),
        button("Withdraw for abuse", withdraw, "danger"),
      ],
    };
  }

  return editable(view, editor);
}
