"""Where candidates may rank, and how likely each is to be best.

Chances come from a model: true values scatter normally about a common mean, by an amount that is learnt from
the estimates, and the estimates err normally. So they hold on average over studies, and bound nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Intervals
from hustings.stats.top import TopRule

MOST_IN_THE_RUNNING = 400
_DRAWS = 2_000
_OUT_OF_REACH = 3  # standard deviations, of each of two candidates
_SCATTERS = np.geomspace(1e-3, 1, 48)  # as parts of the largest that is considered


def rank_ranges(lower: Floats, upper: Floats) -> tuple[Ints, Ints]:
    """The best and the worst rank, from 1, that each candidate can have if all of the intervals hold."""
    count = len(lower)
    surely_above = count - np.searchsorted(np.sort(lower), upper, side="right")
    surely_below = np.searchsorted(np.sort(upper), lower, side="left")
    return 1 + surely_above, count - surely_below


@dataclass(frozen=True)
class Chances:
    best: Floats  # [N]
    top: Floats  # [N] of being among the `top` best
    leader: int  # the candidate with the highest estimate
    losses: Floats  # [draws] from choosing it

    def likely_loss(self, confidence: float) -> float:
        return float(np.quantile(self.losses, confidence))


def chances(values: Intervals, top: int | TopRule, correlation: Callable[[Ints], Floats]) -> Chances | None:
    """`correlation` gives that of some candidates' errors. None with nothing or too much to choose from."""
    known = np.isfinite(values.estimate) & np.isfinite(values.standard_error)
    if known.sum() < 2:
        return None
    largest = max(float(np.ptp(values.estimate[known])), 3 * float(np.median(values.standard_error[known])))
    if not largest > 0:
        return None
    # In units of the largest scatter. A candidate with no answers is one with a vast error.
    errors = np.where(known, np.maximum(values.standard_error / largest, 1e-9), 1e3)
    estimates = np.where(known, values.estimate / largest, 0)
    means, scatters = _population(estimates[known], errors[known])
    estimates = np.where(known, estimates, means.mean())

    leader, rule = int(np.nanargmax(values.estimate)), top if isinstance(top, TopRule) else TopRule(top)
    size = min(rule.size, len(known)) if rule.is_plain else len(known)  # the last of all may be one that fits
    running = np.union1d(_in_the_running(estimates, errors, means.mean(), scatters.max(), size), [leader])
    if len(running) > MOST_IN_THE_RUNNING:
        return None
    running = running[np.lexsort((errors[running], -estimates[running]))]  # however they were listed
    covariance = np.round(correlation(running), 8) * np.outer(errors[running], errors[running])
    draws = _draw(estimates[running], covariance, means, scatters)

    highest = draws.max(axis=1, keepdims=True)
    cut = np.partition(draws, -size, axis=1)[:, -size, None] if size > 1 else highest
    best, among = np.zeros((2, len(known)))
    # Candidates with the same figures get the same chances, and not what the draws happened to give each.
    alike = np.unique(estimates[running] + 1j * errors[running], return_inverse=True)[1]
    for shares, limit in (best, highest), (among, cut):
        shares[running] = (np.bincount(alike, (draws >= limit).mean(axis=0)) / np.bincount(alike))[alike]
    if rule.constraint and not rule.is_plain:
        among[running] = replace(rule, constraint=rule.constraint.among(running)).taken(draws).mean(axis=0)
    return Chances(best, among, leader, largest * (highest[:, 0] - draws[:, np.argmax(running == leader)]))


def _population(estimates: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """[draws] the true values' mean and standard deviation, with a flat prior on both."""
    weights = 1 / (_SCATTERS[:, None] ** 2 + errors**2)
    totals = weights.sum(axis=1)
    means = weights @ estimates / totals
    misfit = (weights * (estimates - means[:, None]) ** 2 - np.log(weights)).sum(axis=1) + np.log(totals)
    shares = np.cumsum(_SCATTERS * np.exp((misfit.min() - misfit) / 2))
    drawn = np.searchsorted(shares / shares[-1], (np.arange(_DRAWS) + 0.5) / _DRAWS)
    return means[drawn], _SCATTERS[drawn]


def _in_the_running(estimates: Floats, errors: Floats, mean: float, scatter: float, top: int) -> Ints:
    trust = scatter**2 / (scatter**2 + errors**2)
    centre, reach = mean + trust * (estimates - mean), _OUT_OF_REACH * errors * np.sqrt(trust)
    return np.flatnonzero(centre + reach >= np.partition(centre - reach, -top)[-top])


def _draw(estimates: Floats, covariance: Floats, means: Floats, scatters: Floats) -> Floats:
    """[draws, N] true values, given the estimates. Along the errors' axes they are independent."""
    variances, axes = np.linalg.eigh(covariance)
    variances = variances.clip(1e-12)  # so that candidates that are exactly equal share their chances
    trust = scatters[:, None] ** 2 / (scatters[:, None] ** 2 + variances)
    seen = estimates @ axes - means[:, None] * axes.sum(axis=0)
    noise = _normals()[:, : len(estimates)] @ axes  # turned, so that it matters not which axes were found
    return np.asarray(means[:, None] + (trust * seen + np.sqrt(trust * variances) * noise) @ axes.T)


@cache
def _normals() -> Floats:
    """Always the same, so that the same answers give the same chances. In mirrored pairs."""
    half = np.random.default_rng(0).standard_normal((_DRAWS // 2, 1, MOST_IN_THE_RUNNING))
    return np.concatenate([half, -half], axis=1).reshape(_DRAWS, -1)
