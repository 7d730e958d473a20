// The dashboard: one sentence, then the evidence, all kept current.

import { loadType } from "../answer/question-types.js";
import { Api, persist } from "../shared/api.js";
import { announceRetry, fill, h, showMessage } from "../shared/dom.js";
import { followLinks, linkKey, studyPath } from "../shared/link.js";
import { committeePanel } from "./committee.js";
import { reportButton } from "./downloads.js";
import { effectsPanel } from "./effects.js";
import { filters } from "./filters.js";
import { groupsPanel } from "./groups.js";
import { heading } from "./heading.js";
import { judgesPanel } from "./judges.js";
import { layout } from "./layout.js";
import { leaderboardPanel } from "./leaderboard.js";
import { qualityPanel } from "./quality.js";
import { rankingPanel } from "./ranking.js";
import { segmentsPanel } from "./segments.js";
import { sharesPanel } from "./shares.js";
import { spreadPanel } from "./spread.js";
import { followStudy, loadStudy } from "./study.js";
import { verdict } from "./verdict.js";
import { View } from "./view.js";

const PANELS = [
  rankingPanel,
  effectsPanel,
  leaderboardPanel,
  judgesPanel,
  committeePanel,
  sharesPanel,
  spreadPanel,
  segmentsPanel,
  groupsPanel,
  qualityPanel,
];

async function load(api) {
  const view = new View(api);
  await loadStudy(view);
  view.asking = (await loadType(view.study.ask)).about;
  return view;
}

function draw(view) {
  view.verdict = verdict(view);
  document.querySelector(".masthead").append(reportButton(view));
  fill(
    document.querySelector("main"),
    h("div", { class: "top" }, heading(view), filters(view)),
    view.verdict.element,
    layout(view, PANELS.map((panel) => panel(view))),
  );
  followStudy(view, fail);
}

function fail(error) {
  document.querySelector(".report")?.remove();
  showMessage("This link does not work", error.message);
  if (error.status === undefined) throw error;
}

followLinks();
persist(() => load(new Api(linkKey() ?? "", studyPath())), announceRetry).then(draw, fail);
