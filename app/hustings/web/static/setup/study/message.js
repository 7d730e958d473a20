// The fields for a prompt or a response, which is a text or the turns of a conversation.

import { field, h } from "../../shared/dom.js";

/** `read()` gives it as the API takes it, and `keep()` makes that the `text` and `turns` of the `message`. */
export function messageInput(message, attributes) {
  const turns = message.turns ?? [{ content: message.text }];
  const areas = turns.map(({ content }) => h("textarea", { dir: "auto", ...attributes }, content));
  const edited = () => message.turns?.map(({ role }, place) => ({ role, content: areas[place].value }));
  return {
    fields: turns.map(({ role }, place) =>
      field(role ? `Turn ${place + 1}: ${role}` : "Wording", areas[place]),
    ),
    read: () => edited() ?? areas[0].value,
    keep: () => Object.assign(message, { text: areas.map(({ value }) => value).join("\n"), turns: edited() }),
  };
}
