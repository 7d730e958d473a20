"""A betting confidence sequence from a mean and a variance alone, for a few annotators who answer a lot.

As in `betting`, a gambler stakes a share of their wealth on each value exceeding mu. Among values of at
least -1 with a given mean and variance, their log wealth is least when there are two, one of them -1.
"""

import numpy as np

from hustings.stats.arrays import Floats

_STAKES = np.array([0.2, 0.45, 0.7, 0.95])[:, None]


def lower_bound(mean: Floats, variance: Floats, count: float, noise: float, error: float) -> Floats:
    """A lower bound [N] on the mean of utilities in [-1, 1], valid at all times but with chance `error`.

    `mean` and `variance` are those of `count` unbiased estimates, whose standard errors average at most
    `noise`. Raising the estimates to -1 where they fall below it adds at most half of that to their mean.
    """
    height = np.maximum(mean + 1, 1e-9)
    odds = variance / height**2  # of the value -1 against the other
    needed = np.log(len(_STAKES) / error) / count * (1 + odds) - odds * np.log1p(-_STAKES)
    ruled_out = _STAKES * height * (1 + odds) / (np.expm1(np.minimum(needed, 700)) + _STAKES)
    return np.asarray(ruled_out.max(axis=0) - 1 - noise / 2)
