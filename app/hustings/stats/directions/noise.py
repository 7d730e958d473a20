"""Bounds on a moment whose variance follows from the design, so that no sums of twice the order are kept."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, Intervals, radius

UTILITIES = np.linspace(0, 1, 101)
"""The values of |u| at which an estimate's mean square is worked out."""

_ORDINARY_KURTOSIS = 9  # that of a product of two normal readings


@dataclass(frozen=True)
class Noise:
    """Annotators' estimates have a mean square of at most floor + slope * m2, and never above `most`."""

    floor: float
    slope: float
    most: float
    padding: float  # how many times the usual: heavy tails take longer to look normal
    centred: bool = False  # the squares are taken about each annotator's own moment, as in a panel
    pieces: float = 1  # how many independent estimates the error of an annotator's is then the mean of

    @classmethod
    def of(cls, squares: Floats, shares: Floats, kurtosis: float) -> Self:
        """From each group's mean square [groups, UTILITIES]. It holds however m2 differs between groups."""
        slopes = squares[:, -1] - squares[:, 0]
        rising = np.argsort(slopes)
        slope = float(slopes[rising[np.searchsorted(np.cumsum(shares[rising]), 0.75)]])  # any would be valid
        floor = shares @ np.max(squares - slope * UTILITIES**2, axis=1)
        return cls(
            float(floor), slope, float(shares @ squares.max(axis=1)), max(kurtosis / _ORDINARY_KURTOSIS, 1)
        )

    def square(self, second: Floats | float) -> Floats:
        return np.asarray(np.minimum(self.floor + self.slope * second, self.most))

    def variance(self, second: Floats | float, moment: Floats | float) -> Floats:
        """Of the estimates of a moment that has this value."""
        return np.asarray(np.maximum(self.square(second) - (not self.centred) * moment**2, 0))

    def largest_variance(self, low: Floats | float, high: Floats | float) -> Floats:
        """Of estimates of m2, where that is from low to high."""
        if self.centred:
            return np.asarray(np.maximum(self.square(low), self.square(high)))
        moment = np.clip(self.slope / 2, low, high)
        return np.asarray(np.maximum(self.floor + self.slope * moment - moment**2, 0))

    def bounds(
        self, order: int, mean: Floats, count: float, second: Intervals | None, each: Guarantee
    ) -> list[Floats]:
        """Lower and upper bounds around the `mean` of `count` annotators' estimates, not clipped.

        `second` bounds m2, unless that is the moment at hand. The variance depends on the moment, so each
        side takes the largest that its interval so far allows, as a score interval does.
        """
        lowest = -(order % 2)
        near = mean.clip(lowest, 1)

        def variance(one: Floats | float, other: Floats | float) -> Floats:
            low, high = np.minimum(one, other), np.maximum(one, other)
            if second is None:
                return self.largest_variance(low, high)
            least = np.clip(0, low, high)
            return np.asarray(
                np.maximum(self.variance(second.lower, least), self.variance(second.upper, least))
            )

        unit, ends = self.padding * variance(lowest, 1) / count**2 / self.pieces, []
        for side, edge in (-1, lowest), (1, 1):
            end = np.full_like(mean, edge)
            for _ in range(3):
                total = variance(near, end.clip(lowest, 1))
                end = mean + side * radius(total / count, unit, np.asarray(count * self.pieces), each)
            ends.append(end)
        return ends
