"""An objective's value for each candidate, and the most by which each can beat the leader.

Candidates are the last axis of every array.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hustings.stats import objectives
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.joint import Outline
from hustings.stats.nash import Logarithm, widest_difference


@dataclass(frozen=True)
class Appraisal:
    """An objective's values, also written as slope * welfare + a rest.

    Differences in welfare have tighter bounds than two intervals give, and that form lets any objective use
    them.

    With an `offset`, it is log(offset + the objective) that has this form, and that `slope`, `rest` and
    `steepness` describe. All else is in the units of utility, so one margin suits every objective.
    """

    values: Intervals
    slope: float
    rest: tuple[Floats, Floats]  # its lower and upper bounds
    steepness: float  # the most that the rest changes when nobody's utility changes by more than 1
    spare: int  # a regret bound from the intervals leaves one part in this many of the error unused
    truncation: float = 0  # the half-width that no amount of answers removes
    degree: int | None = None
    offset: float | None = None

    def for_differences(self, guarantee: Guarantee) -> Guarantee:
        """What direct bounds on the differences in welfare must keep."""
        return guarantee.split(self.spare)

    def advantage(self, leader: Ints, direct: Floats | None, distances: Floats | None) -> Floats:
        """`leader` has a last axis of length 1. `direct` bounds each welfare minus the leader's, and
        `distances` anyone's utility minus theirs for the leader, where they are known."""
        least = np.take_along_axis(self.values.lower, leader, -1)
        advantage = self.values.upper - least
        if direct is not None:
            rest = self.rest[1] - np.take_along_axis(self.rest[0], leader, -1)
            if distances is not None:
                rest = np.minimum(rest, self.steepness * distances)
            gap = self.slope * direct + rest
            if self.offset is not None:
                gap = widest_difference(gap, self.offset + self.values.upper, self.offset + least)
            advantage = np.fmin(advantage, gap)
        np.put_along_axis(advantage, leader, 0, -1)
        return advantage


def spread(first: Intervals, second: Intervals, outline: Outline | None) -> Intervals:
    box = objectives.spread(first, second)
    return outline.narrow(box, objectives.deviation) if outline else box


class Objective(ABC):
    needs: ClassVar[int] = 1  # it cannot do without the moments up to this order
    can_use: ClassVar[int] = 1  # and takes them up to this one, if the study tells them

    def worth_using(self, moments: Sequence[Intervals], known: int) -> int:
        """Up to which of the `known` orders it pays to go, judging by the first few moments."""
        return known

    @abstractmethod
    def share(self, guarantee: Guarantee, order: int) -> Guarantee:
        """What the moment of that order must keep."""

    @abstractmethod
    def appraise(self, moments: Sequence[Intervals], outline: Outline | None = None) -> Appraisal:
        """From the moments of order 1 and up, and the region of the first two if it is known."""

    @abstractmethod
    def error(self, errors: Sequence[float], reach: float) -> float:
        """How far off a value can be, if the moments of u / reach are off by at most these."""


class Welfare(Objective):
    def share(self, guarantee: Guarantee, order: int) -> Guarantee:
        return guarantee

    def appraise(self, moments: Sequence[Intervals], outline: Outline | None = None) -> Appraisal:
        # The intervals can understate the best candidate's lead only by failing on one side.
        nothing = np.zeros_like(moments[0].lower)
        return Appraisal(moments[0], slope=1, rest=(nothing, nothing), steepness=0, spare=2)

    def error(self, errors: Sequence[float], reach: float) -> float:
        return reach * errors[0]


@dataclass(frozen=True)
class RiskAdjusted(Objective):
    aversion: float
    needs = can_use = 2

    def share(self, guarantee: Guarantee, order: int) -> Guarantee:
        return guarantee.split(2)

    def appraise(self, moments: Sequence[Intervals], outline: Outline | None = None) -> Appraisal:
        first, second = moments
        values, spreads = (
            objectives.risk_adjusted(first, second, self.aversion),
            spread(first, second, outline),
        )
        if outline:
            values = outline.narrow(values, lambda m1, m2: m1 - self.aversion * objectives.deviation(m1, m2))
        rest = -self.aversion * spreads.upper, -self.aversion * spreads.lower
        return Appraisal(values, 1, rest, self.aversion, spare=4)  # the second matters on one side only

    def error(self, errors: Sequence[float], reach: float) -> float:
        """Proposition 5.2 of Ge et al. (2026)."""
        return reach * (errors[0] + self.aversion * math.sqrt(errors[1] + 2 * errors[0]))


@dataclass(frozen=True)
class Nash(Objective):
    """Nash welfare as its equally distributed equivalent, exp(E log(offset + u)) - offset.

    That is the utility which, if everyone had it, would be as good. It ranks as the mean logarithm does.
    """

    logarithm: Logarithm
    can_use = 6

    def worth_using(self, moments: Sequence[Intervals], known: int) -> int:
        return self.logarithm.promising_degree(moments, known)

    def share(self, guarantee: Guarantee, order: int) -> Guarantee:
        """The shares of orders 1 to 6 add up to 1, so the answers may choose the degree."""
        return guarantee.split({1: 2, 2: 4}.get(order, 16))

    def appraise(self, moments: Sequence[Intervals], outline: Outline | None = None) -> Appraisal:
        logarithm = self.logarithm
        (logs, degree), slope = logarithm.welfare(moments), 1 / logarithm.offset
        rest = logarithm.expect(moments[:degree], minus_slope=slope)
        steepness = 1 / (logarithm.offset - logarithm.reach.max(initial=0)) - slope
        values = logarithm.equivalent(logs)
        truncation = np.max(logarithm.series(len(moments))[1] * (logarithm.offset + values.upper), initial=0)
        spare = 4  # every moment but the first matters on one side only
        return Appraisal(
            values, slope, (rest.lower, rest.upper), steepness, spare, truncation, degree, logarithm.offset
        )

    def error(self, errors: Sequence[float], reach: float) -> float:
        error = min(float(each.max()) for each in self.logarithm.half_widths(np.array(errors)[:, None]))
        # An interval of logarithms is widest in utility when it ends at the highest possible value.
        return -(self.logarithm.offset + reach) * math.expm1(-2 * error) / 2
