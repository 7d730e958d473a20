// The bar above the ballot: choosing a language, suggesting an idea, and stopping.

import { fill, select } from "../shared/dom.js";
import { languageName } from "../shared/format.js";
import { finishButton } from "./leaving.js";
import { suggestButton } from "./proposals.js";
import { LANGUAGES, language, primary, say, switchLanguage, wantedLanguages } from "./words.js";

/**
 * A study with translations offers its own languages. Otherwise only the page's words can change. `link` is
 * where to go for someone who has done enough.
 */
export function showToolbar({ languages, language: ofTexts }, link) {
  const wanted = wantedLanguages().map(primary);
  const isTranslated = languages?.some((tag) => primary(tag) === language);
  const offered = languages ? [...languages, ...(isTranslated ? [] : [language])] : LANGUAGES;
  const followsTexts = languages && (isTranslated || wanted[0] === primary(ofTexts));
  const chooser = select(
    { "aria-label": say("Language"), onchange: () => switchLanguage(chooser.value) },
    offered.map((tag) => [tag, languageName(tag)]),
    followsTexts ? ofTexts : language,
  );
  fill(document.querySelector("#toolbar"), suggestButton("quiet"), finishButton(link, "quiet"), chooser);
}
