"""The uncertainty of leaderboard scores, with each annotator as one cluster of answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from hustings.stats import bounds
from hustings.stats.arrays import Floats
from hustings.stats.leaderboard_fit import Fit
from hustings.stats.leaderboard_graph import Graph
from hustings.stats.leaderboard_tally import ANONYMOUS, PairTally

BLOCK = 2**22
"""The most numbers in one dense slice of a matrix that has a row per annotator or per pair."""
FAR_REACHING = 1.5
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
    repeated: Floats
    """If only their answers to the same pair did."""
    people: Floats
    """The number of equally busy annotators that the score's evidence is worth."""

    def radius(self, guarantee: bounds.Guarantee, freedom: float) -> Floats:
        """Half-widths, for a noise level that was estimated with `freedom` degrees of freedom."""
        if guarantee.kind == "anytime":
            unit = np.maximum(self.repeated, self.variance) / self.people
            return bounds.radius(self.variance, unit, self.people, guarantee)
        # A few people say little about their spread, but it cannot be more than the worst.
        ceiling = -special.stdtrit(freedom, guarantee.error / 2) * np.sqrt(
            np.maximum(self.worst, self.variance)
        )
        unit = self.repeated / self.people
        return np.asarray(np.minimum(bounds.radius(self.variance, unit, self.people, guarantee), ceiling))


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

    people, inflation, repeats = _concentration(graph, tally, information, leverage, pair_repeats, inverse)
    worst = model * inflation
    scaled = clustered + (clustered + independent / people) / np.maximum(people - 1, 1e-9)
    variance = np.maximum(np.maximum(clustered, independent), np.minimum(scaled, worst))
    return Errors(variance, worst, model * repeats, people)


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
    """How each score's evidence is spread over annotators, [3, size].

    The rows are the effective number of people (Kish's), and the factors by which the variance would grow
    if all of an annotator's answers erred together, or their repeats of a pair. Mostly a score rests on the
    candidate's own pairs. Where the graph has a bottleneck, whoever bridges it is counted properly.
    """
    count, counts = tally.pairs.count, _by_annotator(tally, tally.sums[0])
    singles = count - counts.sum(axis=1)
    deviation = np.sqrt(information)

    def measure(influence: Any) -> Floats:
        """From the standard deviation that one answer to each pair adds to each score, [scores, pairs]."""
        added = _square(influence)
        total = added @ count
        shares = _square(added @ counts).sum(axis=1) + _square(added) @ singles
        together = _square(influence @ counts).sum(axis=1) + added @ singles
        return np.stack([total**2 / shares, together / total, added @ (count * pair_repeats) / total])

    sides = graph.sides
    own = sparse.csr_array((deviation[sides.indices], sides.indices, sides.indptr), sides.shape)
    result = measure(own)
    if (leverage @ counts).max() > SLIGHT_LEVERAGE:
        reach = inverse.diagonal() * np.asarray(own @ (deviation * count))
        distant, step = np.flatnonzero(reach > FAR_REACHING), max(BLOCK // max(counts.shape), 1)
        for start in range(0, len(distant), step):
            scores = distant[start : start + step]
            result[:, scores] = measure(np.abs(inverse[scores] @ sides) * deviation)
    return result


def _square(matrix: Any) -> Any:
    """Entry by entry. SciPy's own power would first sort a sparse matrix, which takes far longer."""
    if isinstance(matrix, np.ndarray):
        return matrix**2
    return sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
