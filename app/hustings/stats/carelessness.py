"""Telling careless annotators from careful ones by their own answers, and never by what others prefer."""

import numpy as np
from scipy import special

from hustings.stats.arrays import Bools, Floats, Ints

ONE_SIDED_CHANCE = 0.001
"""The most chance that someone who ignores the sides is called one-sided."""
FAILING_CHANCE = 0.0125
"""The share of careful people who may be flagged for the checks that they fail."""

_ONE_SIDED_SHARE = 0.85
_FEWEST_TIMED = 5
_GLANCE, _CHARACTERS_A_SECOND, _LONGEST = 0.5, 200, 20
_PACE_WEIGHT = (
    0.25  # against consistency. Many careful people are quick, so only the very quickest stand out.
)
_USUAL_SLIPS, _USUAL_CHECKS = 1, 20  # a prior: careful people fail 5% of checks


def is_one_sided(left: Ints, right: Ints) -> Bools:
    """From how often each person chose either side. Sides are drawn at random, so this is a sign test."""
    fewer, both = np.minimum(left, right), left + right
    return np.asarray(
        (both - fewer >= _ONE_SIDED_SHARE * both) & (2 * special.bdtr(fewer, both, 0.5) <= ONE_SIDED_CHANCE)
    )


def least_seconds(characters: Floats) -> Floats:
    """To skim so much at about 2,000 words a minute. A long text may show its worth before its end."""
    return np.asarray(np.minimum(_GLANCE + characters / _CHARACTERS_A_SECOND, _LONGEST))


def is_too_fast(hasty: Ints, timed: Ints) -> Bools:
    """From how many of each person's `timed` answers took less than the `least_seconds`."""
    return np.asarray((timed >= _FEWEST_TIMED) & (3 * hasty >= 2 * timed))


def leisure(spare: Floats, timed: Ints) -> Floats:
    """Each person's mean, from the sum over `timed` answers of log(seconds / `least_seconds`).

    Too few of those are held against nobody.
    """
    return np.where(timed >= _FEWEST_TIMED, (spare / np.maximum(timed, 1)).round(6), np.inf)


def consistency(person: Ints, question: Ints, candidate: Ints, outcome: Floats, people: int) -> Floats:
    """[people] how far each judges a candidate alike in different questions, in standard errors.

    A guesser's is 0 on average, and so is that of someone who met no candidate twice. For pairs, it falls
    with the number of circular triads (Kendall and Babington Smith, 1940). Any taste scores as its opposite.
    """
    width = int(candidate.max(initial=0)) + 1
    _, first, meeting = np.unique(question * width + candidate, return_index=True, return_inverse=True)
    score = np.bincount(meeting, outcome).astype(float)
    cells, cell = np.unique(person[first] * width + candidate[first], return_inverse=True)

    def over_two_meetings(values: Floats) -> Floats:
        products = (np.bincount(cell, values) ** 2 - np.bincount(cell, values**2)) / 2
        return np.asarray(np.bincount(cells // width, products, people))

    variance = over_two_meetings(score**2)
    return np.asarray(
        (over_two_meetings(score) / np.sqrt(np.where(variance > 1e-9, variance, np.inf))).round(6)
    )


def slip_rate(marked: Ints, failed: Ints, luck: Floats) -> float:
    """The share of checks that careful people fail, fitted by EM beside an unknown share of guessers.

    `luck` is the mean chance that a guess passes one of each person's checks. A single check cannot tell a
    slip from a guess, so whoever had only one counts as careful.
    """
    kinds, people = np.unique((marked * 1_024 + failed) * 1_024 + np.rint(luck * 1_000), return_counts=True)
    marked, failed = np.divmod(kinds.astype(np.int64) // 1_024, 1_024)
    luck, telling = (kinds % 1_024 / 1_000).clip(0.001, 0.999), people * (marked > 1)
    slips, guessers = _USUAL_SLIPS / _USUAL_CHECKS, 0.1
    for _ in range(100):
        evidence = failed * np.log((1 - luck) / slips) + (marked - failed) * np.log(luck / (1 - slips))
        guessing = telling * special.expit(special.logit(guessers) + evidence)
        careful = people - guessing
        slips = (careful @ failed + _USUAL_SLIPS) / (careful @ marked + _USUAL_CHECKS)
        guessers = guessing.sum() / (telling.sum() + 1)
    return slips


def fails_checks(
    marked: Ints, failed: Ints, luck: Floats, signs: tuple[Floats, Floats], typical: Bools
) -> Bools:
    """Who has a record as bad as only `FAILING_CHANCE` of careful people would have, with a failure in it.

    More failures are worse. Among equal numbers, two other `signs` of care decide: `consistency` and
    `leisure`. The `typical` people, against whom nothing else is known, show how often careful ones slip,
    and those of them who passed all their checks show what careful ones' signs are like.
    """
    typical, suspect = typical & (marked > 0), np.flatnonzero(failed)
    slips, clean = slip_rate(marked[typical], failed[typical], luck[typical]), typical & (failed == 0)

    def standing(values: Floats) -> Floats:
        """The share of the clean who are as low or lower."""
        return np.asarray((np.searchsorted(np.sort(values[clean]), values, "right") + 1) / (clean.sum() + 1))

    consistent, leisurely = map(standing, signs)
    as_low = standing(np.minimum(consistent, leisurely / _PACE_WEIGHT))[suspect]
    more, as_many = (special.bdtrc(failed[suspect] - less, marked[suspect], slips) for less in (0, 1))
    flagged = np.zeros(len(marked), bool)
    flagged[suspect] = more + (as_many - more) * as_low <= FAILING_CHANCE
    return flagged
