"""Where in their order people tie.

The population model explains a tie as a margin too small to notice, so its types still prefer their very
best candidate to most of their good ones. People who think in levels, such as agree, pass and disagree, do
not: all that they agree with is equally good, and their favourite is worth far less than the model says.

Single answers cannot tell the two apart, but chains of them (A-B, B-C, C-D) can: with three levels, nobody
wins three times running. So after the fit, each type gets a top and a bottom level within which everything
ties, sized to make the types' chains of answers look like the annotators'.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize
from scipy.sparse import csgraph, linalg

from hustings.stats.arrays import Floats, Ints
from hustings.stats.population.evidence import Evidence

FEWEST_TIES = 0.05  # as a share of the answers; fewer hardly change a utility
ENOUGH_CHAINED = 100
"""Annotators with a chain, unless most have one. Questions that are drawn apart form chains only by chance,
and a few of those know less about ties than the band does, which all the answers went into."""
SIMULATED_CHAINS = 20_000
STRAY_PATTERNS = 1e-4  # the chance of any pattern by a slip, so that one slip cannot rule a fit out
STARTS = np.array(
    [
        [-1.3, 0, 1.2, 0.7],
        [-0.2, 1, 1.2, 0.7],
        [-0.8, 0.5, 3, 0.4],
        [-1.3, 1.1, 0.3, 0.4],
        [-2.5, 2.5, 0.7, 0.2],
    ]
)
"""The search has local optima, so it starts from a large top level, a large bottom one, three levels,
many, and none. Each row is the bottom, top, band and leniency, in standard deviations of the scores."""


@dataclass(frozen=True)
class TieRule:
    """When a type calls two scores a tie. Scores count from the type's mean, plus its own leniency."""

    band: float  # between the levels, a margin within this of 0 is a tie
    bottom: float = -np.inf  # all scores below this tie
    top: float = np.inf  # and so do all above this
    leniency: float = 0  # its standard deviation between types
    plain_band: float | None = None  # with levels: the band that was fitted to the answers without them

    def band_between(self, left: Floats, right: Floats) -> Floats:
        """The margin up to which two scores tie: none across levels, and any within the top or the bottom."""
        level, other = ((each > self.top).astype(np.int8) - (each < self.bottom) for each in (left, right))
        return np.asarray(np.take([0, self.band, np.inf], (level == other) * (1 + np.abs(level))))


class Chains(NamedTuple):
    """n runs of m consecutive answers by one annotator, each sharing a candidate with the next."""

    candidates: Ints  # [m + 1, n]
    outcomes: Ints  # [m, n] 1 if the earlier candidate won, -1 if it lost, 0 for a tie
    weights: Floats  # [n] each annotator's add up to their weight


def fit_ties(
    evidence: Evidence, weights: Floats, likings: Floats, noise: float, band: float, rng: np.random.Generator
) -> TieRule:
    """For the types, noise and band that were fitted to the evidence. See `FittedPopulation`."""
    has_chains = evidence.pairs.shape[1] and not evidence.is_sorted and evidence.ratings is None
    if not has_chains or np.average(evidence.grades == 0, weights=evidence.weights) < FEWEST_TIES:
        return TieRule(band)
    short, long = _chains(evidence, 2), _chains(evidence, 3)
    chains = long if 2 * long.weights.sum() >= short.weights.sum() else short
    if chains.weights.sum() < min(ENOUGH_CHAINED, len(np.unique(evidence.annotators)) / 2):
        return TieRule(band)
    length, shares = len(chains.outcomes), chains.weights / chains.weights.sum()
    seen = _patterns(chains.outcomes, shares)

    # Random types answer the chains that were asked.
    asked = chains.candidates[:, rng.choice(len(shares), SIMULATED_CHAINS, p=shares)]
    scores = centred_scores(evidence, weights, likings)[
        rng.integers(len(likings), size=SIMULATED_CHAINS), asked
    ]
    margins = scores[:-1] - scores[1:] + noise * rng.standard_normal((length, SIMULATED_CHAINS))
    signs, sizes = np.sign(margins).astype(np.int8), np.abs(margins)
    leniencies, scale = rng.standard_normal(SIMULATED_CHAINS), float(scores.std())

    def rule_of(point: Floats) -> TieRule:
        bottom, top, width, leniency = (scale * point).tolist()
        return TieRule(abs(width), min(bottom, top), top, abs(leniency), band)

    def cross_entropy(point: Floats) -> float:
        """From the annotators' patterns of outcomes to the types'."""
        rule = rule_of(point)
        shifted = scores + rule.leniency * leniencies
        outcomes = signs * (sizes > rule.band_between(shifted[:-1], shifted[1:]))
        return float(-seen @ np.log(_patterns(outcomes) / SIMULATED_CHAINS + STRAY_PATTERNS))

    return rule_of(minimum_near(STARTS, cross_entropy, evaluations=100))


