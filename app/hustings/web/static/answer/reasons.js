// The reason that someone may write with an answer, in a study that asks for them.

import { field, h } from "../shared/dom.js";
import { withoutReason } from "./answers.js";
import { say } from "./words.js";

/** `element` is null if the ballot takes no reasons. `addTo(answer)` gives it whatever has been written. */
export function reasonBox({ max_reason_length: longest }, earlier) {
  if (!longest) return { element: null, addTo: (answer) => answer };
  const label = say("Your reason (optional)");
  const box = h(
    "textarea",
    { rows: 1, maxlength: longest, dir: "auto", placeholder: label },
    earlier?.reason,
  );
  const addTo = (answer) => {
    // Pasted text may hold what the service refuses, and with it would refuse every answer on the ballot.
    const reason = box.value.replace(/[\0\p{Cs}]/gu, "").trim();
    return reason ? { ...answer, reason } : withoutReason(answer);
  };
  return {
    element: h("div", { class: "reason" }, field(label, box, say("Write it before you choose."))),
    addTo,
  };
}
