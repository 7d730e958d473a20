// The admin key: taken out of the sign-in link at once, and kept for this tab unless asked to stay.

import { field, h, showMessage } from "../shared/dom.js";
import { linkKey } from "../shared/link.js";
import { recall, remember } from "../shared/storage.js";

const NAME = `admin:${location.pathname}`;
const stay = document.querySelector("#stay");
let key = recall(NAME, "sessionStorage") ?? recall(NAME);

function keep(latest) {
  key = latest;
  remember(NAME, key, "sessionStorage");
  remember(NAME, stay.checked ? key : null);
  document.querySelector("#session").hidden = !key;
}

export function startSession(route) {
  stay.checked = recall(NAME) !== null;
  stay.addEventListener("change", () => keep(key));
  document.querySelector("#sign-out").addEventListener("click", () => signOut(route));
  keep(key);
}

export function adminKey() {
  if (linkKey()) {
    keep(linkKey());
    history.replaceState(null, "", location.pathname);
  }
  return key;
}

/** Forget the key and ask for one. `route` is called once it is given. */
export function signOut(route, reason) {
  keep(null);
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const onsubmit = (event) => {
    event.preventDefault();
    keep(input.value.trim());
    route();
  };
  const form = h(
    "form",
    { class: "card stack", onsubmit },
    field("Admin key", input),
    h("p", { class: "warning", role: "alert" }, reason),
    h("button", { class: "button primary" }, "Sign in"),
  );
  const help = h(
    "p",
    { class: "hint" },
    "Lost it? ",
    h("code", null, "hustings reset-key"),
    " makes a new one.",
  );
  showMessage(
    "Sign in",
    ["Open the link that ", h("code", null, "hustings serve"), " printed, or paste its key."],
    form,
    help,
  );
}
