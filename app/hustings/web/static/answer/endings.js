// What the annotator sees after a ballot's last question, from where Back leads to it, or in place of a ballot.

import { sleep } from "../shared/api.js";
import { h, showMessage } from "../shared/dom.js";
import { backButton, pressShortcut } from "./buttons.js";
import { finishButton, leaveFor, tellParent } from "./leaving.js";
import { suggestButton } from "./proposals.js";
import { say } from "./words.js";

/** Seconds before the page moves on by itself, in which to think better of the last answer. */
const PAUSE = 5;
/** Seconds for which Back stays on a page that does not move on. The service allows longer, for choosing. */
const BACK_OFFERED = 120;

const saved = (next) => [say("Your answers are saved."), next && ` ${next}`];

/** `back` is called when Back is pressed. Without it there is no such button. */
function showEnding(title, text, { back, isSaved = true }, ...buttons) {
  const undo = back && backButton(back, "");
  showMessage(title, text, h("div", { class: "cluster centred" }, undo, buttons));
  const message = document.querySelector(".message");
  message.classList.toggle("saved", isSaved);
  message.addEventListener("keydown", pressShortcut);
  if (undo && isSaved) sleep(BACK_OFFERED).then(() => undo.remove());
  return message;
}

export function showSaving(back) {
  showEnding(say("Saving your answers…"), say("Please keep this page open."), { back, isSaved: false });
}

/** Thank someone who has no more to answer, and send them on to their link. It takes a receipt or a refusal. */
export function thank({ completion_url: link, screened_out: isScreenedOut }, back) {
  // Someone who may want to suggest an idea goes on in their own time.
  const suggest = !isScreenedOut && suggestButton("");
  const sendsOn = link && !suggest;
  const next = sendsOn ? say("You will be sent on in a moment.") : !link && say("You can close this page.");
  const finish = finishButton(link, "primary");
  const message = isScreenedOut
    ? showEnding(say("This study has no more questions for you"), next, { isSaved: false }, finish)
    : showEnding(say("Thank you"), saved(next), { back }, suggest, finish);
  tellParent(isScreenedOut ? "screened_out" : "finished", link);
  // Going back takes the message off the page, and so calls off the redirect.
  if (sendsOn) sleep(PAUSE).then(() => message.isConnected && leaveFor(link));
}

/** Tell someone why they get no ballot. */
export function turnAway({ code }) {
  const thanks = say("Thank you for your interest.");
  const endings = {
    study_closed: [say("This study has closed"), `${say("It takes no more answers.")} ${thanks}`],
    study_full: [say("This study is full"), `${say("It has all the people that it needs.")} ${thanks}`],
    quota_full: [
      say("Your group is full"),
      `${say("The study has enough people from your group.")} ${thanks}`,
    ],
    too_few_candidates: [say("There is nothing to vote on yet"), say("Please come back later.")],
    study_not_found: [
      say("This study does not exist"),
      say("It may have been deleted, or the link may be mistyped."),
    ],
    invalid_key: [
      say("This link does not work"),
      say("It may be incomplete, or have been replaced. Ask for a new one."),
    ],
    invitation_required: [
      say("This study is by invitation"),
      say("Please use the personal link that you were sent."),
    ],
  };
  // All that the page sends before the first question comes from its link.
  endings.invalid_request = endings.fields_required = endings.forbidden = endings.invalid_key;
  const advice = say("Please reload this page. If that does not help, tell whoever sent you the link.");
  const [title, text] = endings[code] ?? [say("Something went wrong"), advice];
  showMessage(title, text, suggestButton("primary"));
  tellParent("turned_away");
}

/** Between two ballots. Resolves when it is time for the next. */
export function offerNext({ ballot, ballots }, link, back) {
  return new Promise((onclick) => {
    const next = (label) => h("button", { class: link ? "button" : "button primary", onclick }, label);
    if (ballots === null) {
      showEnding(
        say("Thank you"),
        saved(say("You can stop here, or go on.")),
        { back },
        next(say("Answer more")),
        finishButton(link, "primary"),
      );
      tellParent("may_finish", link);
    } else if (back) {
      showEnding(
        say("Round {number} of {total} done", { number: ballot, total: ballots }),
        saved(say("The next round starts in a moment.")),
        { back },
        next(say("Go on")),
      );
      sleep(PAUSE).then(onclick);
    } else {
      onclick();
    }
  });
}
