// Finding a type of question by its name in the API. Each type is one module, `types/NAME.js`, that exports:
//
//   ask({ question, ballot, earlier, screen })
//     Resolves to the answer. `earlier` is the answer that is being changed, if any. It shows the question
//     with `screen(draw, { earlier })`, which resolves to whatever `draw(give)` passes to `give`.
//     What `draw` returns ends with an element of the class `controls`.
//
//   leavesOutWithdrawn, if `ask` can do without options that are `withdrawn`. Otherwise the question is skipped.
//
//   about, if a study's `ask` can name the type. For the set-up page and the dashboard:
//     label      its name in the menu of types
//     question   a wording to start from
//     settings   `{ name, label, hint, choices }` for each setting of its own; the API's schema has the rest
//     audited    whether a committee can be audited
//     support    what the score of an option means, in points
//     leaderboard   how its answers become wins and losses, where that is not plain

import { Problem } from "../shared/api.js";

const loaded = new Map();
let failures = 0;

/** Rejects with a `Problem` that `persist` tries again. */
export async function loadType(name) {
  // A browser remembers that an address failed to load, so each further try needs another.
  const address = `./types/${encodeURIComponent(name)}.js${failures ? `?try=${failures}` : ""}`;
  try {
    if (!loaded.has(name)) loaded.set(name, await import(address));
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    failures += 1;
    throw new Problem(0, {});
  }
  return loaded.get(name);
}

/** A question's options, among its other fields. */
const optionsOf = (question) => Object.values(question).flat();

export const hasWithdrawn = (question) => optionsOf(question).some((option) => option?.withdrawn);

// Held here so that the browser keeps them until they are shown.
let images = [];

/** Fetch all that a ballot's questions need, so that they can be answered without a connection. */
export async function prepare({ questions }) {
  const options = questions.flatMap(optionsOf);
  const addresses = new Set(options.map((option) => option?.image_url).filter(Boolean));
  images = [];
  for (const src of addresses) images.push(Object.assign(new Image(), { src }));
  await Promise.all([...new Set(questions.map(({ type }) => type))].map(loadType));
}
