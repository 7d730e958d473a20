"""Bounds that allow for the bias of attributes that are shown only in steps."""

from dataclasses import replace

import numpy as np

from hustings.designs.base import Design, MomentTally, Scope
from hustings.designs.linear.powers import PowerTally
from hustings.designs.linear.tally import LinearTally, Units, split_for_nuisance, vectors_of
from hustings.questions.base import Json
from hustings.questions.readings import Readings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.directions.estimators import KWise
from hustings.stats.directions.forms import Tensors
from hustings.stats.directions.rounding import BiasLimit


class SteppedTally(MomentTally):
    """Another tally's estimates, with wider bounds.

    The bias can move two moments in any direction, so they have no `joint` region.
    """

    def __init__(self, tally: LinearTally, limit: BiasLimit) -> None:
        self.tally, self.limit, self.order = tally, limit, tally.estimator.order
        forms, second_moment = Tensors(tally.space.dimension), KWise(tally.estimator.responses, 2)
        self.squares = PowerTally(tally.space, forms, second_moment, [])  # of people's weights

    def _add(self, readings: Readings, design: Design, sign: int) -> None:
        self.tally.add(readings, design, sign)
        self.squares.add(readings, design, sign)

    def _bias(self, guarantee: Guarantee) -> tuple[float, Guarantee]:
        """The most for this moment at a unit vector, and the guarantee that is left for the moment."""
        nuisance, rest = split_for_nuisance(guarantee)
        # A pointwise bound does not share its error rate, but this one serves every candidate.
        nuisance = replace(nuisance, kind="fixed") if nuisance.kind == "pointwise" else nuisance
        squares = self.squares.at_units(Units.of(np.eye(len(self.limit.coarseness))), nuisance).upper
        return self.order * self.limit.given(squares), rest

    def moment(self, scope: Scope, guarantee: Guarantee) -> Intervals:
        (bias, guarantee), most = self._bias(guarantee), scope.reach**self.order
        found = self.tally.moment(scope, guarantee)
        found = replace(found, lower=found.lower - bias * most, upper=found.upper + bias * most)
        return found.within(self.tally.lowest * most, most)

    def advantage(self, scope: Scope, leader: int, guarantee: Guarantee) -> Floats | None:
        bias, guarantee = self._bias(guarantee)
        if (found := self.tally.advantage(scope, leader, guarantee)) is None:
            return None
        distances = np.linalg.norm(vectors_of(scope) - vectors_of(scope)[leader], axis=1)
        return np.asarray(np.minimum(found + bias * distances, distances))

    def details(self, guarantee: Guarantee) -> Json:
        bias, guarantee = self._bias(guarantee)
        found = self.tally.details(guarantee)
        return found | {"error_bound": found["error_bound"] + bias} if "error_bound" in found else found

    def correlation(self, scope: Scope, places: Ints) -> Floats:
        return self.tally.correlation(scope, places)

    def assumes(self) -> list[str]:
        return self.tally.assumes()

    def warnings(self) -> list[str]:
        return self.tally.warnings()

    def refuted(self) -> bool:
        return self.tally.refuted()
