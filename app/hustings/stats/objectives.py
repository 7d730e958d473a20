"""Objectives and their bounds, from intervals for the moments of utility."""

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.bounds import Intervals


def deviation(first: Floats, second: Floats) -> Floats:
    return np.sqrt(np.maximum(second - first**2, 0))


def spread(first: Intervals, second: Intervals) -> Intervals:
    """The standard deviation of utility, bounded over the box of the two moments' intervals.

    The standard error is the delta method's, with the two moments' errors taken as independent.
    """
    estimate = deviation(first.estimate, second.estimate)
    nearest, farthest = np.clip(0, first.lower, first.upper), np.maximum(-first.lower, first.upper)
    # At no spread the square root has no slope, so take its rise over one standard error of the variance.
    variance_error = np.hypot(second.standard_error, 2 * first.estimate * first.standard_error)
    slope = np.maximum(2 * estimate, np.sqrt(variance_error))
    error = variance_error / np.where(slope > 0, slope, 1)
    return Intervals(estimate, deviation(farthest, second.lower), deviation(nearest, second.upper), error)


def risk_adjusted(first: Intervals, second: Intervals, aversion: float) -> Intervals:
    """m1 - aversion * spread, with its exact extremes over the box of the two moments' intervals.

    It falls as m2 grows. In m1 it is convex where the variance is positive, and m1 itself elsewhere, so
    its extremes lie at the ends of the interval, at the convex part's minimum, or at that part's left edge.
    """

    def value(m1: Floats, m2: Floats) -> Floats:
        m1 = np.clip(m1, first.lower, first.upper)
        return m1 - aversion * deviation(m1, m2)

    trough, edge = -np.sqrt(second.upper / (1 + aversion**2)), -np.sqrt(second.lower)
    lower = np.minimum(value(trough, second.upper), value(first.lower, second.upper))
    upper = np.maximum(value(edge, second.lower), value(first.upper, second.lower))
    error = np.hypot(first.standard_error, aversion * spread(first, second).standard_error)
    return Intervals(value(first.estimate, second.estimate), lower, upper, error)
