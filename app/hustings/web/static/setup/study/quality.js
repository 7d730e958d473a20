// People whose answers look careless, and excluding them in one step.

import { h } from "../../shared/dom.js";
import { people } from "../../shared/format.js";
import { actions, button, card, hint, named } from "../controls.js";
import { listing } from "../listing.js";
import { checksCard } from "./checks.js";
import { settingsForm } from "./settings.js";

export async function qualityTab(live) {
  const flags = await flagsCard(live);
  if (live.study.kind === "directions") return [[flags.element]];
  return [
    [flags.element, await checksCard(live, flags.reload)],
    [card("Screening", null, settingsForm(live, ["checks"], "Save screening"))],
  ];
}

async function flagsCard(live) {
  const { outcome, act } = actions();
  const exclude = (body) =>
    act(async () => {
      const { changed } = await live.api.call("POST", "/exclusions", { body });
      await Promise.all([list.reload(), live.recount()]);
      return `Excluded ${people(changed)}. You can undo that under People.`;
    });
  const excludeAll = button("", exclude({ flagged: true }), "primary");
  const list = await listing({
    async load() {
      const { flagged, flags } = await live.api.call("GET", "/quality", {
        query: { limit: 1 },
        seconds: 120,
      });
      excludeAll.hidden = flags.annotators < 2;
      excludeAll.textContent = `Exclude all ${people(flags.annotators)}`;
      return { entries: flagged ?? [], next: null };
    },
    draw: ({ annotator, reasons }) =>
      h(
        "li",
        null,
        h(
          "div",
          null,
          h("p", { dir: "auto" }, annotator),
          reasons.map(({ text }) => hint(text)),
        ),
        named(button("Exclude", exclude({ annotators: [annotator] })), annotator),
      ),
    into: h("ul", { class: "entries" }),
    step: 10,
    empty: "Nobody is flagged.",
  });
  live.whenChanged(["answers"], list.freshen);
  const about =
    "Those who always take one side, answer faster than anyone reads, or fail checks. Disagreeing with others is never a flag.";
  const element = card(
    "Flagged people",
    about,
    list.element,
    h("div", { class: "more" }, excludeAll),
    outcome,
  );
  return { element, reload: list.reload };
}
