"""The tally of a list study: a few sums for each candidate."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hustings.designs.base import MomentTally, Scope, Tally
from hustings.designs.lists.allowances import Allowance, Allowances
from hustings.designs.lists.answered import Answered
from hustings.designs.lists.dealt import ByDeals
from hustings.designs.lists.measuring import Measure
from hustings.designs.lists.weighted import ByChances
from hustings.questions.base import Json
from hustings.questions.readings import Readings
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.betting import BINS, add_to_histogram, betting_bounds
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.joint import Joint
from hustings.stats.tally import CrossSums, Means, PairedSums, WeightedMeans, widened

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign

_BETTING_SHARE = 0.3  # of the error rate
MOST_CROSSED = 400  # cross sums grow with the square of the list


class ListTally(MomentTally):
    """Sums are kept on the scale of [-1, 1], and multiplied by reach^order when they are read."""

    weighs_by_all_answers = True

    def __init__(self, design: "ListDesign", order: int) -> None:
        size, self._order = len(design.catalog), order
        by_chances = design.steered and (order == 1 or design.options == design.contexts == 1)
        self._measure: Measure = ByChances(order) if by_chances else ByDeals(order)
        self._means, self._allowances = (
            WeightedMeans(size),
            Allowances(design, order, 1 if by_chances else order),
        )
        self._histogram = None if design.steered else np.zeros((size, BINS))
        self._cross = CrossSums(size) if order == 1 and size <= MOST_CROSSED else None
        self._paired = PairedSums(size) if order == 2 and not design.steered else None
        self._answered = Answered(size) if order == 1 else None
        self._weights = np.zeros(2)  # the annotators', and their squares
        self._shape = design.shape
        self._describe(design)

    def _describe(self, design: "ListDesign") -> None:
        self._spread_floor = design.spread_floor
        self._joined, self._newest = design.live_joined, design.newest
        self._possible = design.showing_one * design.matches_with_option  # of a candidate's matches
        # The share of a candidate's questions that show a given other.
        self._shared = (design.options - 1) / max(design.pool - 1, 1)

    def survey(self, design: "ListDesign") -> Tally | None:
        return self._measure.survey(design) if design.newest else None

    def weigh(self, survey: Any, design: "ListDesign", position: int) -> None:
        self._measure.pool(survey, design, position)

    def follow(self, design: "ListDesign") -> bool:
        """Every cell knows the list that it speaks for, so a newcomer changes none of them."""
        size, now = len(design.catalog), design.live_joined
        if design.shape != self._shape or size < len(self._joined):
            return False
        earlier = np.where(now > self._newest, -1, now)  # as they were, if candidates have only joined since
        if (earlier != widened(self._joined + 1, size) - 1).any():
            return False
        self._means.widen(size)
        self._allowances.follow(design)
        if self._histogram is not None:
            self._histogram = widened(self._histogram.T, size).T.copy()
        self._cross = self._cross if size <= MOST_CROSSED else None
        for sums in self._paired, self._cross, self._answered:
            if sums:
                sums.widen(size)
        self._describe(design)
        return True

    def _add(self, readings: Readings, design: "ListDesign", sign: int) -> None:
        found, weights = self._measure.measure(readings, design), readings.annotator_weights
        cells = found.cells.times(weights[found.cells.annotator])
        self._weights += sign * np.array([weights.sum(), weights @ weights])
        self._means.add(cells, sign, weights)
        if self._paired:
            first = ByDeals(1).measure(readings, design).cells
            self._paired.add(first.times(weights[first.annotator]), cells, sign)
        if self._cross:
            self._cross.add(cells, sign)
        if self._answered:
            self._answered.add(design.wanted(readings), design, sign)
        if readings.weights is not None:
            self._histogram = None  # betting takes every annotator at one weight
        plain = found.is_measured.astype(np.int64)
        if self._histogram is not None:
            add_to_histogram(self._histogram, cells.candidate, (cells.value + 1) / 2, sign)
            plain = np.bincount(cells.annotator, minlength=len(plain))
        self._allowances.add(readings, design, found._replace(cells=cells), plain, sign)

    def _panel(self, guarantee: Guarantee) -> float | None:
        """The effective size of the panel, if the guarantee is for one and nobody stands in for another."""
        if self._measure.pooling and self._measure.pooling.stand_in:
            return None
        total, squares = self._weights
        return (total**2 / squares if self.annotators else 1) if guarantee.estimates_within else None

    def _read(self, scope: Scope, guarantee: Guarantee) -> Means:
        assert scope.numbers is not None
        return self._means.read(scope.numbers, self._panel(guarantee))

    def _bets(self, guarantee: Guarantee) -> bool:
        return self._histogram is not None and guarantee.may_bet and not guarantee.panel

    def moment(self, scope: Scope, guarantee: Guarantee) -> Intervals:
        each, betting = guarantee.split(len(scope.ids)), self._bets(guarantee)
        found = self._read(scope, guarantee).intervals(each.split(1 / (1 - _BETTING_SHARE * betting)))
        low, allowed = -1 if self._order % 2 else 0, self._allowance(scope, each)
        slack, plain = allowed.bias * (1 - low), self._allowances.plain_skew * (1 - low)
        lower, upper = found.lower - slack, found.upper + slack
        if betting:
            assert self._histogram is not None
            bets = betting_bounds(self._histogram[scope.numbers], each.error * _BETTING_SHARE)
            lower, upper = (
                np.maximum(lower, 2 * bets[0] - 1 - plain),
                np.minimum(upper, 2 * bets[1] - 1 + plain),
            )
        found = replace(found, lower=lower, upper=upper).leaving_out(allowed.unmeasured, low, 1)
        # A product with an opponent that was not met can be negative, even in an even power.
        found = found.leaving_out(allowed.unmet, -1, 1)
        if guarantee.panel and self._answered and self.annotators:
            assert scope.numbers is not None
            least, most = self._answered.limits(scope.numbers, self._possible * self._weights[0])
            found = replace(found, standard_error=np.minimum(found.standard_error, (most - least) / 2))
            found = found.within(least, most)
        return found.within(low, 1).times(scope.reach**self._order)

    def _allowance(self, scope: Scope, guarantee: Guarantee) -> Allowance:
        assert scope.numbers is not None
        return self._allowances.read(scope.numbers, self._measure.pooling, guarantee)

    def advantage(self, scope: Scope, leader: int, guarantee: Guarantee) -> Floats | None:
        assert scope.numbers is not None
        if self._cross is None or guarantee.kind == "worst_case":
            return None
        each = guarantee.split((len(scope.ids) - 1) / 2)  # one side of an interval is wrong half as often
        gaps = self._cross.differences(self._means, scope.numbers, scope.reach, leader)
        upper = gaps.intervals(each).upper
        if panel := self._panel(guarantee):
            gaps = self._means.panel_differences(scope.numbers, scope.reach, leader, panel, self._shared)
            upper = np.minimum(upper, gaps.intervals(each).upper)
        mean = np.nan_to_num(self._means.read(scope.numbers).mean)
        bias, unmeasured, unmet = self._allowance(scope, each)
        unsure = 2 * (bias + unmeasured)
        return np.asarray(upper + unsure + unmet * (1 - mean) + (unsure + unmet * (1 + mean))[leader])

    def correlation(self, scope: Scope, places: Ints) -> Floats:
        assert scope.numbers is not None
        if self._cross is None:
            return super().correlation(scope, places)
        return self._cross.correlation(self._means, scope.numbers[places])

    def joint(self, first: MomentTally, scope: Scope, guarantee: Guarantee) -> Joint | None:
        assert isinstance(first, ListTally) and scope.numbers is not None
        if self._paired is None or guarantee.kind == "worst_case" or guarantee.panel:
            return None
        if first._allowances.unmeasured or first._allowances.skew:
            return None
        each = guarantee.split(len(scope.ids))
        return Joint(
            first._means.read(scope.numbers),
            self._means.read(scope.numbers),
            self._paired.covariance(first._means, self._means, scope.numbers),
            each.split(1 / (1 - _BETTING_SHARE * (self._histogram is not None))),
            scope.reach,
            left_out=self._allowance(scope, each).unmeasured,
            bias=self._allowances.skew,
        )

    def warnings(self) -> list[str]:
        return self._allowances.warnings(self._measure.pooling)

    def catching_up(self, scope: Scope) -> Bools:
        assert scope.numbers is not None
        if not (pooling := self._measure.pooling):
            return super().catching_up(scope)
        is_pooled = pooling.of_candidates(pooling.scale, scope.numbers) > 0
        return np.asarray(~is_pooled & (self._joined[scope.numbers] > 0))

    def ranking_details(self, scope: Scope) -> Json:
        catching_up = [scope.ids[place] for place in np.flatnonzero(self.catching_up(scope)).tolist()]
        return {"spread_floor": self._spread_floor, "catching_up": catching_up}
