// What comes before the first question: the introduction, consent, and the groups that someone belongs to.

import { field, h, select, showMessage } from "../shared/dom.js";
import { literalParameters, parameters } from "../shared/link.js";
import { say } from "./words.js";

/**
 * Resolves once they have read the `introduction` and agreed to any `consent`. The first argument is a ballot
 * or a refusal, and `show` is given each screen.
 */
export function greet({ name, language, introduction, consent }, show) {
  const passage = (text) => h("p", { class: "passage", dir: "auto", lang: language }, text);
  const button = (kind, label, onclick) => h("button", { class: `button ${kind}`, onclick }, label);
  return new Promise((resolve) => {
    const decline = () =>
      show(
        h(
          "div",
          { class: "message" },
          h("h1", null, say("Thank you")),
          h("p", null, say("You have not agreed, so you will not be asked anything.")),
          button("back", say("Back"), ask),
        ),
      );
    const ask = () =>
      show(
        h(
          "div",
          { class: "welcome stack" },
          h("h1", { dir: "auto", lang: language }, name),
          introduction && passage(introduction),
          consent &&
            h("section", { class: "card stack" }, h("h2", null, say("Your consent")), passage(consent.text)),
          h(
            "div",
            { class: "cluster" },
            button("primary", consent ? say("I agree") : say("Start"), () => resolve()),
            consent && button("", say("I do not agree"), decline),
          ),
        ),
      );
    ask();
  });
}

/** Categories for the missing fields: from the link, and otherwise from the annotator. */
export async function gatherFields({ missing_fields: missing, required_fields: required = [], labels = {} }) {
  // A `+` may be itself, as in "65+", or a space.
  const given = Object.keys(missing).flatMap((name) =>
    [parameters(), literalParameters()].map((linked) => [name, linked.get(name)]),
  );
  const known = given.filter(([name, category]) => missing[name].includes(category));
  const unknown = Object.entries(missing).filter(([name]) => !known.some(([each]) => each === name));
  const asked = unknown.length ? await askFields(unknown, required, new Map(Object.entries(labels))) : [];
  return Object.fromEntries([...known, ...asked]);
}

/** They may decline any but the `required` ones. */
function askFields(fields, required, labels) {
  const lists = fields.map(([name, categories]) =>
    select({ required: required.includes(name) }, [
      ["", required.includes(name) ? say("Please choose") : say("Prefer not to say")],
      ...categories.map((each) => [each, labels.get(each) ?? each]),
    ]),
  );
  return new Promise((resolve) => {
    const onsubmit = (event) => {
      event.preventDefault();
      resolve(fields.map(([name], place) => [name, lists[place].value]).filter(([, category]) => category));
    };
    const form = h(
      "form",
      { class: "card stack about", onsubmit },
      fields.map(([name], place) => field(labels.get(name) ?? name.replaceAll("_", " "), lists[place])),
      h("button", { class: "button primary" }, say("Start")),
    );
    showMessage(
      say("First, a little about you"),
      say("This is used to compare the answers of different groups."),
      form,
    );
  });
}
