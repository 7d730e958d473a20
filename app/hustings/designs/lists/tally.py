"""The tallies of a list study: a few sums for each candidate."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hustings.designs.base import MomentTally, Scope, Tally
from hustings.designs.lists.dealt import ByDeals
from hustings.designs.lists.measuring import Measure
from hustings.designs.lists.mix import Mix
from hustings.designs.lists.pooling import onward
from hustings.designs.lists.weighted import ByChances
from hustings.designs.sums import too_brief
from hustings.questions.base import Json
from hustings.questions.readings import Readings
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.betting import BINS, add_to_histogram, betting_bounds
from hustings.stats.bounds import Guarantee, Intervals, most_share
from hustings.stats.joint import Joint
from hustings.stats.tally import CrossSums, Means, PairedSums, Turnout, WeightedMeans, widened

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign

_BETTING_SHARE = 0.3  # of the error rate
_NOTABLE = 0.05  # a misplaced share of a candidate's weight that is worth a warning
MOST_CROSSED = 400  # cross sums grow with the square of the list


class ListTally(MomentTally):
    """Sums are kept on the scale of [-1, 1], and multiplied by reach^order when they are read."""

    def __init__(self, design: "ListDesign", order: int) -> None:
        size, self._order = len(design.catalog), order
        by_chances = design.steered and (order == 1 or design.options == design.contexts == 1)
        self._measure: Measure = ByChances(order) if by_chances else ByDeals(order)
        self._means, self._turnout, self._covered = WeightedMeans(size), Turnout(), np.zeros(size)
        self._histogram = None if design.steered else np.zeros((size, BINS))
        self._cross = CrossSums(size) if order == 1 and size <= MOST_CROSSED else None
        self._paired = PairedSums(size) if order == 2 and not design.steered else None
        self._fields = list(design.settings.annotator_fields)
        self._mix = Mix(size, len(self._fields)) if design.steered and self._fields else None
        self._weights = np.zeros(2)  # the annotators', and their squares
        self._shape = design.shape
        self._describe(design)

    def _describe(self, design: "ListDesign") -> None:
        self._spread_floor, self._joined, self._newest = (
            design.spread_floor,
            design.live_joined,
            design.newest,
        )
        order = 1 if isinstance(self._measure, ByChances) else self._order
        self._matches = design.matches_of_one(design.pool, order) ** order
        self._opponent_share = (design.match_size - 1) / max(design.pool - 1, 1)  # of a candidate's matches
        self._shared = (design.options - 1) / max(
            design.pool - 1, 1
        )  # of a candidate's questions, with another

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
        self._covered = widened(self._covered, size)
        if self._histogram is not None:
            self._histogram = widened(self._histogram.T, size).T.copy()
        self._cross = self._cross if size <= MOST_CROSSED else None
        for sums in self._paired, self._cross, self._mix:
            if sums:
                sums.widen(size)
        self._describe(design)
        return True

    def _add(self, readings: Readings, design: "ListDesign", sign: int) -> None:
        found, weights = self._measure.measure(readings, design), readings.annotator_weights
        cells = found.cells.times(weights[found.cells.annotator])
        self._weights += sign * np.array([weights.sum(), weights @ weights])
        self._means.add(cells, sign)
        np.add.at(self._covered, cells.candidate, sign * cells.weight * found.covered)
        if self._paired:
            first = ByDeals(1).measure(readings, design).cells
            self._paired.add(first.times(weights[first.annotator]), cells, sign)
        if self._cross:
            self._cross.add(cells, sign)
        if self._mix:
            self._mix.add(readings, cells, sign)
        if readings.weights is not None:
            self._histogram = None  # betting takes every annotator at one weight
        plain = found.is_measured.astype(np.int64)
        if self._histogram is not None:
            add_to_histogram(self._histogram, cells.candidate, (cells.value + 1) / 2, sign)
            plain = np.bincount(cells.annotator, minlength=len(plain))
        self._turnout.add(found.questions.astype(np.int64), plain, found.is_measured, sign)

    def _panel(self, guarantee: Guarantee) -> float | None:
        """The effective size of the panel, if the guarantee is for one."""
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
        low = -1 if self._order % 2 else 0
        slack, plain = self._bias(scope) * (1 - low), self._turnout.skew()[1] * (1 - low)
        lower, upper = found.lower - slack, found.upper + slack
        if betting:
            assert self._histogram is not None
            bets = betting_bounds(self._histogram[scope.numbers], each.error * _BETTING_SHARE)
            lower, upper = (
                np.maximum(lower, 2 * bets[0] - 1 - plain),
                np.minimum(upper, 2 * bets[1] - 1 + plain),
            )
        found = replace(found, lower=lower, upper=upper).leaving_out(self._unmeasured(scope, each), low, 1)
        # A product with an opponent that was not met can be negative, even in an even power.
        found = found.leaving_out(self._unmet(scope), -1, 1) if self._shape.has_grown else found
        return found.within(low, 1).times(scope.reach**self._order)

    def _bias(self, scope: Scope) -> Floats:
        """[N] the most by which uneven turnout can move each mean, as a share of its range."""
        assert scope.numbers is not None
        bias = np.full(len(scope.ids), self._turnout.skew()[0])
        if pooling := self._measure.pooling:
            bias += pooling.of_candidates(pooling.slack, scope.numbers)
        if self._mix:
            own, joined = self._mix.misplaced(scope.numbers).sum(axis=0), self._joined[scope.numbers]
            # A match with a newer opponent has that one's mix, which may hide the opposite tilt in the rest.
            order = np.argsort(joined)
            newer = np.append(onward(own[order]), 0)[np.searchsorted(joined[order], joined, side="right")]
            bias += own + 2 * newer * self._order * self._opponent_share
        return bias

    def _unmeasured(self, scope: Scope, guarantee: Guarantee) -> Floats:
        """[N] the largest share of the population that each candidate's mean may say nothing about."""
        assert scope.numbers is not None
        some, total = self._turnout.unmeasured()
        share = some / max(total, 1) if guarantee.panel else most_share(some, total, guarantee)
        pooling, shares = self._measure.pooling, np.full(len(scope.ids), share)
        return (
            np.minimum(shares + pooling.of_candidates(pooling.absent, scope.numbers), 1)
            if pooling
            else shares
        )

    def _unmet(self, scope: Scope) -> Floats:
        """[N] the share of each one's matches that its mean leaves out, since others are catching up."""
        assert scope.numbers is not None
        if not self._shape.has_grown:
            return np.zeros(len(scope.ids))
        covered = self._covered[scope.numbers] / self._means.total_weight(scope.numbers)
        return np.asarray(np.round(1 - covered / max(self._matches, 1), 9).clip(0, 1))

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
        unsure, unmet = 2 * (self._bias(scope) + self._unmeasured(scope, each)), self._unmet(scope)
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
        if first._turnout.unmeasured()[0] or first._turnout.skew()[0]:
            return None
        each = guarantee.split(len(scope.ids))
        return Joint(
            first._means.read(scope.numbers),
            self._means.read(scope.numbers),
            self._paired.covariance(first._means, self._means, scope.numbers),
            each.split(1 / (1 - _BETTING_SHARE * (self._histogram is not None))),
            scope.reach,
            left_out=self._unmeasured(scope, each),
            bias=self._turnout.skew()[0],
        )

    def warnings(self) -> list[str]:
        warnings, pooling = too_brief(*self._turnout.unmeasured(), self._order), self._measure.pooling
        if self._order == 1 and pooling and (absent := pooling.absent.max(initial=0)) > 1e-9:
            warnings.append(
                f"{absent:.0%} of annotators have not come back since the last candidates were added, and few"
                " have arrived. The bounds allow for any view of theirs."
            )
        if self._order == 1 and self._mix:
            misplaced = self._mix.misplaced(np.flatnonzero(self._joined >= 0)).max(axis=1, initial=0)
            warnings += [
                f"Early and late annotators differ in {field!r}, so some candidates were judged by another"
                " mix of people than the rest. Their bounds allow for that."
                for field, share in zip(self._fields, misplaced, strict=True)
                if share >= _NOTABLE
            ]
        return warnings

    def catching_up(self, scope: Scope) -> Bools:
        assert scope.numbers is not None
        if not (pooling := self._measure.pooling):
            return super().catching_up(scope)
        is_pooled = pooling.of_candidates(pooling.scale, scope.numbers) > 0
        return np.asarray(~is_pooled & (self._joined[scope.numbers] > 0))

    def ranking_details(self, scope: Scope) -> Json:
        catching_up = [scope.ids[place] for place in np.flatnonzero(self.catching_up(scope)).tolist()]
        return {"spread_floor": self._spread_floor, "catching_up": catching_up}
