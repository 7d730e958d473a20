// Importing past comparisons, and undoing an import.

import { field, fill, h } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { actions, button, card, checkbox, fileButton, named } from "../controls.js";
import { fileReader, readingNotes } from "../reading.js";

const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export async function importsCard({ api, study }) {
  const listImports = async () => (await api.call("GET", "/imports")).imports;
  const imports = await listImports();
  const canImport = study.kind === "list";
  if (!canImport && !imports.length) return null;
  const { outcome, act } = actions();
  const list = h("ul", { class: "entries" });
  const show = (latest) => fill(list, latest.map(entry));

  function entry({ id, source, created_at: created, answers, automatic, counted: isCounted }) {
    const [name, size] = [source ?? `Import ${id}`, counted(answers, "answer")];
    const undo = act(async () => {
      if (!confirm(`Undo “${name}”, and remove its ${size}?`)) return null;
      await api.call("DELETE", `/imports/${id}`);
      show(await listImports());
      fill(notes);
      return `Removed ${size}.`;
    });
    const facts = [
      size,
      automatic && "an automatic judge",
      moment.format(new Date(created)),
      !isCounted && "not counted: it came after closing",
    ];
    return h(
      "li",
      null,
      h(
        "div",
        null,
        h("p", { dir: "auto" }, name),
        h("p", { class: "hint" }, facts.filter(Boolean).join(" · ")),
      ),
      named(button("Undo", undo), name),
    );
  }

  const notes = h("div", { class: "stack tight" });
  const where = h("input", { placeholder: "criterion=clearer" });
  const origin = h("input", { placeholder: "The file’s name" });
  const judge = checkbox("The votes are an automatic judge’s, not people’s");
  const reader = fileReader(act, async (body, query) => {
    fill(notes);
    const { imported, skipped, reading } = await api.call("POST", "/comparisons", {
      body,
      query: {
        where: where.value || undefined,
        automatic: judge.box.checked,
        ...query,
        source: origin.value.trim() || body.name,
      },
    });
    show(await listImports());
    fill(notes, readingNotes(reading));
    return `Imported ${counted(imported, "answer")}${skipped ? `, and skipped ${counted(skipped, "row")}` : ""}.`;
  });
  const add = fileButton("Import comparisons", act, reader.read);
  const filter = h("details", null, h("summary", null, "Only some rows"), field("Column and value", where));
  show(imports);
  return card(
    "Imports",
    "Past comparisons or ratings from a file feed the leaderboard. They never change what is asked. A judge’s stay out of people’s results, and are compared with them.",
    list,
    canImport && [field("Name of the source", origin), judge.element, h("div", null, add), filter],
    outcome,
    reader.element,
    notes,
  );
}
