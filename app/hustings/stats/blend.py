"""Predictions from features, how far they miss, and their blend with direct readings.

Everything is on the scale of the readings, -1 to 1. The blend is Fay and Herriot's (1979).
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.tally import Means, WeightedMeans

_STEEPNESS = 2.0 ** np.arange(-2.5, 2.6, 0.25)  # per root mean square of the scores
_TYPICAL_MISFIT = 0.05  # only sets how candidates are weighted when they are pooled
_FITTED = 3  # numbers chosen with all candidates in view: the ridge, and the curve's steepness and height
_FEW = 20
# Standard errors between readings and prediction, past which the interval, and then the estimate, leaves it.
_DOUBT, _OUTLIER = 2.5, 4


class Direct(NamedTuple):
    """Candidates' own readings."""

    means: Means
    concentration: Floats  # the sum of annotators' squared shares of the weight: 1 / n if they are equal

    @property
    def ceiling(self) -> Floats:
        """The most that each mean's variance can be. It does not depend on the answers."""
        return np.maximum(self.concentration, self.means.unit)


class DirectMeans(WeightedMeans):
    def annotators(self) -> Floats:
        """[N] how many have enough readings for each candidate."""
        return np.asarray(self._sums[0])

    def direct(self, candidates: Ints) -> Direct:
        concentration = self._sums[3, candidates] / self.total_weight(candidates) ** 2
        return Direct(self.read(candidates), np.where(self._sums[0, candidates] > 1, concentration, 1))


@dataclass(frozen=True)
class Curve:
    """height * tanh(steepness * score) + other terms, since even linear voters have curved win rates."""

    steepness: float
    coefficients: Floats

    @classmethod
    def fit(cls, scores: Floats, terms: Floats, direct: Direct) -> Self:
        """By weighted least squares, for [n] scores and [n, k] other terms. The height is never negative."""
        root = (direct.ceiling + _TYPICAL_MISFIT) ** -0.5
        steepness = _STEEPNESS / max(np.sqrt(np.mean(scores**2)), 1e-9)
        columns = np.vstack([np.tanh(steepness[:, None] * scores), direct.means.mean]) * root
        terms = terms * root[:, None]
        on_terms = columns @ np.linalg.pinv(terms).T
        columns -= on_terms @ terms.T
        curves, target = columns[:-1], columns[-1]
        heights = np.maximum(curves @ target, 0) / np.maximum(np.vecdot(curves, curves), 1e-9)
        best = np.argmax(heights * (curves @ target))
        return cls(steepness[best], np.r_[heights[best], on_terms[-1] - heights[best] * on_terms[best]])

    def __call__(self, scores: Floats, terms: Floats) -> Floats:
        columns = np.column_stack([np.tanh(self.steepness * scores), terms])
        return np.asarray(np.clip(columns @ self.coefficients, -1, 1))


class Misfit(NamedTuple):
    """The mean square by which predictions miss the true means."""

    estimate: float
    error: float  # its standard error
    freedom: float  # about how many independent misses it rests on

    def plus(self, errors: float) -> float:
        return min(max(self.estimate, 0) + errors * self.error, 1)


def misfit(direct: Direct, predictions: Floats, clusters: Ints) -> Misfit:
    """The pooled mean product of different annotators' residuals on the same candidate.

    Annotators' noise is independent, so it drops out, however few readings a candidate has. The standard
    error is the one between `clusters` of candidates, or the one that normal misses would have if larger.
    """
    apart = 1 - direct.concentration
    weights = apart / (direct.ceiling + _TYPICAL_MISFIT) ** 2
    totals = np.bincount(clusters, weights)
    freedom = totals.sum() ** 2 / max(totals @ totals, 1e-300) - _FITTED
    if freedom < 1:
        return Misfit(1, 1, 1)
    weights, apart = weights / weights.sum(), np.maximum(apart, 1e-9)
    noise = direct.means.variance / apart
    squares = (direct.means.mean - predictions) ** 2
    products = squares - noise
    estimate = weights @ products
    between = np.sum(np.bincount(clusters, weights * (products - estimate)) ** 2)
    # Answers that have all agreed so far are not evidence of no noise.
    level = weights @ (noise / direct.concentration) + 4 / np.sum(apart / direct.concentration)
    normal = 2 * weights**2 @ ((max(estimate, 0) + level * direct.concentration) ** 2 / apart)
    optimism = _FITTED / max(len(weights) - _FITTED, 1) * (weights @ squares)
    return Misfit(estimate + optimism, np.sqrt(max(between, normal)), freedom)


class Prediction(NamedTuple):
    mean: Floats
    likely: Floats  # the variance of each one's own miss
    upper: Floats  # the most that this variance plausibly is
    freedom: float
    shared: float  # the variance that comes from who answered, which the readings have too


def blend(direct: Direct, prediction: Prediction, guarantee: Guarantee) -> Intervals:
    """Unclipped `anytime` or `fixed` intervals that hold together if the prediction's misses are normal.

    Half of the error rate goes to the readings' own intervals, which assume nothing about the features.
    The blend narrows them only where the readings agree with the prediction. Where the two are further
    apart than chance allows, the estimate goes over to the readings as well.
    """
    known = ~np.isnan(direct.means.mean)
    noise = np.minimum(direct.ceiling, direct.means.variance + 32 * direct.means.unit)
    gap = np.where(known, direct.means.mean - prediction.mean, 0)
    expected = prediction.upper + noise
    miss = prediction.upper + np.maximum(gap**2 - _OUTLIER**2 * expected, 0)
    trust = known * miss / (miss + noise)
    missed, sampled = (1 - trust) ** 2 * miss, trust**2 * noise + (1 - trust**2) * prediction.shared

    # The worst miss of thousands and a variance at the top of its range are not both allowed for at once.
    each, few = guarantee.split(2 * len(gap)), guarantee.split(2 * min(len(gap), _FEW))
    for_all, for_few = special.stdtrit(prediction.freedom, [each.error / 2, few.error / 2]) ** 2
    for_missed = np.maximum(for_all * prediction.likely / prediction.upper, for_few)
    if guarantee.kind == "anytime":  # Robbins's normal mixture
        for_sampled = -2 * np.log(each.error) - np.log1p(-trust)
    else:
        for_sampled = special.ndtri(each.error / 2) ** 2
    radius = np.sqrt(for_missed * missed + for_sampled * sampled)
    blended = Intervals.around(prediction.mean + trust * gap, radius, np.sqrt(missed + sampled))

    own, agree = direct.means.intervals(each), gap**2 <= _DOUBT**2 * expected
    lower = np.where(agree, np.maximum(own.lower, blended.lower), own.lower)
    upper = np.where(agree, np.minimum(own.upper, blended.upper), own.upper)
    return replace(blended, lower=lower, upper=upper)
