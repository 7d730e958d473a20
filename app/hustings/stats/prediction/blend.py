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

_STEEPNESS = 2.0 ** np.r_[-3, -2, np.arange(-1.5, 1.1, 0.25), 1.5, 2, 3]  # per root mean square of the scores
_TYPICAL_MISFIT = 0.05  # only sets how candidates are weighted when they are pooled
_FEW = 20  # candidates, for which a misfit at the top of its range is allowed for as well
# Standard errors between readings and prediction, past which the interval, and then the estimate, leaves it.
_DOUBT, _OUTLIER = 2.5, 4


class Direct(NamedTuple):
    """Candidates' own readings."""

    means: Means
    concentration: Floats  # the sum of annotators' squared shares of the weight: 1 / n if they are equal
    precision: Floats  # for pooling candidates; it grows with their weight, so each annotator counts once

    @property
    def noise(self) -> Floats:
        """Each mean's variance, padded for rare answers as in `bounds.radius`, up to the most it can be."""
        most = np.maximum(self.concentration, self.means.unit)
        return np.minimum(most, self.means.variance + 32 * self.means.unit)


class DirectMeans(WeightedMeans):
    def annotators(self) -> Floats:
        """[N] how many have enough readings for each candidate."""
        return np.asarray(self._sums[0])

    def direct(self, candidates: Ints, panel: float | None = None) -> Direct:
        weight = self.total_weight(candidates)
        concentration = np.where(self._sums[0, candidates] > 1, self._sums[3, candidates] / weight**2, 1)
        typical = np.sqrt(self._steps[1] / self._steps[0]) if self._steps[0] > 0 else 1
        return Direct(self.read(candidates, panel), concentration, 1 / (typical / weight + _TYPICAL_MISFIT))


def best_score(scores: Floats, direct: Direct, level: float) -> int:
    """Which column of [n, m] `scores` goes most closely with the readings, counted from that level."""
    weights, readings = direct.precision, direct.means.mean - level
    return int(np.argmax((weights * readings) @ scores / np.sqrt(weights @ scores**2 + 1e-16)))


class Covariates(NamedTuple):
    scores: Floats  # [m, n] alternative scores, of which the fit takes one
    terms: Floats  # [n, k]


