"""How many more annotators a running study needs to be decided."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.margin import MarginTest

FEWEST_ANNOTATORS = 30
"""With fewer, a forecast is noise."""

_FURTHEST = 1_000  # times the annotators so far


class Forecast(NamedTuple):
    """Further annotators needed if the leads turn out a standard error larger, as they are, or one smaller.

    None means that no forecast can be made.
    """

    lower: int | None = None
    middle: int | None = None
    upper: int | None = None


@dataclass(frozen=True)
class Race:
    """Each rival against the last of the chosen candidates whose place it could take."""

    leads: Floats
    errors: Floats  # the leads' standard errors
    advantage: Floats  # the most by which each rival can be ahead, by the intervals
    lasting: Floats  # the part of that which no answers remove
    test: MarginTest | None
    panel: bool = False

    def forecast(self, annotators: int, margin: float) -> Forecast:
        if annotators < FEWEST_ANNOTATORS or np.isnan(self.leads).any():
            return Forecast()
        growths = (self._growth(shift * self.errors, margin) for shift in (1, 0, -1))
        return Forecast(
            *(max(math.ceil(annotators * (each - 1)), 1) if each <= _FURTHEST else None for each in growths)
        )

    def _growth(self, change: Floats, margin: float) -> float:
        def later(leads: Floats) -> Floats:
            return np.maximum(leads + change, 0)

        noise = self.advantage + self.leads - self.lasting
        growth = _to_narrow(later(self.leads) - self.lasting, noise, margin)
        if self.test and not self.test.lacks_answers:
            test = replace(self.test, leads=later(self.test.leads))
            growth = min(growth, test.growth(margin, self.lasting, self.panel))
        return growth


def _to_narrow(leads: Floats, radii: Floats, margin: float) -> float:
    """How many times the answers it takes for every rival's radius to fall to the lead plus the margin."""
    short = radii > leads + margin + 1e-12
    room = leads[short] + margin
    return float(np.max(radii[short] / room, initial=1) ** 2) if np.all(room > 0) else np.inf
