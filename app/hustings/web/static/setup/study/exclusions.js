// Leaving people out of the results: one by one, or by their address and time.

import { persist } from "../../shared/api.js";
import { announceRetry, field, fill, h } from "../../shared/dom.js";
import { people } from "../../shared/format.js";
import { actionForm, hint } from "../controls.js";
import { plain } from "../plain-words.js";

/** Ticks on their way to the service, by study and person. They outlast a change of tab. */
const unsent = new Map();
addEventListener("beforeunload", (event) => unsent.size && event.preventDefault());

export const isSending = () => unsent.size > 0;

/** Each tick is sent, after any earlier one for the same person, and again if its reply is lost. */
export function exclusionBox(live, { id, excluded }, outcome) {
  const name = `${live.study.id}/${id}`;
  let stored = excluded;

  async function send(wanted) {
    const body = { annotators: [id], excluded: wanted };
    try {
      await persist(() => live.api.call("POST", "/exclusions", { body }), announceRetry);
      stored = wanted;
    } catch (error) {
      box.checked = stored;
      fill(outcome, `${id} stays as before. ${plain(error.message)}`);
    }
  }

  async function onchange() {
    const wanted = box.checked;
    const tick = { wanted, sent: Promise.resolve(unsent.get(name)?.sent).then(() => send(wanted)) };
    unsent.set(name, tick);
    await tick.sent;
    if (unsent.get(name) === tick) unsent.delete(name);
    live.recount();
  }

  const checked = unsent.get(name)?.wanted ?? excluded;
  const box = h("input", { type: "checkbox", checked, "aria-label": `Exclude ${id}`, onchange });
  return box;
}

export function wholesaleForm(live, changed) {
  const client = h("input", { autocomplete: "off" });
  const [since, until] = [1, 2].map(() => h("input", { type: "datetime-local" }));
  const moment = ({ value }) => (value ? new Date(value).toISOString() : undefined);

  async function send({ submitter }) {
    const conditions = {
      client: client.value.trim() || undefined,
      since: moment(since),
      until: moment(until),
    };
    if (!Object.values(conditions).some(Boolean)) throw new Error("Give an address or a time.");
    const excluded = submitter.value === "exclude";
    const receipt = await live.api.call("POST", "/exclusions", { body: { ...conditions, excluded } });
    await Promise.all([changed(), live.recount()]);
    return `${excluded ? "Excluded" : "Brought back"} ${people(receipt.changed)}.`;
  }

  return actionForm(
    send,
    hint("For whoever meets all that you fill in. An address also shuts out those who come from it later."),
    h(
      "div",
      { class: "pairs" },
      field("Address", client, "As in the table."),
      field("Arrived from", since),
      field("Arrived before", until),
    ),
    h(
      "div",
      { class: "cluster" },
      h("button", { class: "button", value: "exclude" }, "Exclude them"),
      h("button", { class: "button" }, "Bring them back"),
    ),
  );
}
