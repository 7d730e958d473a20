"""What the plans of list and features studies share."""

from collections.abc import Mapping
from functools import partial
from itertools import combinations

import numpy as np
from scipy import special

from hustings.designs.dealing import Dealer
from hustings.questions.base import Ask, question_type
from hustings.schemas.study import Settings
from hustings.stats import readings
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, hoeffding
from hustings.stats.plan import FOLLOWED, Moment, Outlook, Reading
from hustings.stats.preferences import Preferences

MOST_READINGS = 50  # of one candidate by one annotator; more would add little to a plan
_PEOPLE = 4_000  # imagined, to find the variance of a reading
_HANDS = 64  # different series of questions that those people are asked
_MOST_LISTED = 200  # sets that show one candidate; among more, drawing one twice hardly matters


def pool_outlook(
    settings: Settings, pool: int, direct: bool, moments: list[Moment], reading: Reading, answers: int
) -> Outlook:
    ask, followed = question_type(settings.ask), min(pool, FOLLOWED)
    correlation = np.eye(followed)
    assumes = "Each annotator scores every candidate at random, evenly over the scale."
    if ask.relative:
        correlation = (pool * correlation - 1) / (pool - 1)  # utilities add up to 0
        assumes = "Each annotator ranks the candidates in a random order of their own, and nobody ties."
    reach = ask.reach(np.full(followed, pool - 1.0), pool)
    return Outlook(pool, reach, correlation, False, direct, moments, reading, answers, assumes)


def pool_reading(settings: Settings, dealer: Dealer, pool: int, answers: float, contexts: int) -> Reading:
    """For an annotator who gives so many `answers` about a pool that is asked in so many contexts."""
    ask, size = question_type(settings.ask), int(dealer.size(pool))
    scores = ((2 * np.arange(_MOST_LISTED) + 1) / _MOST_LISTED - 1)[None]
    utilities = ask.utilities(Preferences(scores, scores, np.arange(_MOST_LISTED)), size, settings)
    between = float(np.mean(utilities**2))
    return Reading(
        each=answers * size / pool,
        between=between,
        within=max(ask.variance_of_guesses(settings, size) - between, 0),
        options=size,
        most=float(dealer.showing_one(pool)) * contexts,
        feels_ties=ask.relative,
        shown_ties=ask.allows_ties * 2 / size,  # on the answering page, only the last places can tie
    )


def chain_moments(pool: int, links: int, share: float, orders: int) -> list[Moment]:
    """For annotators of whom that `share` answer a chain of so many `links`, weighted as tallies do."""
    met = min(links + 1, pool)
    fewer, extra = divmod(2 * links, met)
    # How many readings a chain gives one candidate, and the chance of each number.
    times, chances = np.array([fewer, fewer + 1]), share * np.array([met - extra, extra]) / pool
    moments = []
    for order in range(1, orders + 1):
        enough = (times >= min(order, pool - 1)) & (chances > 0)
        if not enough.any():
            break
        total = np.repeat(times[enough], times[enough] + 1).astype(float)
        wins = np.concatenate([np.arange(each + 1.0) for each in times[enough]])
        chance = np.repeat(chances[enough], times[enough] + 1) / (
            total + 1
        )  # any number of wins is as likely
        powers = np.array([2 * wins - total if n % 2 else total for n in range(1, order + 1)])
        value = readings.power(powers, total, pool - 1)
        moments.append(_moment(chance, np.full_like(total, 1 / chance.sum()), value, pool))
    return moments


