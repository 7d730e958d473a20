// What the dashboard is looking at. It sends these events:
//
//   change    the study or the reader's choices have changed, and so perhaps what is to be asked for
//   refresh   results are known to be out of date
//   redraw    the same results are to be drawn again
//   overdue   the service has stopped answering, or begun again

import { clipped } from "../shared/format.js";
import { readChoices, writeChoices } from "./choices.js";

export class View extends EventTarget {
  chosen = readChoices();
  study = null;
  overview = null; // which results suit it, and whether it is full
  asking = null; // the `about` of the study's type of question
  verdict = null; // where the main result's headline goes
  contexts = [];
  tags = [];
  judges = []; // the names of automatic sources
  candidates = new Map(); // by id
  options = []; // those that people are asked about: a name that only an import brought is not
  seats = 0; // the most of them that can be chosen together
  #listed = null; // the `context` that they belong to
  opened = new Set(); // the ids of long names that are shown in full
  overdue = new Set(); // what the service is slow to say, of all that the headline rests on

  constructor(api) {
    super();
    this.api = api;
  }

  /** Whether `candidates` are yet those that results name. */
  get hasNames() {
    return this.#listed !== null && this.#listed.context === this.context;
  }

  /** Questions then show the options themselves, and utility lies between -1 and 1. */
  get realPairs() {
    return this.study.kind !== "directions";
  }

  /** The prompt, where each has its own options. */
  get context() {
    return this.contexts.length ? (this.chosen.context ?? this.contexts[0].id) : undefined;
  }

  /** Whether there is more to tastes than a choice of two. Each prompt may have its own number of options. */
  get hasSeveral() {
    return this.options.length > 2 || (this.study.kind === "profiles" && this.hasNames);
  }

  /** The parameters that every result takes. */
  get filters() {
    const { where, tag, speaks_for, weighted } = this.chosen;
    return { where, tag, speaks_for, weighted };
  }

  /** The parameters that every result about candidates takes. */
  get scope() {
    return { ...this.filters, context: this.context };
  }

  /** The names of the results that suit the study, the main one first. */
  get results() {
    return this.overview.results;
  }

  name(id, length = 160) {
    return clipped(this.candidates.get(id)?.text || id, length);
  }

  /** An undefined value takes a choice back. */
  choose(choices) {
    Object.assign(this.chosen, choices);
    writeChoices(this.chosen);
    this.change({});
    this.send("redraw");
  }

  change(changes) {
    Object.assign(this, changes);
    this.send("change");
  }

  setCandidates(context, listed) {
    if (this.hasNames && JSON.stringify(listed) === JSON.stringify([...this.candidates.values()])) return;
    const options = listed.filter(({ asked, retired }) => asked && !retired);
    const seats = new Set(options.map((each) => each.exclusive ?? each)).size;
    this.#listed = { context };
    this.change({ candidates: new Map(listed.map((each) => [each.id, each])), options, seats });
    this.send("redraw");
  }

  setOverdue(name, is) {
    if (this.overdue.has(name) === is) return;
    this.overdue[is ? "add" : "delete"](name);
    this.send("overdue");
  }

  send(event) {
    this.dispatchEvent(new Event(event));
  }
}