@dataclass(frozen=True)
class Curve:
    """height * tanh(steepness * score) + other terms, since even linear voters have curved win rates."""

    score: int
    steepness: float
    coefficients: Floats
    ranges: Floats  # [2, 1 + k] of the curve and the other terms, which are not followed beyond them

    @classmethod
    def fit(cls, covariates: Covariates, direct: Direct) -> Self:
        """By weighted least squares, with the score that fits best. The height is never negative."""
        scores, terms = covariates
        root, sizes = np.sqrt(direct.precision), np.sqrt(np.mean(scores**2, axis=1))
        steepness = _STEEPNESS / np.where(sizes > 1e-8, sizes, np.inf)[:, None]  # less is rounding
        curves = np.tanh(steepness[:, :, None] * scores[:, None]).reshape(-1, len(root)) * root
        target, weighted = direct.means.mean * root, terms * root[:, None]

        # Take out what the other terms account for, and each curve's height is a ratio.
        inverse = np.linalg.pinv(weighted, 1e-6)
        on_terms = curves @ inverse.T
        overlaps = curves @ target - on_terms @ (target @ weighted)
        squares = np.vecdot(curves, curves) - np.vecdot(on_terms, curves @ weighted)
        heights = np.maximum(overlaps, 0) / np.maximum(squares, 1e-6)
        best = int(np.argmax(heights * overlaps))
        coefficients = np.r_[heights[best], inverse @ target - heights[best] * on_terms[best]]
        columns = np.column_stack([curves[best] / root, terms])
        ranges = np.array([columns.min(axis=0), columns.max(axis=0)])
        return cls(best // len(_STEEPNESS), steepness.flat[best], coefficients, ranges)

    def __call__(self, covariates: Covariates) -> Floats:
        curve = np.tanh(self.steepness * covariates.scores[self.score])
        columns = np.column_stack([curve, covariates.terms]).clip(*self.ranges)
        return np.asarray(columns @ self.coefficients)


class Misfit(NamedTuple):
    """The mean square by which predictions miss the true means."""

    estimate: float
    error: float  # its standard error
    freedom: float  # about how many independent misses it rests on

    def plus(self, errors: float) -> float:
        return min(max(self.estimate, 0) + errors * self.error, 1)


UNKNOWN = Misfit(1, 1, 1)


def misfit(direct: Direct, predictions: Floats, clusters: Ints, fitted: int) -> Misfit:
    """The pooled mean product of different annotators' residuals on the same candidate.

    Annotators' noise is independent, so it drops out, however few readings a candidate has. The standard
    error is the one between `clusters` of candidates, or the one that normal misses would have if larger.
    `fitted` counts the numbers that were chosen with these readings in view, which flatter the predictions.
    """
    apart = 1 - direct.concentration
    weights = apart * direct.precision**2
    totals = np.bincount(clusters, weights)
    freedom = totals.sum() ** 2 / max(totals @ totals, 1e-300) - fitted
    if freedom < 1:
        return UNKNOWN
    weights, apart = weights / weights.sum(), np.maximum(apart, 1e-9)
    noise = direct.means.variance / apart
    squares = (direct.means.mean - predictions) ** 2
    products = squares - noise
    estimate = weights @ products
    between = np.sum(np.bincount(clusters, weights * (products - estimate)) ** 2)
    # Answers that have all agreed so far are not evidence of no noise.
    level = weights @ (noise / direct.concentration) + 4 / np.sum(apart / direct.concentration)
    normal = 2 * weights**2 @ ((max(estimate, 0) + level * direct.concentration) ** 2 / apart)
    optimism = fitted / max(len(weights) - fitted, 1) * (weights @ squares)
    return Misfit(estimate + optimism, np.sqrt(max(between, normal)), freedom)


def proven_misses(direct: Direct, predictions: Floats) -> Floats:
    """The least by which each prediction misses, going by the readings alone. Largest first."""
    beyond = np.abs(direct.means.mean - predictions) - _OUTLIER * np.sqrt(direct.noise)
    return np.sort(np.maximum(beyond, 0))[::-1]


class Prediction(NamedTuple):
    mean: Floats
    likely: Floats  # the variance of each one's own miss
    upper: Floats  # the most that this variance plausibly is
    freedom: float
    proven: Floats  # the `proven_misses` of the candidates that it was fitted to
    shared: float  # the variance that comes from who answered, which the readings have too


def blend(direct: Direct, prediction: Prediction, guarantee: Guarantee) -> Intervals:
    """Unclipped `anytime` or `fixed` intervals that hold together if the prediction's misses are normal.

    Half of the error rate goes to the readings' own intervals, which assume nothing about the features.
    The blend narrows them only where the readings agree with the prediction. Where the two are further
    apart than chance allows, the estimate goes over to the readings as well.
    """
    known, noise = ~np.isnan(direct.means.mean), direct.noise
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
        for_sampled = -2 * np.log(each.error) - np.log1p(-np.minimum(trust, 1 - 1e-12))
    else:
        for_sampled = special.ndtri(each.error / 2) ** 2
    radius = np.sqrt(for_missed * missed + for_sampled * sampled)
    # Misses that are not normal, and have been seen too often to be ignored, may lie in wait elsewhere too.
    proven = prediction.proven[int(each.error * len(prediction.proven))]
    radius = np.maximum(radius, (1 - trust) * proven + np.sqrt(for_sampled * sampled))
    blended = Intervals.around(prediction.mean + trust * gap, radius, np.sqrt(missed + sampled))

    own, agree = direct.means.intervals(each), gap**2 <= _DOUBT**2 * expected
    lower = np.where(agree, np.maximum(own.lower, blended.lower), own.lower)
    upper = np.where(agree, np.minimum(own.upper, blended.upper), own.upper)
    return replace(blended, lower=lower, upper=upper)
