// Making personal links for the names that the organiser pastes.

import { field, h } from "../../shared/dom.js";
import { counted, people } from "../../shared/format.js";
import { actionForm, actions, button, submitButton } from "../controls.js";

const BATCH = 1000;

/** Resolves to everyone's invitation. With `replace`, those who have a link get a new one. */
export async function inviteAll(api, everyone, replace) {
  const made = [];
  for (let start = 0; start < everyone.length; start += BATCH) {
    const body = { annotators: everyone.slice(start, start + BATCH), replace };
    made.push(...(await api.call("POST", "/invitations", { body })).invitations);
  }
  return made;
}

/** A line for each, whose further columns, with tabs between them as from a spreadsheet, are the `groups`. */
function peopleIn(text, groups) {
  const found = new Map();
  for (const [place, line] of text.split("\n").entries()) {
    if (!line.trim()) continue;
    const [annotator, ...categories] = line
      .trimEnd()
      .split("\t")
      .map((cell) => cell.trim());
    const refuse = (fault) => {
      throw new Error(`Line ${place + 1} ${fault}`);
    };
    if (!annotator) refuse("has no name in its first column.");
    if (categories.length > groups.length)
      refuse(`has too many columns. Paste only these: ${["a name or an address", ...groups].join(", ")}.`);
    if (String(found.get(annotator) ?? categories) !== String(categories))
      refuse(`names “${annotator}” again, in another group. Two people need two names.`);
    found.set(annotator, categories);
  }
  return [...found].map(([annotator, categories]) => {
    const fields = groups.map((name, place) => [name, categories[place]]).filter(([, category]) => category);
    return fields.length ? { annotator, fields: Object.fromEntries(fields) } : annotator;
  });
}

/** `invited` is called once there are new links. */
export async function invitationForm(live, invited) {
  const groups = Object.keys(live.study.annotator_fields);
  const names = h("textarea", { rows: 3, required: true, dir: "auto" });

  async function invite() {
    const sent = inviteAll(live.api, peopleIn(names.value, groups), false);
    const made = await sent.finally(() => Promise.all([invited(), live.recount()]));
    names.value = "";
    const ready = made.filter(({ url }) => url).length;
    const rest = ready < made.length ? ", but some of them cannot be shown" : "";
    return `${counted(ready, "link")} ready. Earlier links work as before${rest}.`;
  }

  const columns = groups.length
    ? ` To say which group they are in, paste further columns from a spreadsheet: ${groups.join(", ")}.`
    : "";
  const about = `One name or address to a line. Nothing is sent to them.${columns}`;
  return [
    await withoutLinks(live, names),
    actionForm(invite, field("People to invite", names, about), submitButton("Make links")),
  ];
}

/** An export holds no keys, so a panel that was restored has its people, and none of them has a link. */
async function withoutLinks(live, names) {
  const { api, study, progress } = live;
  if (study.access === "open" || progress.invited) return null;
  const { total } = await api.call("GET", "/annotators", { query: { excluded: false, limit: 1 } });
  if (!total) return null;
  const { outcome, act } = actions();
  const fillIn = act(async () => {
    const everyone = await api.all("/annotators", "annotators", { excluded: false });
    names.value = everyone.map(({ id }) => id).join("\n");
    names.focus();
  });
  const element = h(
    "div",
    { class: "notice" },
    h("p", null, `The study has ${people(total)} without a link. Links are not restored with an export.`),
    h("div", null, button("Fill in their names", fillIn)),
    outcome,
  );
  live.watch(({ progress: { invited } }) => Object.assign(element, { hidden: invited > 0 }));
  return element;
}
