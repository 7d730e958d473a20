// The catalog of settings, completed by the API's schema and by the types of question that it lists.

import { loadType } from "../../answer/question-types.js";
import { SETTINGS } from "./catalog.js";

let known;

/**
 * Resolves to `{ settings, defaults, types }`. Each setting also has its JSON schema as `rules`, and says
 * whether it `isNullable` and `canChange`. `types` has the `about` of each type of question.
 */
export async function loadSchema(api) {
  known ??= await describe((await api.call("GET", "../openapi.json")).components.schemas);
  return known;
}

async function describe({ NewStudy: { properties }, StudyChanges: changes }) {
  const loading = properties.ask.enum.map(async (name) => [name, (await loadType(name)).about]);
  const types = new Map(await Promise.all(loading));
  const complete = (setting) => {
    const { anyOf, ...own } = properties[setting.name];
    const choices =
      setting.name === "ask" ? [...types].map(([name, { label }]) => [name, label]) : setting.choices;
    const rules = { ...anyOf?.[0], ...own };
    return {
      ...setting,
      choices,
      rules,
      isNullable: Boolean(anyOf),
      canChange: setting.name in changes.properties,
    };
  };
  const all = SETTINGS.flatMap((each) => (each.name === "ask" ? [each, ...settingsOf(types)] : each));
  const defaults = Object.entries(properties).map(([name, rules]) => [name, rules.default ?? null]);
  return { settings: all.map(complete), defaults: Object.fromEntries(defaults), types };
}

/** Those that only some types of question take. */
function settingsOf(types) {
  const byName = new Map(
    [...types.values()].flatMap(({ settings }) => settings.map((each) => [each.name, each])),
  );
  return [...byName.values()].map((setting) => ({
    ...setting,
    section: "asking",
    choices: setting.choices && Object.entries(setting.choices),
    when: ({ ask }) => types.get(ask).settings.some(({ name }) => name === setting.name),
  }));
}

/** Whether a setting applies to a study. */
export const applies = ({ types }, { when }, study) =>
  !when || Boolean(when({ ...study, audited: types.get(study.ask).audited }));
