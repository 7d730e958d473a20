"""Ties that people break at random, in answers that name a first and a last of several options.

The population model takes such a tie for a slip, and slips are as likely anywhere in an order. But people who
like many candidates equally slip only among those, and their favourite is worth less than the model says.

It shows when someone meets a candidate twice: one that came last then tends to come last again, more than
one that came first tends to come first. So the levels of a `TieRule`, and the part of the noise that remains
beside them, are sized to make the types' second meetings look like the annotators'.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hustings.stats.arrays import Floats, Ints
from hustings.stats.population.evidence import Evidence
from hustings.stats.population.ties import STRAY_PATTERNS, TieRule, centred_scores, minimum_near

SIMULATED_MEETINGS = 20_000
FEWEST_MEETINGS = 100
LEAST_GAIN = 2  # in log-likelihood, for the two levels to be believed: Akaike's criterion
LENIENCY = 0.4  # in standard deviations of the scores, like the bottom and the top below
STARTS = np.array([[-1.3, 0, 0.3], [-0.2, 1, 0.3], [-1.2, 1.2, 0.7]])
"""Each row is the bottom, the top, and the part of the noise that remains."""


class Meetings(NamedTuple):
    """n times that an annotator met a candidate in two answers of k options."""

    options: Ints  # [2, k, n] with that candidate first
    standings: Ints  # [2, n] 0 if it came last, 2 if it came first, and otherwise 1
    weights: Floats  # [n] each annotator's add up to their weight


def fit_hidden_ties(
    evidence: Evidence, weights: Floats, likings: Floats, noise: float, rng: np.random.Generator
) -> tuple[TieRule, Floats, float] | None:
    """The rule, with the likings and the noise that go with it, if the answers call for one."""
    meetings = _meetings(evidence)
    if len(meetings.weights) < FEWEST_MEETINGS:
        return None
    scores, shares = centred_scores(evidence, weights, likings), meetings.weights / meetings.weights.sum()
    # Well-liked candidates meet the top level and others the bottom, so they are counted apart.
    appeal = scores.mean(axis=0)[meetings.options[0, 0]]
    third = np.digitize(appeal, np.quantile(appeal, [1 / 3, 2 / 3]))
    seen = _patterns(meetings.standings, third, shares)

    chosen, types = (
        rng.choice(len(shares), SIMULATED_MEETINGS, p=shares),
        rng.integers(len(scores), size=SIMULATED_MEETINGS),
    )
    asked = meetings.options.take(chosen, axis=2)  # unlike an index, this leaves the long axis contiguous
    tastes, simulated_third = noise / np.sqrt(2) * rng.standard_normal(scores.shape), third[chosen]
    scale = float(np.std(scores + tastes))
    own = scores[types, asked] + LENIENCY * scale * rng.standard_normal(SIMULATED_MEETINGS)
    lasting, slips = tastes[types, asked], noise / np.sqrt(2) * rng.standard_normal(asked.shape)
    coins = 1e-9 * rng.random(asked.shape)

    def cross_entropy(point: Floats) -> float:
        """From the annotators' patterns of standings to the types'."""
        part = min(abs(point[2]), 1)
        perceived = np.clip(own + np.sqrt(1 - part**2) * lasting + part * slips, *scale * point[:2]) + coins
        beaten = (perceived[:, :1] > perceived).sum(axis=1, dtype=np.int8)
        standings = (beaten > 0).astype(np.int8) + (beaten == asked.shape[1] - 1)
        return float(
            -seen @ np.log(_patterns(standings, simulated_third) / SIMULATED_MEETINGS + STRAY_PATTERNS)
        )

    best = minimum_near(STARTS, cross_entropy, evaluations=50)
    without = min(cross_entropy(np.array([-np.inf, np.inf, part])) for part in (0, 0.5, 0.8, 1))
    if (without - cross_entropy(best)) / (shares @ shares) < LEAST_GAIN:
        return None
    (bottom, top), part = (scale * best[:2]).tolist(), float(np.clip(abs(best[2]), 0.01, 1))
    rule = TieRule(0, min(bottom, top), top, LENIENCY * scale)
    return rule, likings + np.sqrt(1 - part**2) * tastes, part * noise


def _patterns(standings: NDArray[np.signedinteger], third: Ints, weights: Floats | None = None) -> Floats:
    """[27] how often each two standings occur, in either order, in each third of the candidates."""
    return np.asarray(
        np.bincount(9 * third + 3 * standings.min(axis=0) + standings.max(axis=0), weights, 27), float
    )


def _meetings(evidence: Evidence) -> Meetings:
    """Each meeting with a candidate and the one before it, in answers of the commonest size above two."""
    sides, count = evidence.pairs.tocoo(), evidence.pairs.shape[1]
    keys, option = np.unique(evidence.answer[sides.row] * count + sides.col, return_inverse=True)
    outcome = sides.data * evidence.grades[sides.row]
    standing = (np.bincount(option, outcome >= 0) > 0).astype(np.int64) + (
        np.bincount(option, outcome <= 0) == 0
    )

    sizes = np.bincount(keys // count)
    size = int(np.bincount(sizes, sizes > 2).argmax()) or 3
    is_kept = sizes[keys // count] == size
    (answer, candidate), standing = np.divmod(keys[is_kept], count), standing[is_kept]
    annotator, weights = (
        each[evidence.begins_answer][answer] for each in (evidence.annotators, evidence.weights)
    )
    order = np.lexsort((candidate, annotator))
    again = np.flatnonzero((np.diff(annotator[order]) == 0) & (np.diff(candidate[order]) == 0))
    both = order[np.array([again, again + 1])][:, None]
    options = candidate[both - both % size + (both + np.arange(size)[:, None]) % size]
    _, owner, counts = np.unique(annotator[order[again]], return_inverse=True, return_counts=True)
    return Meetings(options, standing[both[:, 0]], weights[order[again]] / counts[owner])
