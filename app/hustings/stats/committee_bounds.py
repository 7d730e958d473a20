"""Bounds on top-choice welfare from the first two moments of its members' utilities. No model enters."""

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.bounds import Intervals


def top_choice_upper(first: Intervals, squares: Floats, reach: Floats) -> float:
    """A bound on E max u, for k utilities with means in `first`, E u^2 <= `squares` and |u| <= `reach`.

    For every level t, max u <= t + sum (u - t)+ (Lai and Robbins, 1976), and each term is bounded alone.
    """
    scale = float(reach.max())
    if scale == 0:
        return 0.0
    low, high, square, reach = first.lower / scale, first.upper / scale, squares / scale**2, reach / scale
    levels = np.linspace(-1, 1, 129)[:, None]
    direct = _excess(levels, low, high, square, reach)
    mirrored = high - levels + _excess(-levels, -high, -low, square, reach)  # (u - t)+ = u - t + (t - u)+
    chord = np.maximum(reach - levels, 0) * (high + reach) / np.maximum(2 * reach, 1e-300)
    excess = np.minimum(np.minimum(direct, mirrored), np.maximum(chord, high - levels))
    return scale * float((levels[:, 0] + excess.sum(axis=1)).min())


def _excess(levels: Floats, low: Floats, high: Floats, square: Floats, reach: Floats) -> Floats:
    """[levels, k] upper bounds on E (u - t)+, given low <= E u <= high, E u^2 <= square and u <= reach.

    Each is the mean of a parabola c (u - foot)^2 that lies above (u - t)+ up to the reach. Any foot below t
    gives a bound; the best of them is Scarf's (1958) when the reach does not bind, and tighter when it does.
    """
    feet = levels - np.geomspace(1e-3, 2, 96)[:, None, None]
    touch = np.clip(reach, levels, 2 * levels - feet)
    curvature = (touch - levels) / (touch - feet) ** 2
    mean_square = square - 2 * np.minimum(feet * low, feet * high) + feet**2
    return np.asarray((curvature * np.maximum(mean_square, 0)).min(axis=0))


def centred_bounds(centre: Intervals, second: Intervals, reach: Floats) -> tuple[float, float]:
    """Bounds on E max u from the members' mean utility `centre` [1] and their k squared differences from it.

    The differences sum to 0, so the largest is at most sqrt((k - 1) / k * their sum of squares) (Samuelson,
    1968) and at least their mean square over the largest `reach` (Bhatia and Davis, 2000). This is far
    tighter for similar members.
    """
    size = len(reach)
    least = second.lower.mean() / reach.max() if reach.any() else 0
    most = np.sqrt((size - 1) * second.upper.mean())
    return float(centre.lower[0] + least), float(centre.upper[0] + most)
