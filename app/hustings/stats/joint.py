"""The confidence region of the first two moments together: an ellipse within the box of their intervals.

A smooth objective errs along one direction, its gradient, and the ellipse that just fits in the box has
the box's confidence in every direction. The corners of the box, where both moments are wrong at once,
would add about a third to the width. Like the intervals themselves, this is asymptotic.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.bounds import Intervals

_ANGLES = np.linspace(0, np.pi, 25)


@dataclass(frozen=True)
class Joint:
    """The two moments' normal intervals around their unbiased estimates, not clipped to the range."""

    first: Intervals
    second: Intervals
    correlation: tuple[Floats, Floats]  # the least and the most that their errors can have
    left_out: float  # the share of annotators whom the second does not measure
    reach: Floats

    def narrow(
        self, box: Intervals, value: Callable[[Floats, Floats], Floats], first: Intervals, second: Intervals
    ) -> Intervals:
        """`box` bounds value(m1, m2), which is monotone in m2, over the reported intervals of the two."""
        angles = _ANGLES.reshape(-1, *[1] * first.estimate.ndim)
        least, most = (np.arccos(np.clip(each, -1, 1)) for each in self.correlation)
        across = np.cos(angles)
        top = np.cos(angles - np.clip(angles, most, least))
        bottom = -np.cos(angles - np.clip(angles, np.pi - least, np.pi - most))

        m1 = np.clip(_at(self.first, across), first.lower, first.upper)
        low, high = (np.clip(_at(self.second, each), 0, self.reach**2) for each in (bottom, top))
        low, high = low * (1 - self.left_out), high + self.left_out * (self.reach**2 - high)
        values = np.concatenate(
            [value(m1, np.clip(each, second.lower, second.upper)) for each in (low, high)]
        )

        # The standard error is half of the value's range over the ellipse of one standard error.
        m1 = first.estimate + across * first.standard_error
        near = np.concatenate(
            [value(m1, second.estimate + each * second.standard_error) for each in (bottom, top)]
        )
        lower, upper = (
            np.minimum(values.min(axis=0), box.estimate),
            np.maximum(values.max(axis=0), box.estimate),
        )
        return Intervals(
            box.estimate, np.fmax(lower, box.lower), np.fmin(upper, box.upper), np.ptp(near, axis=0) / 2
        )


def _at(intervals: Intervals, place: Floats) -> Floats:
    """From the lower bound at -1, through the estimate at 0, to the upper bound at 1."""
    centre = intervals.estimate
    return centre + place * np.where(place > 0, intervals.upper - centre, centre - intervals.lower)
