// A study's links, to copy and hand out.

import { field, fill, h } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { actions, button, card, lines } from "./controls.js";

async function copy(control, trigger) {
  control.select();
  // Pages served over plain HTTP from another machine have no clipboard object.
  await (navigator.clipboard?.writeText(control.value) ?? document.execCommand("copy"));
  trigger.textContent = "Copied";
  setTimeout(() => (trigger.textContent = "Copy"), 2000);
}

function copyButton(control, kind) {
  const trigger = button("Copy", () => copy(control, trigger), kind);
  trigger.setAttribute("aria-live", "polite");
  return trigger;
}

function linkRow(label, url, hint, kind) {
  if (!url)
    return h(
      "p",
      { class: "warning" },
      `${label}: made under an earlier admin key. It still works, but cannot be shown. Replace the links to get a new one.`,
    );
  const input = h("input", { readonly: true, value: url, onfocus: () => input.select() });
  return field(label, input, hint, [
    copyButton(input, kind),
    h("a", { class: "button", href: url, target: "_blank" }, "Open"),
  ]);
}

export function linksCard(study, keys) {
  const local = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/.test(keys.annotator_url);
  return card(
    "Share",
    local &&
      "These links work only on this computer. For others, serve it at an address that they can reach, with --host and HUSTINGS_PUBLIC_URL.",
    study.access === "open" &&
      linkRow(
        "Link for answering",
        keys.annotator_url,
        "Anyone who has it can answer, but cannot see the results.",
        "primary",
      ),
    linkRow("Link to the results", keys.dashboard_url, "A live dashboard. It never shows who answered."),
  );
}

export function invitationsCard(api, study) {
  const names = h("textarea", { rows: 3, required: true });
  const made = h("div", { class: "stack tight", hidden: true });
  const { outcome, act } = actions();
  const onsubmit = act(async () => {
    const { invitations } = await api.call("POST", "/invitations", {
      body: { annotators: lines(names.value) },
    });
    const list = h(
      "textarea",
      { rows: 5, readonly: true, wrap: "off" },
      invitations.map(({ annotator, url }) => `${annotator}\t${url}`).join("\n"),
    );
    fill(made, field("Personal links", list), h("div", null, copyButton(list, "primary")));
    made.hidden = false;
    return `Made ${counted(invitations.length, "link")}. Copy them now: they are not shown again.`;
  });
  const form = h(
    "form",
    { class: "stack tight", onsubmit },
    field(
      "People to invite",
      names,
      "One name or address to a line. Nothing is sent to them. Inviting someone again replaces their link.",
    ),
    h("div", null, h("button", { class: "button" }, "Make links")),
  );
  const about =
    study.access === "open"
      ? "Optional: each answers as one named person."
      : "This study takes answers only through these.";
  return card("Invitations", about, form, made, outcome);
}
