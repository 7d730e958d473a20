"""Which answers may err together, and on how many people each score therefore rests."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.leaderboard.borrowing import MOST_CHANGE, most_doubtful, spot_checks
from hustings.stats.leaderboard.covariance import Covariance, Exact
from hustings.stats.leaderboard.tally import ANONYMOUS, PairTally

CHEAP, AFFORDABLE = 2**22, 2**25
"""Cells times candidates, up to which each pair's part in each score is followed: always, and if needed."""
BUSY = 0.01
"""It is needed if one annotator gave over this share of the answers, since their distant ones then add up."""
BUSY_AMONG_MANY = 100
"""Where errors are sampled, so many answers are enough."""
FAR_REACHING = 1.1, 1.2
"""A score whose variance is this many times what its own pairs would leave begins to depend on distant pairs,
and then is taken to do so fully."""
SLIGHT_LEVERAGE = 0.01
"""With no annotator above this, every score rests on a hundred people or more."""
_CELLS_AT_ONCE = 2**18  # few enough for the products to stay in the processor's cache
_CERTAIN = 1e-30  # the dependence of answers that leave no error, which keeps ratios of variances defined


@dataclass(frozen=True)
class Clusters:
    """Which answers may err together: each annotator's, or in a panel none. Every field is [C]."""

    tally: PairTally
    is_single: Bools  # each of the cell's answers is a cluster of its own
    scale: Floats | None  # of one answer's error, unless it is 1 for all

    @classmethod
    def of(cls, tally: PairTally) -> "Clusters":
        if tally.dependence is None:
            return cls(tally, tally.annotator == ANONYMOUS, tally.weights)
        scale = np.sqrt(np.maximum(tally.dependence, _CERTAIN))
        return cls(
            tally, np.ones(len(scale), bool), scale if tally.weights is None else scale * tally.weights
        )

    def scaled(self, values: Floats, power: int = 1) -> Floats:
        """One value per cell, times that power of its `scale`."""
        return values if self.scale is None else values * self.scale**power

    def mean(self, sums: Floats) -> Floats:
        """[P] the sum of one value per cell, for each unit of the pair's weight."""
        return self.tally.per_pair(sums) / self.tally.pairs.count

    def singles(self, values: Floats) -> Floats:
        """[P] the sum of one value per cell, over those of single answers."""
        if not self.is_single.any():
            return np.zeros(len(self.tally.pairs.count))
        return self.tally.per_pair(values * self.is_single)

    def by_annotator(self, values: Floats) -> sparse.csr_array:
        """One value per cell as a [pairs, annotators] matrix, without the cells of single answers."""
        named, annotators, rows = self._named
        return sparse.csr_array(
            (values[named], annotators, rows), (len(rows) - 1, annotators.max(initial=0) + 1)
        )

    @cached_property
    def _named(self) -> tuple[Bools | slice, Ints, Ints]:
        """Which cells `by_annotator` has, their columns, and where each row starts."""
        rows = np.append(0, self.tally.per_pair(~self.is_single).cumsum())
        named = ~self.is_single if self.is_single.any() else slice(None)
        return named, self.tally.annotator[named], rows.astype(np.int32)

    @cached_property
    def repeats(self) -> Floats:
        """[P] how much of one cluster a pair typically has."""
        counts, together = self.tally.counts, np.where(self.is_single, 1, self.tally.repeats)
        together *= counts
        return self.mean(self.scaled(together, 2)) / self.mean(self.scaled(counts))


def _follows_every_pair(covariance: Covariance, tally: PairTally) -> bool:
    """Whether `concentration` does so for every score, far-reaching or not. Borrowed rows are affordable."""
    work = covariance.graph.size * len(tally.keys)
    if (is_exact := isinstance(covariance, Exact)) and not CHEAP <= work < AFFORDABLE:
        return work < CHEAP
    busiest = np.bincount(tally.annotator - ANONYMOUS, tally.counts)[1:].max(initial=0)
    is_busy = busiest > BUSY * tally.answers or (busiest > BUSY_AMONG_MANY and not is_exact)
    return tally.dependence is not None or bool(is_busy)