def minimum_near(starts: Floats, loss: Callable[[Floats], float], evaluations: int) -> Floats:
    """The best point that Nelder and Mead's search finds from any start. A simulated loss has no gradient."""

    def search(start: Floats) -> Floats:
        simplex = start + 0.3 * np.eye(len(start) + 1, len(start))
        return optimize.fmin(loss, start, xtol=0.03, maxfun=evaluations, disp=False, initial_simplex=simplex)

    return min(map(search, starts), key=loss)


def _patterns(outcomes: NDArray[np.signedinteger], weights: Floats | None = None) -> Floats:
    """[3^m] how often each sequence of m outcomes occurs among the columns."""
    codes = reduce(lambda code, outcome: 3 * code + outcome, outcomes + 1)
    return np.asarray(np.bincount(codes, weights, 3 ** len(outcomes)), float)


def _chains(evidence: Evidence, length: int) -> Chains:
    """All runs of `length` answers that pass through `length` + 1 different candidates."""
    order = np.argsort(evidence.annotators, kind="stable")
    rows = order[np.arange(length)[:, None] + np.arange(max(len(order) - length + 1, 0))]
    left, right = evidence.sides[:, rows]

    # Sides are shuffled, so start from the candidate that the second question does not show, and walk on.
    path = [np.where((left[0] == left[1]) | (left[0] == right[1]), right[0], left[0])]
    linked = evidence.annotators[rows[0]] == evidence.annotators[rows[-1]]
    for one, other in zip(left, right, strict=True):
        following = np.where(path[-1] == one, other, one)
        linked &= ((path[-1] == one) | (path[-1] == other)) & (following != path).all(axis=0)
        path.append(following)
    candidates = np.array(path)
    outcomes = np.sign(evidence.grades[rows]) * np.where(candidates[:-1] == left, 1, -1)
    _, owner, counts = np.unique(
        evidence.annotators[rows[0, linked]], return_inverse=True, return_counts=True
    )
    return Chains(
        candidates[:, linked], outcomes[:, linked], evidence.weights[rows[0, linked]] / counts[owner]
    )


def centred_scores(evidence: Evidence, weights: Floats, likings: Floats) -> Floats:
    """[T, N] each type's scores, less their mean over the candidates that are compared with each other."""
    scores = likings.copy()
    if evidence.vectors.shape[1]:
        # The evidence holds only differences between candidates' vectors, which is enough to recover them.
        vectors = [linalg.lsqr(evidence.pairs, column, iter_lim=50)[0] for column in evidence.vectors.T]
        scores += weights @ np.array(vectors) / evidence.vector_scale
    count, context = csgraph.connected_components(evidence.pairs.T @ evidence.pairs != 0, directed=False)
    sums = np.zeros((count, len(scores)))
    np.add.at(sums, context, scores.T)
    return np.asarray(scores - (sums.T / np.bincount(context))[:, context])
