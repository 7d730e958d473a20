// Put a few options in order, by choosing them from the best down. Those left over may tie for last place.

import { keyButton, skip } from "../buttons.js";
import { SEVERAL_OPTIONS, picker } from "../picker.js";
import { language, say } from "../words.js";

export const about = {
  ...SEVERAL_OPTIONS,
  label: "Put a few options in order",
  question: "Which do you like most?",
  audited: true,
  support:
    "Support is how often in 100 an option is put above a random option, itself included, minus how often below.",
  leaderboard: "In an order, each option wins against those below it.",
};

export const leavesOutWithdrawn = true;

/** Options that have been withdrawn are not shown, and go last. */
export async function ask({ question: { options }, earlier, screen }) {
  const gone = options.filter((each) => each.withdrawn).map(({ id }) => id);
  const left = options.filter((each) => !each.withdrawn);
  if (left.length < 2) return earlier ?? { choice: "skip" };
  const answer = await screen((give) => draw(left, earlier?.order, give), { earlier });
  return answer.order ? { order: [...answer.order, ...gone] } : answer;
}

/** In other languages an ordinal changes with its sentence, so those get the bare number. */
const ordinal = (place) =>
  language === "en" ? (["1st", "2nd", "3rd"][place] ?? `${place + 1}th`) : `${place + 1}`;

/** Such as "2nd", or "=3rd" for a tie. */
function markIn(order, id) {
  const place = order.findIndex((entry) => [entry].flat().includes(id));
  if (place < 0) return null;
  return `${Array.isArray(order[place]) ? "=" : ""}${ordinal(order.slice(0, place).flat().length)}`;
}

function draw(options, earlierOrder, give) {
  let chosen = [];
  const rest = () => options.map(({ id }) => id).filter((id) => !chosen.includes(id));
  // The last option needs no choosing.
  const isWhole = () => rest().length <= 1;
  const order = () => (isWhole() ? [...chosen, ...rest()] : [...chosen, rest()]);
  const submit = (button) => give({ order: order() }, button);

  const tieLabel = new Text();
  const tie = keyButton(submit, ["T"], "button quiet", tieLabel);
  const confirm = keyButton(submit, [], "button primary", say("Confirm order"));
  const { elements, update } = picker(options, pick, tie, confirm, skip(give));

  function pick(id) {
    chosen = chosen.includes(id) ? chosen.slice(0, chosen.indexOf(id)) : [...chosen, id];
    show(isWhole() ? order() : chosen);
    if (isWhole()) confirm.focus();
  }

  function instruction() {
    if (isWhole()) return say("Confirm, or choose one again to undo.");
    return chosen.length
      ? say("Which comes {place}?", { place: ordinal(chosen.length) })
      : say("Choose them in order, best first.");
  }

  function show(marked) {
    update(instruction(), (id) => markIn(marked, id));
    tieLabel.data = chosen.length ? say("The rest are equal") : say("All are equal");
    tie.hidden = tie.disabled = isWhole();
    confirm.hidden = !isWhole();
  }

  show(earlierOrder ?? []);
  return elements;
}
