// A study's prompts: seeing and correcting them, their tags and their responses.

import { field, h } from "../../shared/dom.js";
import { clipped } from "../../shared/format.js";
import { card, hint, lines } from "../controls.js";
import { listing, searchBox } from "../listing.js";
import { editable } from "./editable.js";
import { messageInput } from "./message.js";
import { responsesTo } from "./responses.js";

export async function promptsCard(live) {
  const search = searchBox("Search prompts and tags", () => list.reload());
  const list = await listing({
    async load(after) {
      const query = { after, limit: search.text() ? 1000 : 100 };
      const { contexts, next } = await live.api.call("GET", "/contexts", { query });
      return { entries: contexts.filter(({ id, text, tags }) => search.finds(id, text, ...tags)), next };
    },
    draw: (context) => entry(live, context),
    into: h("ul", { class: "entries" }),
    step: 10,
    empty: "There are none.",
  });
  const element = card("Prompts", "Results can be read for each tag.", search.element, list.element);
  live.watch(({ progress }) => Object.assign(element, { hidden: !progress.contexts }));
  live.whenChanged(["contexts"], list.freshen);
  return element;
}

function entry({ api, study }, context) {
  function view() {
    const name = clipped(context.text, 160);
    const facts = [
      context.id !== context.text && `id ${context.id}`,
      ...context.tags,
      context.late && "added later",
    ]
      .filter(Boolean)
      .join(" · ");
    return {
      name,
      content: h("div", null, h("p", { dir: "auto" }, name), facts && hint(facts)),
      below: study.kind === "list" && responsesTo(api, context.id),
    };
  }

  function editor() {
    const message = messageInput(context, { rows: 4, required: true });
    const tags = h("textarea", { rows: 2, dir: "auto" }, context.tags.join("\n"));
    return {
      fields: [message.fields, field("Tags", tags, "One to a line.")],
      async save() {
        const body = { text: message.read(), tags: lines(tags.value) };
        await api.call("PATCH", `/contexts/${encodeURIComponent(context.id)}`, { body });
        message.keep();
        context.tags = body.tags;
      },
    };
  }

  return editable(view, editor);
}
