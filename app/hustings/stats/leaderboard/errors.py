"""The uncertainty of leaderboard scores, with each annotator as one cluster of answers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse, special

from hustings.stats import bounds
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.leaderboard.covariance import Covariance, Exact, in_blocks
from hustings.stats.leaderboard.fit import Fit
from hustings.stats.leaderboard.tally import ANONYMOUS, PairTally

CHEAP = 2**25
"""Up to this many cells times candidates, every pair's part in every score is followed exactly."""
FAR_REACHING = 1.1, 1.2
"""A score whose variance is this many times what its own pairs would leave begins to depend on distant pairs,
and then is taken to do so fully."""
SLIGHT_LEVERAGE = 0.01
"""With no annotator above this, every score rests on a hundred people or more."""
_CERTAIN = 1e-30  # the dependence of answers that leave no error, which keeps ratios of variances defined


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


@dataclass(frozen=True)
class _Clusters:
    """Which answers may err together: each annotator's, or in a panel none. Every field is [C]."""

    tally: PairTally
    is_single: Bools  # each of the cell's answers is a cluster of its own
    scale: Floats  # of one answer's error

    @classmethod
    def of(cls, tally: PairTally) -> "_Clusters":
        scale = np.ones(len(tally.keys)) if tally.weights is None else tally.weights
        if tally.dependence is None:
            return cls(tally, tally.annotator == ANONYMOUS, scale)
        return cls(tally, np.ones(len(scale), bool), scale * np.sqrt(np.maximum(tally.dependence, _CERTAIN)))

    def mean(self, values: Floats) -> Floats:
        """[P] the sum of one value per answer, for each unit of the pair's weight."""
        return self.tally.per_pair(self.tally.counts * values) / self.tally.pairs.count

    def singles(self, values: Floats) -> Floats:
        """[P] the sum of one value per cell, over those of single answers."""
        return self.tally.per_pair(values * self.is_single)

    def by_annotator(self, values: Floats) -> sparse.csr_array:
        """One value per cell as a [pairs, annotators] matrix, without the cells of single answers."""
        named, annotators, rows = self._named
        return sparse.csr_array(
            (values[named], annotators, rows), (len(rows) - 1, annotators.max(initial=0) + 1)
        )

    @cached_property
    def _named(self) -> tuple[Bools, Ints, Ints]:
        """Which cells `by_annotator` has, their columns, and where each row starts."""
        named = ~self.is_single
        rows = np.append(0, self.tally.per_pair(named).cumsum())
        return named, self.tally.annotator[named].astype(np.int32), rows.astype(np.int32)

    @cached_property
    def repeats(self) -> Floats:
        """[P] how much of one cluster a pair typically has."""
        each = np.where(self.is_single, 1, self.tally.repeats)
        return self.mean(self.scale**2 * each) / self.mean(self.scale)


def clustered_errors(tally: PairTally, fit: Fit, covariance: Covariance, noise: float) -> Errors:
    """The sandwich variance of Liang and Zeger (1986), made safe for few annotators.

    `noise` is the variance of a numeric answer, or 1 for choices. Residuals vanish when one annotator alone
    decides a score, or when every answer is a tie. So the sandwich is scaled up towards the worst case as
    people become few, and is never less than if all answers were independent and a few more had gone the
    unexpected way.
    """
    graph, sandwich = covariance.graph, covariance.sandwich
    pairs, likelihood, clusters = tally.pairs, fit.likelihood, _Clusters.of(tally)
    weights = 1 if tally.weights is None else tally.weights
    count, total, squares = tally.sums if tally.weights is None else tally.sums / weights
    information = likelihood.curvature / pairs.count
    leverage = information * covariance.resistance()
    unevenness = clusters.mean(clusters.scale**2)  # 1 without weights
    model = noise * (
        covariance.variances if tally.weights is None else sandwich(likelihood.curvature * unevenness)
    )
    prior = noise * likelihood.curvature * fit.one_sided

    slope, offset = likelihood.slope[tally.pair], likelihood.offset[tally.pair]
    residuals = clusters.by_annotator(clusters.scale * (slope * total + offset * count))
    squared = clusters.scale**2 * np.maximum(
        slope * (slope * squares + 2 * offset * total) + offset**2 * count, 0
    )
    singles = clusters.singles(squared) + prior * clusters.repeats * clusters.mean(clusters.scale)
    clustered = sandwich(singles, graph.sides @ residuals)

    padding = 2 * noise * likelihood.curvature * leverage * clusters.mean(np.square(weights))
    independent = sandwich(tally.per_pair(squared) + (prior + padding) * unevenness)
    independent = np.minimum(independent, model)

    inflation, unit, people, fewest = _concentration(clusters, information, leverage, covariance)
    worst = model * inflation
    scaled = clustered + (clustered + independent / people) / np.maximum(people - 1, 1e-9)
    variance = np.maximum(np.maximum(clustered, independent), np.minimum(scaled, worst))
    return Errors(variance, worst, model * unit, people, fewest)


