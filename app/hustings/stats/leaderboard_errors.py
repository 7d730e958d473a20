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
    count, total, _ = tally.sums
    information = likelihood.curvature / pairs.count
    leverage = information * graph.resistance(inverse)
    model = noise * inverse.diagonal()
    pair_repeats = tally.per_pair(count**2 / tally.people) / pairs.count
    prior = noise * likelihood.curvature * fit.one_sided

    named = tally.annotator != ANONYMOUS
    slope, offset = likelihood.slope, likelihood.offset
    unnamed = tally.select(~named).sums
    unnamed_pair = tally.pair[~named]
    squares = _squared_residuals(slope[unnamed_pair], offset[unnamed_pair], *unnamed)
    singles = np.bincount(unnamed_pair, squares, len(slope))
    residuals = _by_annotator(tally, slope[tally.pair] * total + offset[tally.pair] * count)
    clustered = sandwich(
        _gram(graph.incidence.T.tocsr() @ residuals) + graph.laplacian(singles + prior * pair_repeats)
    )

    squares = _squared_residuals(slope, offset, pairs.count, pairs.total, pairs.squares)
    padding = 2 * noise * likelihood.curvature * leverage
    independent = np.minimum(sandwich(graph.laplacian(squares + prior + padding)), model)

    people, inflation, repeats = _concentration(graph, tally, information, leverage, pair_repeats, inverse)
    worst = model * inflation
    scaled = clustered + (clustered + independent / people) / np.maximum(people - 1, 1e-9)
    variance = np.maximum(np.maximum(clustered, independent), np.minimum(scaled, worst))
    return Errors(variance, worst, model * repeats, people)


def _squared_residuals(
    slope: Floats, offset: Floats, count: Floats, total: Floats, squares: Floats
) -> Floats:
    return np.maximum(slope**2 * squares + 2 * slope * offset * total + offset**2 * count, 0)


def _by_annotator(tally: PairTally, values: Floats) -> sparse.csr_array:
    """One value per cell as a [pairs, annotators] matrix, without the anonymous cells."""
    rows = np.append(tally.starts, len(values))
    values = np.where(tally.annotator == ANONYMOUS, 0, values)
    columns = np.maximum(tally.annotator, 0)
    return sparse.csr_array((values, columns, rows), (len(tally.starts), int(columns.max()) + 1))


def _gram(matrix: sparse.csr_array) -> Floats:
    """matrix @ matrix', by whichever of sparse and dense arithmetic does less work."""
    size, columns = matrix.shape
    by_column = matrix.T.tocsr()
    filled = np.diff(by_column.indptr).astype(float)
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
    counts = _by_annotator(tally, tally.sums[0]).T
    singles = tally.per_pair(tally.sums[0] * (tally.annotator == ANONYMOUS))
    deviation = np.sqrt(information)

    def measure(influence: Any) -> Floats:
        """From the standard deviation that one answer to each pair adds to each score, [pairs, scores]."""
        added = influence**2
        total = tally.pairs.count @ added
        shares = ((counts @ added) ** 2).sum(axis=0) + singles @ added**2
        together = ((counts @ influence) ** 2).sum(axis=0) + singles @ added
        return np.stack(
            [total**2 / shares, together / total, (tally.pairs.count * pair_repeats) @ added / total]
        )

    own = abs(graph.incidence)
    result = measure(sparse.diags_array(deviation) @ own)
    if (counts @ leverage).max() > SLIGHT_LEVERAGE:
        reach = inverse.diagonal() * (own.T @ (information * tally.pairs.count))
        distant, step = np.flatnonzero(reach > FAR_REACHING), max(BLOCK // max(counts.shape), 1)
        for start in range(0, len(distant), step):
            scores = distant[start : start + step]
            result[:, scores] = measure(deviation[:, None] * np.abs(graph.incidence @ inverse[:, scores]))
    return result
