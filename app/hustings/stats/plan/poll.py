"""One look at many imagined studies, judged as `results.verdict` judges a real one."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hustings.stats.appraisal import Appraisal, Objective
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals, radius
from hustings.stats.joint import Joint
from hustings.stats.margin import MarginTest, probe
from hustings.stats.plan.outlook import Moment, Outlook
from hustings.stats.tally import Means


@dataclass(frozen=True)
class Goal:
    """To choose the `top` by an objective, to within a margin."""

    objective: Objective
    guarantee: Guarantee
    margin: float
    top: int

    def chosen(self, outlook: Outlook) -> int:
        """How many of the followed candidates stand for the `top`."""
        followed = len(outlook.reach)
        return min(max(round(self.top * followed / outlook.candidates), 1), followed - 1)


@dataclass(frozen=True)
class Poll:
    outlook: Outlook
    goal: Goal
    annotators: float
    means: list[Means]  # [studies, 1, F] the moments of u / reach, as they have been measured

    @cached_property
    def sure(self) -> tuple[Appraisal, Intervals]:
        """The objective and welfare, under the bounds that a ranking shows."""
        return self._appraise(self.goal.guarantee)

    @cached_property
    def _probed(self) -> tuple[Appraisal, Intervals]:
        return self._appraise(probe(self.goal.guarantee))

    @cached_property
    def order(self) -> Ints:
        """[studies, 1, F] best first."""
        appraisal = (self._probed if self._has_test else self.sure)[0]
        return np.argsort(-appraisal.values.estimate)

    @cached_property
    def size(self) -> int:
        """How many are chosen."""
        return self.goal.chosen(self.outlook)

    @cached_property
    def advantage(self) -> Floats:
        """[studies, chosen, rivals] the most by which a rival can be ahead, by the intervals."""
        return self._advantage(*self.sure, self.goal.guarantee)

    @cached_property
    def test(self) -> MarginTest:
        probed, size = probe(self.goal.guarantee), self.size
        estimates = np.take_along_axis(self._probed[0].values.estimate, self.order, -1)
        leads = estimates[..., :size].swapaxes(1, 2) - estimates[..., size:]
        top, rivals = self.goal.top, self.outlook.candidates - self.goal.top
        stands_for = top / size, rivals / leads.shape[-1]
        return replace(
            MarginTest.of(leads, self._advantage(*self._probed, probed), probed), stands_for=stands_for
        )

    @property
    def _has_test(self) -> bool:
        return self.goal.guarantee.kind != "worst_case"

    def rules_out(self, regret: float) -> Bools:
        """[studies] whether the regret bound is within that."""
        if self.goal.guarantee.kind == "anytime":  # its intervals are so much wider that they add nothing
            return self.test.rules_out(regret)
        by_intervals = self.advantage.max(axis=(1, 2)) <= regret
        return np.asarray(by_intervals | self.test.rules_out(regret) if self._has_test else by_intervals)

    def _appraise(self, guarantee: Guarantee) -> tuple[Appraisal, Intervals]:
        outlook, objective, found, outline = self.outlook, self.goal.objective, [], None
        for order, (moment, means) in enumerate(zip(outlook.moments, self.means, strict=False), start=1):
            promise = objective.share(guarantee, order)
            each = promise.split(outlook.candidates)
            if promise.kind == "worst_case":
                width = moment.finite(self.annotators, promise) * self._neglect(moment, means)
            else:
                width = radius(means.variance, means.unit, means.count, each)
            intervals = Intervals.around(means.mean, width, np.sqrt(means.variance))
            found.append(intervals.within(-(order % 2), 1).times(outlook.reach**order))
            if moment.joint and objective.needs > 1 and promise.kind != "worst_case":
                outline = Joint(self.means[0], means, np.zeros(1), each, outlook.reach).outline(*found)
        return objective.appraise(found, outline), found[0]

    def _neglect(self, moment: Moment, means: Means) -> Floats:
        """How many times wider a finite-sample bound is than with even sampling."""
        return np.asarray((means.unit * self.annotators**2 / moment.unit) ** 0.25)

    def _advantage(self, appraisal: Appraisal, welfare: Intervals, guarantee: Guarantee) -> Floats:
        outlook, chosen, direct = self.outlook, self.order[..., : self.size].swapaxes(1, 2), None
        is_direct = outlook.direct and (outlook.linear or guarantee.kind != "worst_case")
        if is_direct and (self.size == 1 or guarantee.kind == "pointwise"):
            direct = welfare.estimate - np.take_along_axis(welfare.estimate, chosen, -1)
            direct += self._width_of_differences(chosen, appraisal.for_differences(guarantee))
        distances = outlook.distances[chosen[..., 0]] if outlook.linear else None
        return np.take_along_axis(
            appraisal.advantage(chosen, direct, distances), self.order[..., self.size :], -1
        )

    def _width_of_differences(self, chosen: Ints, guarantee: Guarantee) -> Floats:
        outlook, first = self.outlook, self.means[0]
        distances = outlook.distances[chosen[..., 0]]
        if guarantee.kind == "worst_case":
            return np.asarray(outlook.moments[0].finite(self.annotators, guarantee) * distances)
        variance, unit = (
            (each + np.take_along_axis(each, chosen, -1)) / 2 for each in (first.variance, first.unit)
        )
        if not outlook.linear:  # one annotator may move both candidates, in opposite directions
            unit = unit * (1 + min(outlook.reading.each, 1))
        return np.asarray(
            distances * radius(variance, unit, first.count, guarantee.split((outlook.candidates - 1) / 2))
        )
