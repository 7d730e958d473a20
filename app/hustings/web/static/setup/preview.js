// A ballot as annotators will see it. Nothing is stored.

import { LINGER, ask } from "../answer/question.js";
import { sleep } from "../shared/api.js";
import { h, turnTo } from "../shared/dom.js";
import { button } from "./controls.js";

export async function preview(api) {
  const ballot = await api.call("POST", "/ballots", { body: { preview: true } });
  const stage = h("div");
  const dialog = h(
    "dialog",
    { "aria-label": "Preview", onclose: () => dialog.remove() },
    h(
      "div",
      { class: "bar" },
      h("span", { class: "tag caution" }, "Preview: answers are not stored"),
      button("Close", () => dialog.close(), "quiet"),
    ),
    stage,
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  play(ballot, stage).then(() => dialog.close());
}

async function play(ballot, stage) {
  for (const place of ballot.questions.keys()) {
    await ask(ballot, place, (screen) => turnTo(stage, screen));
    await sleep(LINGER);
  }
}