def unasked_step(tally: PairTally, fit: Fit, covariance: Covariance, noise: float | None) -> Floats:
    """[size] how far one unexpected answer from a panel's member can move each score, to first order.

    A variance knows only the answers that were given. It says too little where a member has a few questions
    left, or has answered so few that they have not met every candidate. `noise` is None for choices.
    """
    assert tally.dependence is not None and tally.weights is not None
    graph = covariance.graph
    # Once a member has answered everything, a candidate gets only its share of their weight.
    share = np.minimum(tally.per_annotator(tally.counts) * (2 - graph.anchored) / graph.size, 1)
    share[tally.annotator == ANONYMOUS] = 1
    weight = (tally.weights * share)[tally.dependence > 0].max(initial=0)
    slope, offset = fit.likelihood.slope, fit.likelihood.offset
    surprise = (slope + np.abs(offset)).max() if noise is None else np.sqrt(noise)
    return np.asarray(weight * surprise * covariance.widest_influence())


def _concentration(
    clusters: _Clusters, information: Floats, leverage: Floats, covariance: Covariance
) -> Floats:
    """How each score's evidence is spread over annotators, [4, size].

    The rows are `worst` and `unit` of `Errors`, as multiples of the model's variance, then `people` and
    `fewest`. Those are Kish's effective numbers. A busy annotator's share lies between what it is when their
    answers err apart and when they err together, so `people` is the geometric mean of the two cases.

    In a large graph most scores are taken to rest on the candidate's own pairs. Where there is a
    bottleneck, whoever bridges it is counted properly.
    """
    graph, tally, count = covariance.graph, clusters.tally, clusters.tally.pairs.count
    sizes, variances = clusters.scale * tally.counts, clusters.scale**2 * tally.counts
    counts, squares = clusters.by_annotator(sizes), clusters.by_annotator(variances)
    singles, fourths = clusters.singles(variances), clusters.singles(variances * clusters.scale**2)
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
    result = measure(own)
    is_small = isinstance(covariance, Exact) and graph.size * len(tally.keys) < CHEAP
    if (leverage @ counts).max() <= SLIGHT_LEVERAGE and (tally.dependence is None or not is_small):
        return result
    reach = covariance.variances * np.asarray(_square(own) @ count)
    every = is_small and not graph.anchored  # ratings have no bottleneck
    weight = np.ones(len(reach)) if every else np.interp(reach, FAR_REACHING, [0, 1])
    distant = np.flatnonzero(weight)
    followed = covariance.representatives(distant)
    represented, by = distant[followed != distant], followed[followed != distant]
    whole, beyond = result.copy(), result.copy()  # by all pairs; and by all but a score's own
    for places in in_blocks(np.unique(followed), max(counts.shape)):
        influence = np.abs(covariance.rows(places) @ sides) * deviation
        whole[:, places] = measure(influence)
        if (is_shared := np.isin(places, by)).any():
            is_own = own[places[is_shared]].astype(bool).toarray()
            beyond[:, places[is_shared]] = measure(np.where(is_own, 0, influence[is_shared]))

    def guess(places: Ints) -> Floats:
        return _blended(result[:, places], beyond[:, by], 1 / reach[places])

    whole[:, represented] = guess(represented) * whole[:, by] / guess(by)
    return np.asarray(result + weight * (whole - result))


def _blended(near: Floats, far: Floats, share: Floats) -> Floats:
    """The figures of `_concentration` for two sets of pairs together, of which `near` gives that `share`.

    The same people may be behind both, so they are combined as if they were (by Minkowski's inequality).
    """
    shares, (inflation, unit, people, fewest) = np.stack([share, 1 - share]), np.stack([near, far], axis=1)
    together = shares * inflation / (shares * inflation).sum(axis=0)
    return np.stack(
        [
            1 + np.sqrt(shares * np.maximum(inflation - 1, 0)).sum(axis=0) ** 2,
            (shares**2 * unit).sum(axis=0),
            (np.sqrt(shares * together / people)).sum(axis=0) ** -2,
            (together / np.sqrt(fewest)).sum(axis=0) ** -2,
        ]
    )


def _square(matrix: Any) -> Any:
    """Entry by entry. SciPy's own power would first sort a sparse matrix, which takes far longer."""
    if isinstance(matrix, np.ndarray):
        return matrix**2
    return sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
