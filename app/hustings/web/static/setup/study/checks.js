// Attention checks: questions with a known answer, which are mixed into ballots.

import { field, h } from "../../shared/dom.js";
import { clipped, whole } from "../../shared/format.js";
import {
  actionForm,
  actions,
  button,
  card,
  checkbox,
  folded,
  hint,
  lines,
  named,
  submitButton,
} from "../controls.js";
import { listing } from "../listing.js";
import { wordsOf } from "../options.js";
import { describedInput } from "./described.js";

const VOID =
  "Void this check, for good? Nobody will have passed or failed it, and anyone who was screened out only because of it is brought back.";

/** A conversation is known by its last turn. */
const brief = (message) => clipped(Array.isArray(message) ? message.at(-1).content : message, 60);
const optionName = ({ text, image_url: picture, levels }) =>
  brief(text ?? picture ?? Object.values(levels).join(", "));

/** `voided` is called once a check has stopped counting. */
export async function checksCard(live, voided) {
  const { api, study } = live;
  const { outcome, act } = actions();

  function entry({ id, prompt, options, best, worst, ratings, passed, failed, retired, void: isVoid }) {
    const texts = options.map(optionName);
    const name = [prompt && brief(prompt), ...texts].filter(Boolean).join(" / ");
    const wanted =
      ratings?.map((place) => study.ratings[place]).join(" or ") ?? texts[best] ?? `${texts[worst]} last`;
    const remove = async (query) => {
      await api.call("DELETE", `/checks/${encodeURIComponent(id)}`, { query });
      await list.reload();
    };
    const retire = act(async () => {
      await remove();
      return "It is put on no new ballots. Its passes and failures still count.";
    });
    const makeVoid = act(async () => {
      if (!confirm(VOID)) return null;
      await remove({ void: true });
      await Promise.all([voided(), live.recount()]);
      return "It no longer counts for or against anyone.";
    });
    const marks = isVoid ? "" : ` · ${whole(passed)} passed · ${whole(failed)} failed`;
    return h(
      "li",
      null,
      h("div", null, h("p", { dir: "auto" }, name), hint(`Right: ${wanted}${marks}`)),
      h(
        "div",
        { class: "cluster" },
        retired
          ? h("span", { class: "tag" }, isVoid ? "Void" : "Retired")
          : named(button("Retire", retire), name),
        !isVoid && named(button("Void", makeVoid), name),
      ),
    );
  }

  const list = await listing({
    load: async () => ({ entries: (await api.call("GET", "/checks")).checks, next: null }),
    draw: entry,
    into: h("ul", { class: "entries" }),
    empty: "There are none yet.",
  });
  live.whenChanged(["answers"], list.freshen);
  const about =
    "Questions that anyone who reads gets right. They look like the others, and never count in the results. If one was wrong or unfair, void it.";
  return card(
    "Attention checks",
    about,
    list.element,
    outcome,
    folded("Add a check", checkForm(live, list.reload)),
  );
}

function checkForm({ api, study }, added) {
  const area = (rows) => h("textarea", { rows, required: true, dir: "auto" });
  const prompt = study.context_count > 0 && area(2);
  const options = study.attributes
    ? comparedProfiles
    : study.ask === "rating"
      ? ratedOption
      : comparedOptions;
  const { fields, read } = options(study, area);

  async function add() {
    const check = { id: `check-${Date.now().toString(36)}`, prompt: prompt.value, ...read() };
    await api.call("POST", "/checks", { body: { checks: [check] } }).catch((error) => {
      throw new Error(error.message.replace(` '${check.id}'`, "")); // an id that the user never sees
    });
    form.reset();
    await added();
    return "Added.";
  }

  const form = actionForm(add, prompt && field("Its prompt", prompt), fields, submitButton("Add check"));
  return form;
}

function comparedOptions({ ask, options_per_question: size }, area) {
  const [right, wrong] = [area(2), area(ask === "pair" ? 2 : size - 1)];
  const others = () => (ask === "pair" ? [wrong.value.trim()] : lines(wrong.value));
  return {
    fields: [
      field("The right answer", right),
      ask === "pair"
        ? field("The wrong answer", wrong)
        : field("The wrong answers", wrong, "One to a line, to make as many options as a question has."),
    ],
    read: () => ({ options: [right.value.trim(), ...others()].map(wordsOf), best: 0 }),
  };
}

function comparedProfiles({ attributes }) {
  const sides = ["The right answer", "The wrong answer"].map((name) => ({
    name,
    ...describedInput(attributes),
  }));
  const group = ({ name, fields }) =>
    h(
      "div",
      { class: "stack tight", role: "group", "aria-label": name },
      h("h3", null, name),
      h("div", { class: "pairs" }, fields),
    );
  return {
    fields: [hint("Make one plainly better, such as the same but cheaper."), sides.map(group)],
    read: () => ({ options: sides.map(({ read }) => read()), best: 0 }),
  };
}

function ratedOption({ ratings }, area) {
  const option = area(2);
  const boxes = ratings.map((label) => checkbox(label));
  const passing = () => boxes.flatMap(({ box }, place) => (box.checked ? [place] : []));
  const ticks = h(
    "div",
    { class: "cluster", role: "group", "aria-label": "Ratings that pass" },
    boxes.map(({ element }) => element),
  );
  return {
    fields: [field("What is rated", option), h("p", { class: "field-name" }, "Ratings that pass"), ticks],
    read: () => ({ options: [wordsOf(option.value.trim())], ratings: passing() }),
  };
}
