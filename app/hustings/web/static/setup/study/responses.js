// What each model has responded to a prompt: seeing and correcting it.

import { fill, h } from "../../shared/dom.js";
import { clipped } from "../../shared/format.js";
import { actions, folded, hint } from "../controls.js";
import { listing } from "../listing.js";
import { editable } from "./editable.js";
import { messageInput } from "./message.js";

const SHOWN = 10;

/** They are fetched whenever it is unfolded. */
export function responsesTo(api, context) {
  const { outcome, act } = actions();
  const place = h("div");
  const show = act(async () => {
    const list = await listing({
      async load(after) {
        const query = { context, after, limit: SHOWN + 1 };
        const { responses, next } = await api.call("GET", "/responses", { query });
        return { entries: responses, next };
      },
      draw: (response) => entry(api, context, response),
      into: h("ul", { class: "entries" }),
      step: SHOWN,
      empty: "There are none.",
    });
    fill(place, list.element);
  });
  const element = folded("Responses", place, outcome);
  element.className = "responses";
  element.addEventListener("toggle", (event) => element.open && show(event));
  return element;
}

function entry(api, context, response) {
  function view() {
    const text = response.text ? h("p", { dir: "auto" }, clipped(response.text, 600)) : hint("It is empty.");
    return {
      name: `the response of ${response.candidate}`,
      content: h("div", null, h("b", { dir: "auto" }, response.candidate), text),
    };
  }

  function editor() {
    const message = messageInput(response, { rows: 10 });
    return {
      fields: [h("b", { dir: "auto" }, response.candidate), message.fields],
      async save() {
        const body = { responses: { [context]: message.read() } };
        await api.call("PATCH", `/candidates/${encodeURIComponent(response.candidate)}`, { body });
        message.keep();
      },
    };
  }

  return editable(view, editor);
}
