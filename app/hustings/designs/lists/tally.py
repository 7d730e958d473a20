"""The tally of a list study: a few sums for each candidate."""

from dataclasses import replace

import numpy as np

from hustings.designs.answers import Answers
from hustings.designs.base import Json, MomentTally, Scope
from hustings.designs.catalog import Catalog
from hustings.designs.lists.chances import drawn_cells
from hustings.designs.pairs import Records, chain_cells, records, too_brief
from hustings.designs.paper import Form
from hustings.stats.arrays import Floats
from hustings.stats.betting import BINS, add_to_histogram, betting_bounds
from hustings.stats.bounds import Guarantee, Intervals, most_share
from hustings.stats.joint import Joint
from hustings.stats.tally import Cells, CrossSums, PairedSums, Turnout, WeightedMeans

_BETTING_SHARE = 0.3  # of the error rate
MOST_CROSSED = 400  # cross sums grow with the square of the list


class ListTally(MomentTally):
    """Sums are kept on the scale of [-1, 1], and multiplied by reach^order when they are read."""

    def __init__(self, catalog: Catalog, order: int, length: int, chained: bool, even: bool) -> None:
        """`even`: all reference candidates have the same chance of being asked about."""
        self._catalog, self._order, self._chained, self._even = catalog, order, chained, even
        self._length = length
        self._pool = int(catalog.is_reference.sum())
        self._means, self._turnout = WeightedMeans(len(catalog)), Turnout()
        self._histogram = np.zeros((len(catalog), BINS))
        self._cross = CrossSums(len(catalog)) if order == 1 and len(catalog) <= MOST_CROSSED else None
        self._paired = PairedSums(len(catalog)) if order == 2 else None

    def _add(self, answers: Answers, sign: int) -> None:
        found = records(answers, self._catalog.retired)
        cells = self._cells(found, answers, self._order)
        self._means.add(cells, sign)
        if self._paired:
            self._paired.add(self._cells(found, answers, 1), cells, sign)
        if self._cross:
            self._cross.add(cells, sign)
        if self._even:
            add_to_histogram(self._histogram, cells.candidate, (cells.value + 1) / 2, sign)
        questions = np.bincount(answers.annotator, answers.slots["form"] != Form.PICK).astype(np.int64)
        covered = np.bincount(cells.annotator[~self._catalog.late[cells.candidate]], minlength=len(questions))
        # Independent draws are weighted by their exact chances, so anyone with enough of them is measured.
        measured = covered > 0 if self._chained else questions >= self._order
        self._turnout.add(questions, covered, measured, sign)

    def _cells(self, found: Records, answers: Answers, order: int) -> Cells:
        if not self._chained:
            return drawn_cells(found, answers, order, self._catalog, self._length)
        late = self._catalog.late[found.candidate]
        if not late.any():
            return chain_cells(found, order, self._pool)
        linked = chain_cells(found.select(~late), order, self._pool)
        drawn = drawn_cells(found.select(late), answers, order, self._catalog, self._length)
        return linked.join(drawn)

    def moment(self, scope: Scope, guarantee: Guarantee) -> Intervals:
        assert scope.numbers is not None
        each = guarantee.split(len(scope.ids))
        betting = self._even and guarantee.kind != "worst_case"
        found = self._means.read(scope.numbers).intervals(each.split(1 / (1 - _BETTING_SHARE * betting)))
        low = -1 if self._order % 2 else 0
        weighted, plain = (skew * (1 - low) for skew in self._turnout.skew())
        lower, upper = found.lower - weighted, found.upper + weighted
        if betting:
            bets = betting_bounds(self._histogram[scope.numbers], each.error * _BETTING_SHARE)
            slack = np.where(self._catalog.late[scope.numbers], np.inf, plain)
            lower, upper = (
                np.maximum(lower, 2 * bets[0] - 1 - slack),
                np.minimum(upper, 2 * bets[1] - 1 + slack),
            )
        found = replace(found, lower=lower, upper=upper).leaving_out(
            most_share(*self._turnout.unmeasured(), each), low, 1
        )
        return found.within(low, 1).times(scope.reach**self._order)

    def advantage(self, scope: Scope, leader: int, guarantee: Guarantee) -> Floats | None:
        assert scope.numbers is not None
        if self._cross is None or guarantee.kind == "worst_case":
            return None
        # One side of a two-sided interval is wrong half as often.
        each = guarantee.split(len(scope.ids) - 1)
        each = replace(each, error=min(2 * each.error, 0.5))
        gaps = self._cross.differences(self._means, scope.numbers, scope.reach, leader).intervals(each)
        return gaps.upper + 4 * (self._turnout.skew()[0] + most_share(*self._turnout.unmeasured(), each))

    def joint(self, first: MomentTally, scope: Scope, guarantee: Guarantee) -> Joint | None:
        assert isinstance(first, ListTally) and self._paired and scope.numbers is not None
        if guarantee.kind == "worst_case" or first._turnout.unmeasured()[0] or first._turnout.skew()[0]:
            return None
        each = guarantee.split(len(scope.ids))
        return Joint(
            first._means.read(scope.numbers),
            self._means.read(scope.numbers),
            self._paired.covariance(first._means, self._means, scope.numbers),
            each.split(1 / (1 - _BETTING_SHARE * self._even)),
            scope.reach,
            left_out=most_share(*self._turnout.unmeasured(), each),
            bias=self._turnout.skew()[0],
        )

    def warnings(self) -> list[str]:
        return too_brief(*self._turnout.unmeasured(), self._order)

    def ranking_details(self) -> Json:
        cells = max(len(self._catalog.context_ids), 1) * max(self._pool - 1, 1)
        return {"spread_floor": (self._pool - 1) / max(self._pool, 1) / cells**0.5}
