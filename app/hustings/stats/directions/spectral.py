"""Moment tensors as a whole: finite-sample bounds on their error, and a less noisy second moment."""

import math

import numpy as np

from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee
from hustings.stats.directions.estimators import Estimator, KWise

_EPOCH = 1.25


def error_bound(estimator: Estimator, answers: Ints, annotators: Floats, guarantee: Guarantee) -> float:
    """A bound on the error at every unit vector at once, which is the tensor's error in spectral norm.

    Each of `annotators` counts those who gave the matching number of `answers`. The inequalities are
    maximal ones, so `anytime` shares the error between epochs and applies them at each epoch's end.
    """
    count = float(annotators.sum())
    shares, horizon, error = annotators / count, count, guarantee.error
    if guarantee.kind == "anytime":
        epoch = 1 + math.ceil(math.log(count, _EPOCH))
        horizon, error = _EPOCH ** (epoch - 1), error / (epoch * (epoch + 1))
    bound = _over_a_net(estimator, estimator.noise(answers, shares).most, horizon, error)
    if isinstance(estimator, KWise):
        dilution = float(shares @ (1 / (answers // estimator.order)))
        bound = min(bound, theorem_bound(estimator, dilution, horizon, error))
    return bound * horizon / count


def _bernstein(variance: float, largest: float, count: float, logarithm: float) -> float:
    """What a mean of terms within `largest` of their mean passes with probability exp(-`logarithm`)."""
    linear = largest * logarithm / (3 * count)
    return linear + math.sqrt(linear**2 + 2 * variance * logarithm / count)


def theorem_bound(estimator: KWise, dilution: float, count: float, error: float) -> float:
    """Theorem 4.2 of Ge et al. (2026) by Bousquet's inequality, or their 4.3 by matrix Bernstein.

    `dilution` is the annotators' mean of 1 / (how many separate estimates their answers make).
    """
    dimension, order, largest = estimator.responses.dimension, estimator.order, estimator.largest

    def diluted(square: float) -> float:
        return square * dilution + 1 - dilution

    if order > 1:
        sides = dimension ** (order // 2) + dimension ** (order - order // 2)
        variance = diluted(largest**2 / dimension ** (order // 2))
        return _bernstein(variance, largest + 1, count, math.log(sides / error))
    expected, logarithm = math.sqrt(diluted(largest**2) / count), -math.log(error)
    variance = diluted(largest**2 / dimension) + 2 * (largest + 1) * expected
    return expected + math.sqrt(2 * logarithm * variance / count) + (largest + 1) * logarithm / (3 * count)


def _over_a_net(estimator: Estimator, variance: float, count: float, error: float) -> float:
    """Bernstein's inequality on a net. At angle a from its peak a form keeps cos(degree * a) of it."""
    angle = 0.4 / estimator.order
    points = estimator.responses.dimension * math.log1p(1 / math.sin(angle / 2))
    return _bernstein(variance, estimator.largest + 1, count, points + math.log(2 / error)) / math.cos(0.4)


def denoised(first: Floats, second: Floats, entry_error: float, trace: float = 1) -> Floats:
    """The second moment [d, d] with its covariance projected onto those that types can have.

    These are positive semidefinite, and add up with |first|^2 to at most `trace`. Eigenvalues that stand
    clear of the noise, whose entries have the standard error `entry_error`, are left alone: the plain
    projection would understate the spread along the very axes on which people disagree.
    """
    mean = first / max(float(np.linalg.norm(first)), 1)
    values, axes = np.linalg.eigh(second - np.outer(mean, mean))
    bulk = values < 2 * entry_error * np.sqrt(len(values))
    room = max(trace - mean @ mean - values[~bulk].sum(), 0)
    falling = values[bulk][::-1]
    shift = np.max((np.cumsum(falling) - room) / np.arange(1, len(falling) + 1), initial=0)
    values[bulk] = np.maximum(values[bulk] - shift, 0)
    return np.asarray(np.outer(mean, mean) + (axes * values) @ axes.T)
