"""A betting confidence sequence for a bounded mean, which is what a small team's bounds come from.

A gambler who stakes a share f of their wealth on each value exceeding mu cannot expect to gain if mu is
the mean, so any mu that made them rich is ruled out (Waudby-Smith and Ramdas, 2024). Log wealth is a sum
over annotators, and concave in the value. Sharing each value between two neighbouring bins of a histogram
therefore only understates it, and the histogram is a tally.
"""

from functools import cache

import numpy as np

from hustings.stats.arrays import Floats, Ints

BINS = 33
_STAKES = np.array([0.03, 0.06, 0.12, 0.25, 0.45, 0.7, 0.9, 0.99])
_HALVINGS = 10


def add_to_histogram(histogram: Floats, rows: Ints, values: Floats, sign: int) -> None:
    """Count `values` in [0, 1] into their `rows` of an [N, BINS] histogram."""
    scaled = np.clip(values, 0, 1) * (BINS - 1)
    below = np.minimum(scaled.astype(np.int64), BINS - 2)
    cells, above = rows * BINS + below, scaled - below
    np.add.at(histogram.reshape(-1), cells, sign * (1 - above))
    np.add.at(histogram.reshape(-1), cells + 1, sign * above)


def betting_bounds(histogram: Floats, error: float) -> tuple[Floats, Floats]:
    """Lower and upper bounds [N] in [0, 1] on each row's mean, valid at all times but with chance `error`."""
    rows = np.concatenate([histogram, histogram[:, ::-1]])[:, :, None]
    rich = np.log(2 * len(_STAKES) / error)
    ruled_out = np.zeros(len(rows), np.int64)
    for halving in reversed(range(_HALVINGS)):  # wealth falls as mu rises
        trial = ruled_out + 2**halving
        log_wealth = (_log_returns()[trial - 1] @ rows)[:, :, 0]
        ruled_out = np.where(np.exp(np.minimum(log_wealth - rich, 0)).sum(axis=1) >= 1, trial, ruled_out)
    lower, mirrored = np.split(ruled_out / 2**_HALVINGS, 2)
    return lower, 1 - mirrored


@cache
def _log_returns() -> Floats:
    """[mu, stake, bin] what one value does to log wealth."""
    means = np.arange(1, 2**_HALVINGS)[:, None, None] / 2**_HALVINGS
    return np.asarray(np.log1p(_STAKES[:, None] * (np.linspace(0, 1, BINS) / means - 1)))
