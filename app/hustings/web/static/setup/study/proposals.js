// The queue of what people have proposed: approving, editing and rejecting.

import { fill, h, select } from "../../shared/dom.js";
import { clipped, whole } from "../../shared/format.js";
import { actions, button, card } from "../controls.js";
import { termFields, termsIn } from "./terms.js";

const STATUSES = { pending: "Waiting", approved: "Approved", rejected: "Rejected" };

const proposalPage = (api, status = "pending", after) =>
  api.call("GET", "/proposals", { query: { status, after, limit: 25 } });

export async function proposalsCard(live) {
  const first = await proposalPage(live.api);
  if (!live.study.proposals && !Object.values(first.counts).some(Boolean)) return null;
  const about = "Nobody else sees an idea until you approve it. It is then an option on new ballots.";
  return card("Proposals", about, queue(live, first));
}

function queue(live, first) {
  const { api } = live;
  const list = h("ul", { class: "entries proposals" });
  const { outcome, act } = actions();
  const reload = act(async () => {
    const page = await proposalPage(api, chooser.value);
    fill(list);
    add(page);
  });
  const chooser = select({ "aria-label": "Which proposals", onchange: reload }, Object.entries(STATUSES));
  const more = button(
    "Show more proposals",
    act(async () => add(await proposalPage(api, chooser.value, next))),
  );
  let next;
  let counts;

  function recount(from, to) {
    if (from) counts[from] -= 1;
    if (to) counts[to] += 1;
    if (to) live.recount();
    for (const option of chooser.options)
      option.text = `${STATUSES[option.value]} (${whole(counts[option.value])})`;
  }

  function add(page) {
    ({ next, counts } = page);
    list.append(...page.proposals.map((proposal) => entry(api, proposal, recount)));
    more.hidden = next === null;
    recount();
  }

  add(first);
  const bar = h("div", { class: "cluster filter" }, chooser, button("Check for new ones", reload));
  return [bar, list, h("div", { class: "more" }, more), outcome];
}

/** `moved(from, to)` hears each change of status. The entry stays in view, to show what became of it. */
function entry(api, first, moved) {
  let proposal = first;
  const item = h("li");
  const { outcome, act } = actions();

  async function moderate(body) {
    const before = proposal.status;
    proposal = await api.call("PATCH", `/proposals/${proposal.id}`, { body });
    moved(before, proposal.status);
    show();
  }

  const approve = act(async () => {
    // One option without a cost would stop every result under a budget.
    const { candidates } = await api.call("GET", "/candidates", { query: { limit: 100 } });
    if (candidates.some(({ cost, retired }) => cost !== null && !retired)) edit({ asksCost: true });
    else await moderate({ status: "approved" });
  });
  const reject = act(() => moderate({ status: "rejected" }));
  const withdraw = act(async () => {
    if (confirm("Take it off every ballot and out of the results, for good?"))
      await moderate({ status: "rejected" });
  });

  function buttons({ status, candidate }) {
    if (status === "approved") return button("Withdraw", withdraw, "danger");
    if (candidate) return null;
    return [
      button("Approve", approve, "primary"),
      button("Edit", () => edit()),
      status === "pending" && button("Reject", reject),
    ];
  }

  function show() {
    const { text, submitted, status, candidate, annotator, excluded, similar } = proposal;
    const tag = status === "rejected" && candidate ? "Withdrawn" : STATUSES[status];
    fill(
      item,
      h(
        "div",
        { class: "stack tight" },
        h("p", { class: "passage", dir: "auto" }, text),
        text !== submitted && h("p", { class: "hint" }, "Sent as: ", h("bdi", null, submitted)),
        similar.map(resemblance),
        h(
          "div",
          { class: "cluster" },
          buttons(proposal),
          status !== "pending" && h("span", { class: status === "approved" ? "tag good" : "tag" }, tag),
          h(
            "span",
            { class: "hint" },
            "By ",
            h("bdi", null, clipped(annotator, 40)),
            excluded && ", who is excluded",
          ),
        ),
        outcome,
      ),
    );
  }

  function edit({ asksCost = false } = {}) {
    const area = h(
      "textarea",
      { "aria-label": "Wording", dir: "auto", rows: 3, maxlength: 1000, required: true },
      proposal.text,
    );
    const onsubmit = act(() =>
      moderate({ status: "approved", text: area.value, ...termsIn(new FormData(form)) }),
    );
    const label = asksCost ? "Approve" : "Approve as edited";
    const controls = [h("button", { class: "button primary" }, label), button("Cancel", show)];
    const form = h(
      "form",
      { class: "stack tight", onsubmit },
      area,
      asksCost && h("p", { class: "hint" }, "Other options have a cost. A budget needs one for this too."),
      termFields({}),
      h("div", { class: "cluster" }, controls),
      outcome,
    );
    fill(item, form);
    (asksCost ? form.elements.cost : area).focus();
  }

  show();
  return item;
}

const resemblance = ({ kind, text }) =>
  h(
    "p",
    { class: "warning" },
    `Worded much like ${kind === "candidate" ? "the option" : "another proposal"}: `,
    h("bdi", null, clipped(text, 160)),
  );