def set_moments(
    settings: Settings,
    dealer: Dealer,
    pool: int,
    contexts: int,
    dealt: Mapping[int, float],
    orders: int,
    apart: float = 0,
) -> list[Moment]:
    """For annotators who are `dealt` so many random sets of the pool, with these chances.

    In the share `apart` of the cases, no candidate is in two of their sets.
    """
    size, showing = int(dealer.size(pool)), float(dealer.showing_one(pool)) * contexts
    questions, most = (
        float(dealer.questions(pool)) * contexts,
        int(min(max(dealt), showing, 2 * MOST_READINGS)),
    )
    answers, times = _imagined_readings(settings, pool, contexts, size, most), np.arange(most + 1.0)
    hits = {length: (1 - apart) * _hypergeometric(questions, showing, length, most) for length in dealt}
    for length, odds in hits.items():
        odds[1] += apart * length * size / pool
    moments = []
    for order in range(1, orders + 1):
        needed = int(min(order, showing))
        ways = readings.falling(times, needed) if needed > 1 or dealer.by_readings else np.sign(times)
        chances, weights, values = [], [], []
        for count in range(needed, most + 1):
            powers = np.array([(answers[:count] ** n).sum(axis=0) for n in range(1, order + 1)])
            value = readings.power(powers, np.full(len(answers.T), float(count)), showing)
            for length, share in dealt.items():
                odds = hits[length]
                if share * odds[count] > 1e-9 * odds[needed:].sum():
                    chances.append(np.full_like(value, share * odds[count] / len(value)))
                    weights.append(np.full_like(value, ways[count] / (odds @ ways)))
                    values.append(value)
        if not chances:
            break
        chance, weight, value = map(np.concatenate, (chances, weights, values))
        moments.append(_moment(chance, weight / (chance @ weight), value, pool))
    return moments


def _hypergeometric(questions: float, showing: float, dealt: int, most: int) -> Floats:
    """The chances that 0 to `most` of those dealt show a candidate. The counts may be huge."""

    def falling_logs(count: float) -> Floats:
        terms = count - np.arange(dealt)
        return np.append(0.0, np.cumsum(np.log(terms, out=np.full(dealt, -np.inf), where=terms > 0)))

    times = np.arange(min(dealt, most) + 1)
    logs = falling_logs(showing)[times] + falling_logs(questions - showing)[dealt - times]
    logs += falling_logs(dealt)[times] - special.gammaln(times + 1)
    return np.asarray(np.pad(special.softmax(logs), (0, most + 1 - len(times))))


def _imagined_readings(settings: Settings, pool: int, contexts: int, size: int, count: int) -> Floats:
    """[count, people] readings of one candidate in different questions, by people who score at random."""
    ask: type[Ask] = question_type(settings.ask)
    rng, opponents = np.random.default_rng(0), min(pool - 1, _MOST_LISTED)
    own, others = (2 * np.arange(_PEOPLE) + 1) / _PEOPLE - 1, rng.uniform(-1, 1, (_PEOPLE, opponents))
    if (sets := special.comb(opponents, size - 1, exact=True)) <= _MOST_LISTED:
        listed = np.array(list(combinations(range(opponents), size - 1)), np.int64)
        questions = [rng.choice(sets * contexts, count, replace=False) % sets for _ in range(_HANDS)]
        chosen = listed[np.array(questions)]
    else:
        chosen = np.array([rng.random((count, opponents)).argsort()[:, : size - 1] for _ in range(_HANDS)])
    people = np.arange(_PEOPLE)
    asked = (others[people[:, None], chosen[people % _HANDS, turn]] for turn in range(count))
    return np.array([ask.utilities(Preferences.of_sets(own, each), size, settings)[:, 0] for each in asked])


def _moment(chance: Floats, weight: Floats, value: Floats, pool: int) -> Moment:
    """From the chance of each weight and value that one annotator can give a candidate."""
    mean, most, unit = (float(chance @ each) for each in (weight * value, weight**2, weight**3))
    variance = chance @ (weight * (value - mean)) ** 2
    return Moment(mean, float(variance), most, unit, partial(_hoeffding, unit, pool))


def _hoeffding(unit: float, pool: int, annotators: float, guarantee: Guarantee) -> float:
    each = np.asarray(unit / annotators**2)
    return float(hoeffding(each, each**-0.5, guarantee.split(pool)))
