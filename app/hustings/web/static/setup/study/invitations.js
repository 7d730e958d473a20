// Personal links: making them, and getting them again at any time.

import { field, h } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { download } from "../../shared/saving.js";
import { actionForm, actions, button, card, copyButton, lines, named, submitButton } from "../controls.js";
import { listing, searchBox } from "../listing.js";

const BATCH = 1000;
const SHOWN = 8;

/** `reload()` lists the links again. */
export async function invitationsCard(live) {
  const { api, study } = live;
  const { outcome, act } = actions();
  const search = searchBox("Search the invited", () => list.reload());

  function entry({ annotator, url, answered }) {
    const replace = act(async () => {
      if (!confirm(`Give ${annotator} a new link? Their old one stops working at once.`)) return null;
      await api.call("POST", "/invitations", { body: { annotators: [annotator], replace: true } });
      await list.reload();
      return `${annotator} has a new link.`;
    });
    return h(
      "li",
      null,
      h("p", { dir: "auto" }, annotator),
      answered && h("span", { class: "tag good" }, "Answered"),
      url
        ? named(copyButton(url), `the link of ${annotator}`)
        : h("span", { class: "hint" }, "Works, but cannot be shown"),
      named(button("Replace", replace, "quiet"), `the link of ${annotator}`),
    );
  }

  const list = await listing({
    async load(after) {
      const query = { after, limit: SHOWN + 1, search: search.text() || undefined };
      const { invitations, next } = await api.call("GET", "/invitations", { query });
      return { entries: invitations, next };
    },
    draw: entry,
    into: h("ul", { class: "entries invited" }),
    step: SHOWN,
    empty: "Nobody who is invited has that in their name.",
  });
  const save = (label, name, query, kind) => {
    const get = () => api.call("GET", "/invitations.csv", { query, read: "blob" });
    return button(
      label,
      act(async () => download(await get(), `${study.name} ${name}.csv`)),
      kind,
    );
  };
  const downloads = [
    save("Download all links", "links", {}, "primary"),
    save("Only those yet to answer", "reminders", { answered: false, excluded: false }),
  ];
  const made = h(
    "div",
    { class: "stack tight ruled" },
    h("div", { class: "cluster" }, downloads),
    outcome,
    search.element,
    list.element,
  );
  live.watch(({ progress: { invited } }) => {
    made.hidden = !invited;
    search.element.hidden = invited <= SHOWN && !search.text();
  });
  live.whenChanged(["invited", "waiting"], list.freshen);

  const about =
    study.access === "open"
      ? "Optional: each answers as one named person."
      : "This study takes answers only through these.";
  return {
    element: card("Personal links", about, invitationForm(live, list.reload), made),
    reload: list.reload,
  };
}

function invitationForm(live, invited) {
  const groups = Object.keys(live.study.annotator_fields);
  const names = h("textarea", { rows: 3, required: true, dir: "auto" });

  /** Columns that are pasted from a spreadsheet come with tabs between them. */
  function person(line) {
    const [annotator, ...categories] = line.split("\t").map((cell) => cell.trim());
    const fields = groups.map((name, place) => [name, categories[place]]).filter(([, category]) => category);
    return [annotator, fields.length ? { annotator, fields: Object.fromEntries(fields) } : annotator];
  }

  async function invite() {
    const everyone = [...new Map(lines(names.value).map(person)).values()];
    try {
      for (let start = 0; start < everyone.length; start += BATCH) {
        const body = { annotators: everyone.slice(start, start + BATCH), replace: false };
        await live.api.call("POST", "/invitations", { body });
      }
    } finally {
      await Promise.all([invited(), live.recount()]);
    }
    names.value = "";
    return `${counted(everyone.length, "link")} ready. Earlier links work as before.`;
  }

  const columns = groups.length
    ? ` To say which group they are in, paste further columns from a spreadsheet: ${groups.join(", ")}.`
    : "";
  const about = `One name or address to a line. Nothing is sent to them.${columns}`;
  return actionForm(invite, field("People to invite", names, about), submitButton("Make links"));
}
