// The study itself: its settings, prompts, tags and options, kept current.

import { FAST, poll } from "./polling.js";

const TIMEOUT = 8; // seconds, after which asking again is the better hope
const PROMPTS = 1000; // the most that the menu offers

async function fetchStudy(view) {
  const get = (path) => view.api.call("GET", path, { seconds: TIMEOUT });
  const [study, overview] = await Promise.all([get(""), get("/overview")]);
  return { study, overview };
}

async function loadPrompts(view, study) {
  const list = async (name, query) => (await view.api.call("GET", `/${name}`, { query }))[name];
  const hasOwnOptions = study.kind === "features" && study.context_count > 1;
  return {
    contexts: hasOwnOptions ? await list("contexts", { limit: PROMPTS }) : [],
    tags: study.context_count && !hasOwnOptions ? await list("tags") : [],
  };
}

export async function loadStudy(view) {
  const { study, overview } = await fetchStudy(view);
  Object.assign(view, { study, overview }, await loadPrompts(view, study));
}

/** `fail` hears that the study is gone, or that the key no longer opens it. */
export function followStudy(view, fail) {
  poll(view, {
    query: () => ({}),
    seconds: FAST,
    fetch: async () => ({ data: await fetchStudy(view) }),
    async show({ study, overview }) {
      const hasTurned = study.status !== view.study.status || overview.full !== view.overview.full;
      const prompts = study.context_count !== view.study.context_count && (await loadPrompts(view, study));
      const [main] = view.results;
      view.change({ study, overview, ...prompts });
      if (view.results[0] !== main) view.send("redraw");
      if (hasTurned) view.send("refresh"); // or a headline would say the opposite
    },
    refuse: fail,
    overdue: (is) => view.setOverdue("study", is),
  });
  followCandidates(view);
}

/** Nothing tells of a reworded option, so the list is read again now and then: a long one less often. */
function followCandidates(view) {
  poll(view, {
    query: () => ({ context: view.context, count: view.study.candidate_count }),
    seconds: Math.max(20, view.study.candidate_count / 10),
    async fetch({ query: { context } }) {
      return { data: { context, listed: await view.api.all("/candidates", "candidates", { context }) } };
    },
    show: ({ context, listed }) => view.setCandidates(context, listed),
    refuse() {}, // the results are refused for the same reason, and say so
  });
}
