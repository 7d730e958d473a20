// The admin key: taken out of the sign-in link at once, and kept for this tab unless asked to stay.

import { field, h, showMessage } from "../shared/dom.js";
import { linkKey } from "../shared/link.js";
import { recall, remember } from "../shared/storage.js";

const NAME = `admin:${location.pathname}`;
// Every tab sees when anyone last signed out, and a tab's key is good only while that is what it was.
const SIGNED_OUT = `${NAME}:signed-out`;
const stay = document.querySelector("#stay");
let key = recall(NAME, "sessionStorage") ?? recall(NAME);
let lastSignOut = recall(SIGNED_OUT, "sessionStorage");

function keep(latest) {
  [key, lastSignOut] = [latest, recall(SIGNED_OUT)];
  remember(NAME, key, "sessionStorage");
  remember(SIGNED_OUT, lastSignOut, "sessionStorage");
  remember(NAME, stay.checked ? key : null);
  document.querySelector("#session").hidden = !key;
}

/** Catch up with the other tabs. Returns whether one of them has signed out. */
function catchUp() {
  stay.checked = recall(NAME) !== null;
  const hasSignedOut = lastSignOut !== recall(SIGNED_OUT);
  keep(hasSignedOut ? recall(NAME) : key);
  return hasSignedOut;
}

export function startSession(route) {
  stay.addEventListener("change", () => keep(key));
  document.querySelector("#sign-out").addEventListener("click", () => {
    remember(NAME, null);
    remember(SIGNED_OUT, Date.now());
    askForKey(route);
  });
  // `pageshow` is for a page that the browser kept for Back, which hears nothing meanwhile.
  for (const event of ["storage", "pageshow"])
    addEventListener(event, () => lastSignOut !== recall(SIGNED_OUT) && catchUp() && route());
  catchUp();
}

export function adminKey() {
  if (linkKey()) {
    keep(linkKey());
    history.replaceState(null, "", location.pathname);
  }
  return key;
}

/** Forget the key and ask for one. `route` is called once it is given. */
export function askForKey(route, reason) {
  keep(null);
  document.title = "Hustings";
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
