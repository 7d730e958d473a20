// Showing the `html` that the service made of Markdown or a conversation. No other string becomes markup.

import { h } from "../shared/dom.js";
import { say } from "./words.js";

let policy; // the only one that the pages' Content-Security-Policy allows

export function rendered(html) {
  const text = h("div", { class: "text rendered" });
  policy ??= globalThis.trustedTypes?.createPolicy("rendered", { createHTML: (html) => html });
  text.innerHTML = policy?.createHTML(html) ?? html;
  const roles = { system: say("System"), user: say("User"), assistant: say("Assistant") };
  for (const turn of text.querySelectorAll(".turn")) turn.firstChild.textContent = roles[turn.dataset.role];
  const sizes = new ResizeObserver((entries) => {
    // What scrolls must be within reach of the keyboard. What does not would only be in its way.
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  for (const each of text.querySelectorAll("pre, .scrolls, .maths")) sizes.observe(each);
  return text;
}
