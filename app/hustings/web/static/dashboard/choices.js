// What the reader has chosen to look at. It is kept in the link's fragment, beside the key, so that the link
// opens the same view, and no server's log holds the name of a group.

import { parameters } from "../shared/link.js";

// All but `scores` are the API's parameters of the same name.
const LISTS = ["where", "control"];
const TEXTS = ["tag", "context", "source", "field", "candidate", "level"];
/** A value that no control could show is left out, as if the link did not have it. */
const PATTERNS = {
  objective: /^(welfare|risk_adjusted|nash)$/,
  among: /^all$/,
  speaks_for: /^(population|panel)$/,
  weighted: /^(true|false)$/,
  budget: /^\d*\.?\d+(e[+-]?\d+)?$/i,
  size: /^[1-9]\d?$/,
  count: /^[2-6]$/,
  model: /^(bradley_terry|thurstone|paired_linear|cardinal)$/,
  scores: /^elo$/,
};
const SINGLES = [...TEXTS, ...Object.keys(PATTERNS)];

export function readChoices() {
  const given = parameters();
  const single = (name) => (given.get(name) ?? "").match(PATTERNS[name] ?? /./s)?.input;
  return Object.fromEntries([
    ...LISTS.map((name) => [name, given.getAll(name)]),
    ...SINGLES.map((name) => [name, single(name)]),
  ]);
}

const encoded = (value) => encodeURIComponent(value).replaceAll("%3A", ":");

export function writeChoices(chosen) {
  const isOther = (part) => part && ![...LISTS, ...SINGLES].includes(part.split("=")[0]);
  const others = (text) => text.slice(1).split(/[?&]/).filter(isOther);
  const own = Object.entries(chosen).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => `${name}=${encoded(value)}`),
  );
  const address = new URL(location);
  address.search = others(location.search).join("&");
  address.hash = [...others(location.hash), ...own].join("&");
  history.replaceState(null, "", address);
}
