// The state of the form for a new study: what the user has entered, and what the service advises for the rest.

import { USUAL_MARGIN } from "../plan.js";
import { settingFields } from "../settings/fields.js";
import { adviser } from "./advice.js";
import { attributesInput } from "./attributes.js";
import { saveDraft } from "./draft.js";
import { GOALS, goalInput } from "./goals.js";
import { groupsInput } from "./groups.js";
import { optionsInput } from "./options.js";

/** The settings that follow the advice until the user sets them. */
const ADVISED = ["ask", "questions_per_ballot", "sampling", "markup", "committee_size", "embedding"];
const WAY_OF_ASKING = ADVISED.slice(0, 3);

export class StudyForm {
  advice = { settings: {} };

  constructor(api, schema, draft) {
    this.schema = schema;
    this.key = draft.key;
    this.adviser = adviser(api);
    this.edited = new Set(draft.edited);
    this.goal = goalInput(draft.goal);
    this.options = optionsInput(api, draft.options, draft.file);
    this.attributes = attributesInput(draft.attributes);
    this.groups = groupsInput(draft.groups);
    // The goal gives the number of winners, and checks are added once the study exists.
    const offered = schema.settings.filter(({ name, section }) => name !== "top" && section !== "checks");
    this.typed = { ...schema.defaults, margin: USUAL_MARGIN, ...draft.settings };
    this.fields = settingFields(schema, offered, this.typed, (name) => this.edited.add(name));
  }

  get hasAttributes() {
    return this.goal.read().goal === "drivers";
  }

  /** As advised, or until there is advice for this sort of goal, the usual one. */
  get kind() {
    const fitting = this.hasAttributes ? ["profiles", "directions"] : ["list", "features"];
    return fitting.find((each) => each === this.advice.settings.kind) ?? fitting[0];
  }

  /** A file that is sent once the study exists. */
  get upload() {
    return this.hasAttributes ? undefined : this.options.file()?.upload;
  }

  /** Makes creating safe to repeat. The request does not hold an `upload`, so this tells one from another. */
  get repeatKey() {
    return [this.key, this.upload?.size, this.upload?.lastModified].filter(Boolean).join("-");
  }

  get followsAdvice() {
    return !WAY_OF_ASKING.some((name) => this.edited.has(name));
  }

  followAdvice() {
    for (const name of WAY_OF_ASKING) this.edited.delete(name);
  }

  /** The study's candidates and contexts, or its attributes. */
  contents() {
    return this.hasAttributes
      ? { candidates: [], contexts: [], ...this.attributes.settings() }
      : this.options.contents();
  }

  /** What must be entered before there is a study to advise on, if anything. */
  lack() {
    const { goal, annotators } = this.goal.read();
    const { candidates, contexts, attributes } = this.contents();
    if (!annotators) return "Say how many people you can ask.";
    if (attributes) return attributes.length < 2 ? "Describe at least two attributes." : null;
    if (candidates[0]?.context && !contexts.length)
      return "Choose the file of prompts: a table of ids and texts.";
    if (candidates.length >= 2 || this.upload || this.options.read().isForLater) return null;
    return goal === "model"
      ? "Choose a file with the responses of at least two models."
      : "Enter at least two options.";
  }

  /** How many `annotators`, `candidates` and `contexts` there are to plan for. */
  counts() {
    const { candidates, contexts } = this.contents();
    return {
      annotators: this.goal.read().annotators,
      candidates: candidates.length < 2 ? undefined : candidates.length,
      contexts: contexts.length,
    };
  }

  /** Show the fields that apply, and keep the draft. */
  fit() {
    const goal = this.goal.read();
    this.options.element.hidden = this.hasAttributes;
    this.attributes.element.hidden = !this.hasAttributes;
    this.options.fit(goal.goal === "model");
    this.fields.fit({ kind: this.kind, context_count: this.counts().contexts });
    if (!this.edited.has("question")) {
      const { ask = "pair" } = this.fields.read();
      this.fields.write({
        question: (ask === "pair" && GOALS[goal.goal].question) || this.schema.types.get(ask).question,
      });
    }
    saveDraft({
      key: this.key,
      goal,
      options: this.options.read(),
      file: this.options.file(),
      attributes: this.attributes.read(),
      groups: this.groups.read(),
      settings: Object.assign(this.typed, this.fields.read()),
      edited: [...this.edited],
    });
  }

  /** Take the advice for the form as it stands. Resolves to false if the form has changed meanwhile. */
  async advise() {
    const lack = this.lack();
    if (lack) {
      this.adviser.forget();
      throw new Error(lack);
    }
    const { candidates, attributes } = this.contents();
    const { ask, margin } = this.fields.read();
    const advice = await this.adviser.ask({
      ...this.goal.read(),
      ...this.counts(),
      attributes,
      candidate_fields: ["features", "context"].filter((name) => candidates[0]?.[name]),
      embed: !attributes && this.options.embeds(),
      ask: this.edited.has("ask") && !attributes ? ask : undefined,
      margin: (!attributes && margin) || USUAL_MARGIN,
    });
    if (!advice) return false;
    this.advice = advice;
    const open = ADVISED.filter((name) => !this.edited.has(name));
    this.fields.write(
      Object.fromEntries(open.map((name) => [name, advice.settings[name] ?? this.schema.defaults[name]])),
    );
    this.fit();
    return true;
  }

  settings() {
    const { kind, top = 1 } = this.advice.settings;
    return { kind, top, ...this.fields.read(), ...this.contents() };
  }

  /** The body that creates the study. */
  async study() {
    while (!(await this.advise()));
    return { ...this.settings(), ...this.groups.settings() };
  }
}
