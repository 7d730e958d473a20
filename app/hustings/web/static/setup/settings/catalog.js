// What each of a study's settings is called, and when it applies. The API's schema has their types and limits.
//
//   section   where its field goes
//   when      whether it applies to a study with these settings
//   choices   `[value, label]` entries, for a menu
//   none      what an empty field means
//   rows      for a text of several lines

const MARGINS = [
  [0.2, "Within 20 points: a rough guide"],
  [0.1, "Within 10 points"],
  [0.05, "Within 5 points"],
  [0, "Only the very best"],
];

const showsOptions = ({ kind }) => ["list", "features"].includes(kind);
const isDirections = ({ kind }) => kind === "directions";
const inSection = (section, entries) => entries.map((each) => ({ section, ...each }));

export const SETTINGS = [
  ...inSection("wording", [
    { name: "name", label: "Name of the study", placeholder: "Park budget", required: true },
    { name: "question", label: "Question", hint: "Shown above the options.", required: true },
  ]),
  ...inSection("goal", [
    { name: "top", label: "Winners wanted" },
    {
      name: "margin",
      label: "Good enough to win",
      hint: "How far behind the very best a winner may be. Closer takes more people.",
      choices: MARGINS,
      other: (margin) => `Within ${Number((100 * margin).toPrecision(10))} points`,
      when: (study) => !isDirections(study),
    },
    {
      name: "margin",
      label: "Good enough to win",
      hint: "How far behind the best, in the units of support.",
      when: isDirections,
    },
    {
      name: "committee_size",
      label: "Size of the set for everyone",
      hint: "Adds a question that checks the best set of this size.",
      none: "None",
      when: (study) => study.audited && !study.context_count,
    },
    {
      name: "speaks_for",
      label: "Results speak for",
      hint: "Speaking only for a panel, such as a jury, takes fewer people.",
      choices: [
        ["population", "A wider population"],
        ["panel", "Only those who answered"],
      ],
    },
    { name: "close_when_decided", label: "Close the study once it is decided" },
  ]),
  ...inSection("asking", [
    { name: "ask", label: "Type of question", when: showsOptions },
    { name: "questions_per_ballot", label: "Questions per person" },
    {
      name: "sampling",
      label: "Ask about",
      choices: [
        ["uniform", "All options evenly"],
        ["focus", "Mostly those that can still win"],
      ],
      when: ({ kind }) => kind === "list",
    },
    {
      name: "max_difference",
      label: "End of the slider",
      when: ({ ask, scale }) => ask === "pair" && scale === "difference",
    },
  ]),
  ...inSection("ballot", [
    {
      name: "markup",
      label: "Format of the options",
      choices: [
        ["plain", "Plain text"],
        ["markdown", "Markdown, with code, tables and maths"],
      ],
      when: showsOptions,
    },
    {
      name: "ballots_per_annotator",
      label: "Rounds per person",
      hint: "Each has that many questions again. Empty lets people go on.",
      none: "No limit",
    },
    { name: "reasons", label: "Let people give a reason with each answer" },
    {
      name: "proposals",
      label: "Let people suggest ideas",
      when: (study) => study.kind === "list" && !study.context_count,
    },
    { name: "proposals_per_annotator", label: "Ideas per person", when: ({ proposals }) => proposals },
  ]),
  ...inSection("people", [
    {
      name: "access",
      label: "Who may answer",
      choices: [
        ["open", "Anyone with the link"],
        ["invited", "Only people with a personal link"],
      ],
    },
    {
      name: "max_annotators",
      label: "Most people",
      hint: "Later ones are told that it is full.",
      none: "No limit",
    },
    {
      name: "hold_seconds",
      label: "Seconds that a place is held",
      hint: "For someone who has opened the ballot and not answered yet.",
      when: (study) => study.max_annotators || Object.keys(study.quotas ?? {}).length,
    },
    {
      name: "completion_url",
      label: "Completion link",
      hint: "Where a crowd platform wants finishers sent. {annotator} in it becomes their id.",
    },
  ]),
  ...inSection("welcome", [
    { name: "introduction", label: "Introduction", hint: "Shown first: who is asking, and why.", rows: 3 },
    {
      name: "consent",
      label: "Consent",
      hint: "Nobody gets a ballot without agreeing to this. Each agreement is recorded.",
      rows: 3,
    },
    { name: "instructions", label: "Instructions", hint: "Shown with the questions.", rows: 3 },
    {
      name: "language",
      label: "Written in",
      hint: "The language of the study’s own words, such as en or pt-BR.",
    },
  ]),
  ...inSection("checks", [
    {
      name: "checks_per_ballot",
      label: "Checks per round",
      hint: "Nobody gets a check twice. It takes about six to catch nearly all guessers.",
    },
    {
      name: "max_failed_checks",
      label: "Failures allowed",
      hint: "Whoever fails more is screened out. Without a number, failures only flag.",
      none: "Any number",
    },
    {
      name: "screen_out_url",
      label: "Screen-out link",
      hint: "Where a crowd platform wants those people sent.",
    },
  ]),
  ...inSection("statistics", [
    {
      name: "embedding",
      label: "Embedding model",
      hint: "Turns texts into vectors. Whoever runs the service says which are allowed.",
      when: ({ kind }) => kind === "features",
    },
    {
      name: "dimension",
      label: "Components to keep",
      none: "As usual",
      when: ({ kind }) => kind === "features",
    },
    {
      name: "threshold",
      label: "Threshold of a strong answer",
      hint: "Between 0 and 1.",
      none: "From the answers",
      when: (study) => isDirections(study) && study.scale === "graded",
    },
    { name: "response_model", label: "Noise in answers", when: isDirections },
  ]),
];