def concentration(
    clusters: Clusters,
    information: Floats,
    leverage: Floats,
    covariance: Covariance,
    widths: Callable[[Floats], Floats],
) -> Floats:
    """How each score's evidence is spread over annotators, [4, size].

    The rows are `worst` and `unit` of `Errors`, as multiples of the model's variance, then `people` and
    `fewest`. Those are Kish's effective numbers. A busy annotator's share lies between what it is when their
    answers err apart and when they err together, so `people` is the geometric mean of the two cases.

    Where many people compare a well-mixed set of candidates, scores are taken to rest on their own pairs.
    Where there is a bottleneck, whoever bridges it is counted properly. `widths` gives the intervals that
    would follow from a result, by which borrowed rows are judged.
    """
    graph, tally, count = covariance.graph, clusters.tally, clusters.tally.pairs.count
    sizes, variances = clusters.scaled(tally.counts), clusters.scaled(tally.counts, 2)
    counts, squares = clusters.by_annotator(sizes), clusters.by_annotator(variances)
    singles, fourths = clusters.singles(variances), clusters.singles(clusters.scaled(variances, 2))
    unit = tally.per_pair(variances) * clusters.repeats**2
    deviation = np.sqrt(information)

    def measure(influence: Any) -> Floats:
        """From the standard deviation that one answer to each pair adds to each score, [scores, pairs]."""
        added = _square(influence)
        twice = _square(added)

        def spread(by_annotator: Any) -> tuple[Floats, Floats]:
            total = by_annotator.sum(axis=1) + added @ singles
            return total, total**2 / (_square(by_annotator).sum(axis=1) + twice @ fourths)

        (apart, many), (together, few) = spread(added @ squares), spread(_square(influence @ counts))
        return np.stack([together / apart, twice @ unit / apart**2, np.sqrt(many * few), few])

    sides = graph.sides
    own = sparse.csr_array(
        (np.abs(sides.data) * deviation[sides.indices], sides.indices, sides.indptr), sides.shape
    )
    step = max(graph.size * _CELLS_AT_ONCE // len(tally.keys), 1)
    result = np.hstack([measure(own[start : start + step]) for start in range(0, own.shape[0], step)])
    follows = _follows_every_pair(covariance, tally)
    if (leverage @ counts).max() <= SLIGHT_LEVERAGE and (tally.dependence is None or not follows):
        return result
    reach = covariance.variances * np.asarray(_square(own) @ count)
    every = follows and not graph.anchored  # ratings have no bottleneck
    weight = np.ones(len(reach)) if every else np.interp(reach, FAR_REACHING, [0, 1])
    if not isinstance(covariance, Exact):  # `reach` is then rough, and to follow more scores costs little
        weight[:] = weight.any()
    whole, misfit, width = result.copy(), np.zeros(len(reach)), max(counts.shape)
    for places, rows in covariance.rough_rows(np.flatnonzero(weight), width):
        whole[:, places] = measure(abs(rows @ sides) * deviation)
        misfit[places] = rows[np.arange(len(places)), places] / covariance.variances[places] - 1

    def follow_exactly(scores: Ints) -> None:
        for places, rows in covariance.rows_in_blocks(scores, width):
            whole[:, places] = measure(abs(rows @ sides) * deviation)

    follow_exactly(doubtful := most_doubtful(misfit, whole[2], len(count)))
    borrowed = np.setdiff1d(np.flatnonzero(weight * covariance.borrows), doubtful)
    if len(checked := spot_checks(borrowed, len(count))):
        before = widths(whole)
        follow_exactly(checked)
        if not np.allclose(before, widths(whole), rtol=MOST_CHANGE, atol=0):
            follow_exactly(np.setdiff1d(borrowed, checked))
    return np.asarray(result + weight * (whole - result))


def _square(matrix: Any) -> Any:
    """Entry by entry. SciPy's own power would first sort a sparse matrix, which takes far longer."""
    if not isinstance(matrix, sparse.csr_array):
        return matrix**2
    return sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
