// Translating all that people read, one language at a time.

import { field, fill, h } from "../../shared/dom.js";
import { counted, languageName } from "../../shared/format.js";
import { actions, button, card, hint } from "../controls.js";
import { preview } from "../preview.js";
import { languageInput } from "../settings/inputs.js";

const PAGE = 200;

export function translationsCard(live) {
  const { api, study } = live;
  const editor = h("div", { class: "stack" });
  const existing = h("div", { class: "cluster" });
  const { outcome, act } = actions();
  const open = async (tag) => fill(editor, await translationForm(api, tag, list));
  const { input, choices } = languageInput({ required: true, placeholder: "es" });

  function list({ languages }) {
    const buttons = languages.map((tag) =>
      button(
        languageName(tag, "en"),
        act(() => open(tag)),
      ),
    );
    fill(existing, buttons);
    existing.hidden = !languages.length;
  }

  list(study);
  const adder = h(
    "form",
    { onsubmit: act(() => open(Intl.getCanonicalLocales(input.value)[0])) },
    field("Add a language", input, null, h("button", { class: "button" }, "Translate")),
    choices,
  );
  const tools = h("div", { class: "stack" }, existing, adder, editor, outcome);
  const first = hint("First say what the study is written in, under Introduction and consent.");
  live.watch(({ study: { language } }) => {
    tools.hidden = !language;
    first.hidden = Boolean(language);
  });
  return card(
    "Translations",
    "People get the language that their browser asks for. What is not translated, or has been corrected since, is shown in the original.",
    first,
    tools,
  );
}

/** `changed` hears the study after each save. */
async function translationForm(api, tag, changed) {
  const areas = new Map(); // by original
  const entries = h("div", { class: "stack" });
  const { outcome, act } = actions();
  const more = button("Show more texts", act(load));
  let next;

  async function load() {
    const page = await api.call("GET", "/translations", { query: { after: next, limit: PAGE } });
    for (const { part, original, translations } of page.texts.filter((each) => !areas.has(each.original))) {
      const rows = Math.min(Math.ceil(original.length / 60), 8);
      areas.set(original, h("textarea", { rows, dir: "auto", lang: tag }, translations[tag]));
      entries.append(field(h("span", { dir: "auto" }, original), areas.get(original), part));
    }
    next = page.next;
    more.hidden = next === null;
  }

  const send = async (texts) =>
    changed(await api.call("PATCH", "/translations", { body: { translations: { [tag]: texts } } }));
  const onsubmit = act(async () => {
    const edited = [...areas].filter(([, area]) => area.value !== area.defaultValue);
    await send(Object.fromEntries(edited.map(([original, area]) => [original, area.value])));
    for (const [, area] of edited) area.defaultValue = area.value;
    const left = [...areas.values()].filter((area) => !area.value.trim()).length;
    return left ? `Saved. Not translated yet: ${counted(left, "text")}.` : "Saved.";
  });
  const tryOut = act(async () =>
    preview(await api.call("POST", "/ballots", { body: { preview: true, render: true, language: tag } })),
  );
  const remove = act(async () => {
    if (!confirm(`Remove all translations into ${languageName(tag, "en")}?`)) return;
    await send(null);
    form.remove();
  });

  await load();
  const form = h(
    "form",
    { class: "stack translation", onsubmit },
    h("h3", null, languageName(tag, "en")),
    entries,
    h(
      "div",
      { class: "cluster" },
      h("button", { class: "button primary" }, "Save translations"),
      more,
      button("Preview it", tryOut),
      button("Remove language", remove, "danger"),
    ),
    outcome,
  );
  return form;
}
