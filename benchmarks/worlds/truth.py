"""The true values of simulated populations, and whether a study's intervals hold them."""

import numpy as np
from scipy.stats import rankdata

from hustings.stats.bounds import Guarantee

PROMISE = Guarantee("anytime", 0.05)  # a study's default
ROUNDING = 1e-9


def win_rates(scores):
    """[..., N] each person's net win rates among N candidates, from their scores."""
    return (2 * rankdata(scores, axis=-1) - 1) / np.shape(scores)[-1] - 1


def true_risk_adjusted(first, second):
    """The mean utility less its standard deviation, from the first two moments."""
    return first - np.sqrt(np.maximum(second - first**2, 0))


def true_nash(utilities, offset):
    """[N] Nash welfare, from [people, N] utilities."""
    return np.exp(np.log(offset + utilities).mean(axis=0)) - offset


def outside(intervals, truth):
    """For each interval, whether it misses its true value."""
    return (truth < intervals.lower - ROUNDING) | (truth > intervals.upper + ROUNDING)


def misses(intervals, truth):
    """Whether any interval misses its true value."""
    return bool(np.any(outside(intervals, truth)))
