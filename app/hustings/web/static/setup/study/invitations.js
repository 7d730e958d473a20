// Personal links: getting them at any time, and replacing them.

import { fill, h } from "../../shared/dom.js";
import { people } from "../../shared/format.js";
import { download } from "../../shared/saving.js";
import { actions, button, card, copyButton, named } from "../controls.js";
import { listing, searchBox } from "../listing.js";
import { invitationForm, inviteAll } from "./inviting.js";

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
    const onclick = act(async () => {
      download(await get(), `${study.name} ${name}.csv`);
      mend((await api.all("/invitations", "invitations", query)).filter(({ url }) => !url));
    });
    return button(label, onclick, kind);
  };
  const missing = h("div", { class: "notice", role: "status", hidden: true });

  /** Offer new links to the `unshown`, so that nobody is sent a message without one. */
  function mend(unshown) {
    const replace = act(async () => {
      if (!confirm("Give them new links? Their old ones stop working at once.")) return null;
      const names = unshown.map(({ annotator }) => annotator);
      await inviteAll(api, names, true);
      mend([]);
      await list.reload();
      return "They have new links. Download the file again.";
    });
    const cause = "Theirs were made under an earlier admin key or version: they work, but cannot be shown.";
    missing.hidden = !unshown.length;
    fill(
      missing,
      h("p", null, `That file has no link for ${people(unshown.length)}. ${cause}`),
      h("div", null, button("Give them new links", replace)),
    );
  }

  const downloads = [
    save("Download all links", "links", {}, "primary"),
    save("Only those yet to answer", "reminders", { answered: false, excluded: false }),
  ];
  const made = h(
    "div",
    { class: "stack tight ruled" },
    h("div", { class: "cluster" }, downloads),
    missing,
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
    element: card("Personal links", about, await invitationForm(live, list.reload), made),
    reload: list.reload,
  };
}
