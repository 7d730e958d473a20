"""The uncertainty of leaderboard scores, with each annotator as one cluster of answers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse, special

from hustings.stats import bounds
from hustings.stats.arrays import Floats
from hustings.stats.leaderboard.fit import Fit
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.tally import ANONYMOUS, PairTally

BLOCK = 2**22
"""The most numbers in one dense slice of a matrix that has a row per annotator or per pair."""
CHEAP = 2**25
"""Up to this many cells times candidates, every pair's part in every score is followed exactly."""
FAR_REACHING = 1.2
"""A score whose variance is this many times what its own pairs would leave depends on distant pairs."""
SLIGHT_LEVERAGE = 0.01
"""With no annotator above this, every score rests on a hundred people or more."""


@dataclass(frozen=True)
class Errors:
    """Variances of the scores, and what they rest on. Every field is [size]."""

    variance: Floats
    """The estimate, clustered by annotator."""
    worst: Floats
    """If all of an annotator's answers erred together."""
    unit: Floats
    """What one annotator's answers to one pair can add to it."""
    people: Floats
    """The number of equally busy annotators that the score's evidence is worth."""
    fewest: Floats
    """The same if each one's answers erred together, when the busy ones would count for more."""

    def radius(self, guarantee: bounds.Guarantee, freedom: float) -> Floats:
        """Half-widths, for a noise level that was estimated with `freedom` degrees of freedom."""
        unit = np.maximum(self.unit, self.variance / self.people)
        anytime = bounds.radius(self.variance, unit, self.people, replace(guarantee, kind="anytime"))
        if guarantee.kind == "anytime":
            return anytime

        def student(freedom: Floats | float, variance: Floats) -> Floats:
            return np.asarray(-special.stdtrit(freedom, guarantee.error / 2) * np.sqrt(variance))

        # Few answers need padding and few people a long tail, but neither more than the worst case.
        padded = bounds.radius(self.variance, self.unit, self.people, guarantee)
        needed = np.maximum(padded, student(np.maximum(self.fewest - 1, 1), self.variance))
        ceiling = np.minimum(anytime, student(freedom, np.maximum(self.worst, self.variance)))
        return np.asarray(np.minimum(needed, ceiling))


def clustered_errors(graph: Graph, tally: PairTally, fit: Fit, inverse: Floats, noise: float) -> Errors:
    """The sandwich variance of Liang and Zeger (1986), made safe for few annotators.

    `inverse` is the pseudoinverse of the curvature and `noise` the variance of a numeric answer, or 1 for
    choices. Residuals vanish when one annotator alone decides a score, or when every answer is a tie. So
    the sandwich is scaled up towards the worst case as people become few, and is never less than if all
    answers were independent and a few more had gone the unexpected way.
    """

    def sandwich(meat: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", inverse @ meat, inverse))

    pairs, likelihood = tally.pairs, fit.likelihood
    count, total, squares = tally.sums
    information = likelihood.curvature / pairs.count
    leverage = information * graph.resistance(inverse)
    model = noise * inverse.diagonal()
    pair_repeats = tally.per_pair(count**2 / tally.people) / pairs.count
    prior = noise * likelihood.curvature * fit.one_sided

    slope, offset = likelihood.slope[tally.pair], likelihood.offset[tally.pair]
    residuals = _by_annotator(tally, slope * total + offset * count)
    squared = np.maximum(slope * (slope * squares + 2 * offset * total) + offset**2 * count, 0)
    singles = tally.per_pair(squared * (tally.annotator == ANONYMOUS))
    clustered = sandwich(_gram(graph.sides @ residuals) + graph.laplacian(singles + prior * pair_repeats))

    padding = 2 * noise * likelihood.curvature * leverage
    independent = np.minimum(sandwich(graph.laplacian(tally.per_pair(squared) + prior + padding)), model)

    inflation, unit, people, fewest = _concentration(
        graph, tally, information, leverage, pair_repeats, inverse
    )
    worst = model * inflation
    scaled = clustered + (clustered + independent / people) / np.maximum(people - 1, 1e-9)
    variance = np.maximum(np.maximum(clustered, independent), np.minimum(scaled, worst))
    return Errors(variance, worst, model * unit, people, fewest)


def _by_annotator(tally: PairTally, values: Floats) -> sparse.csr_array:
    """One value per cell as a [pairs, annotators] matrix, without the anonymous cells."""
    named = np.flatnonzero(tally.annotator != ANONYMOUS)
    rows = np.append(0, np.bincount(tally.pair[named], minlength=len(tally.starts)).cumsum())
    shape = len(tally.starts), int(tally.annotator.max(initial=0)) + 1
    return sparse.csr_array((values[named], tally.annotator[named], rows), shape)


def _gram(matrix: sparse.csr_array) -> Floats:
    """matrix @ matrix', by whichever of sparse and dense arithmetic does less work."""
    by_column = matrix.T.tocsr()
    filled = np.diff(by_column.indptr).astype(float)
    columns, size = by_column.shape
    if 200 * (filled @ filled) < size**2 * columns:
        return np.asarray((matrix @ by_column).toarray())
    gram, step = np.zeros((size, size)), max(BLOCK // size, 1)
    for start in range(0, columns, step):
        block = by_column[start : start + step].toarray()
        gram += block.T @ block
    return gram


def _concentration(
    graph: Graph,
    tally: PairTally,
    information: Floats,
    leverage: Floats,
    pair_repeats: Floats,
    inverse: Floats,
) -> Floats:
    """How each score's evidence is spread over annotators, [4, size].

    The rows are `worst` and `unit` of `Errors`, as multiples of the model's variance, then `people` and
    `fewest`. Those are Kish's effective numbers. A busy annotator's share lies between what it is when their
    answers err apart and when they err together, so `people` is the geometric mean of the two cases.

    In a large graph most scores are taken to rest on the candidate's own pairs. Where there is a
    bottleneck, whoever bridges it is counted properly.
    """
    count, counts = tally.pairs.count, _by_annotator(tally, tally.sums[0])
    singles = count - counts.sum(axis=1)
    deviation = np.sqrt(information)

    def measure(influence: Any) -> Floats:
        """From the standard deviation that one answer to each pair adds to each score, [scores, pairs]."""
        added = _square(influence)
        twice, unit = _square(added), count * pair_repeats**2

        def spread(by_annotator: Any) -> tuple[Floats, Floats]:
            total = by_annotator.sum(axis=1) + added @ singles
            return total, total**2 / (_square(by_annotator).sum(axis=1) + twice @ singles)

        (apart, many), (together, few) = spread(added @ counts), spread(_square(influence @ counts))
        return np.stack([together / apart, twice @ unit / apart**2, np.sqrt(many * few), few])

    sides = graph.sides
    own = sparse.csr_array((deviation[sides.indices], sides.indices, sides.indptr), sides.shape)
    result = measure(own)
    if (leverage @ counts).max() > SLIGHT_LEVERAGE:
        reach = inverse.diagonal() * np.asarray(own @ (deviation * count))
        every = graph.size * len(tally.keys) < CHEAP and not graph.anchored  # ratings have no bottleneck
        distant = np.flatnonzero((reach > FAR_REACHING) | every)
        step = max(BLOCK // max(counts.shape), 1)
        for start in range(0, len(distant), step):
            scores = distant[start : start + step]
            result[:, scores] = measure(np.abs(inverse[scores] @ sides) * deviation)
    return result


def _square(matrix: Any) -> Any:
    """Entry by entry. SciPy's own power would first sort a sparse matrix, which takes far longer."""
    if isinstance(matrix, np.ndarray):
        return matrix**2
    return sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
