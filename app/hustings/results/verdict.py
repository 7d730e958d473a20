"""From tallies to each candidate's value under an objective, and how safe it is to choose the best."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from hustings.designs.base import MomentTally, Scope
from hustings.results.figures import rounded_each
from hustings.results.moments import read_moment, rounded_intervals
from hustings.results.promises import predicted
from hustings.schemas.problem import Problem
from hustings.stats.appraisal import Objective, Welfare, spread
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.focus import focus_shares
from hustings.stats.forecast import Race
from hustings.stats.joint import Outline
from hustings.stats.margin import MarginTest, probe, without_noise
from hustings.stats.top import TopRule

WINNER = TopRule()


def read_moments(
    tallies: Mapping[int, MomentTally],
    scope: Scope,
    objective: Objective,
    promise: Guarantee,
    predict: bool = True,
) -> list[Intervals]:
    """Those that the objective needs, and then those that it can use, as far as they can be trusted."""

    def read(order: int) -> Intervals:
        return read_moment(tallies[order], order, scope, objective.share(promise, order), predict)

    found = [read(order) for order in range(1, objective.needs + 1)]
    with suppress(Problem):
        for order in range(objective.needs + 1, min(objective.can_use, len(tallies)) + 1):
            if tallies[order].refuted() and not tallies[1].refuted():
                break
            found.append(read(order))
    return found


class Measurement:
    """Each candidate's value under an objective, with bounds that keep one guarantee.

    Its methods read the tallies again, so call them inside the block that holds those.
    """

    def __init__(
        self,
        tallies: Mapping[int, MomentTally],
        scope: Scope,
        objective: Objective,
        promise: Guarantee,
        predict: bool = True,
    ) -> None:
        """Without `predict`, each candidate is measured by its own answers alone."""
        self.tallies, self.scope, self.objective, self.promise = tallies, scope, objective, promise
        self.moments = read_moments(tallies, scope, objective, promise, predict)
        self._together = self._first_two() if objective.needs > 1 else None
        self.appraisal = objective.appraise(self.moments, self._together[2] if self._together else None)
        self.values = rounded_intervals(self.appraisal.values, np.where(scope.reach > 0, scope.reach, 1))
        # Best first, and those with no estimate last.
        self.order = np.argsort(-np.nan_to_num(self.values.estimate, nan=-np.inf), kind="stable")

        used = list(enumerate(self.moments, start=1))
        self.refuted = any(tallies[order].refuted() for order, _ in used)  # an assumption is contradicted
        self.predicted = np.zeros(len(scope.ids), bool)  # whose value's range rests on a prediction
        for order, found in used if predict else ():
            self.predicted |= predicted(tallies[order], scope, objective.share(promise, order), found, order)

    def _first_two(self) -> tuple[Intervals, Intervals, Outline | None]:
        """The first two moments with half of the error each, and their region together if it is known."""
        half = self.promise.split(2)
        first, second = (
            self.moments[order - 1]
            if order <= len(self.moments) and self.objective.share(self.promise, order) == half
            else read_moment(self.tallies[order], order, self.scope, half)
            for order in (1, 2)
        )
        joint = self.tallies[2].joint(self.tallies[1], self.scope, half)
        return first, second, joint.outline(first, second) if joint else None

    def spread(self) -> tuple[Intervals, Bools] | None:
        """The standard deviation of utility, and whose range of it rests on a prediction."""
        if 2 not in self.tallies:
            return None
        first, second, outline = self._together or self._first_two()
        one, two = (
            predicted(self.tallies[order], self.scope, self.promise.split(2), found, order)
            for order, found in ((1, first), (2, second))
        )
        return rounded_intervals(spread(first, second, outline), self.scope.reach), one | two

    def advantage_over(self, place: int) -> Floats:
        """[N] the most by which each can beat that candidate. It is sure to hold only for the truly best."""
        scope, appraisal, distances = self.scope, self.appraisal, None
        if scope.linear and appraisal.steepness and scope.vectors is not None:
            distances = np.linalg.norm(scope.vectors - scope.vectors[place], axis=1)
        direct = self.tallies[1].advantage(scope, place, appraisal.for_differences(self.promise))
        advantage = appraisal.advantage(np.array([place]), direct, distances)
        return rounded_each(advantage, np.maximum(scope.reach, scope.reach[place]))


@dataclass(frozen=True)
class Contest:
    """The candidates that are chosen for their estimates, against the others."""

    values: Intervals
    chosen: Ints  # best first, and none while too few have an estimate
    rivals: Ints  # those that could take the place of one
    weakest: Ints  # for each rival, the last of the chosen whose place it could take
    advantage: Floats  # [N] the most by which each rival can beat a chosen one, by the intervals
    test: MarginTest | None
    regret: float  # the most by which any can, by those and by the test

    @property
    def leader(self) -> int | None:
        return int(self.chosen[0]) if len(self.chosen) else None

    @property
    def level(self) -> Ints:
        """The rivals whose estimate is exactly that of one whose place they could take."""
        return self.rivals.compress(self.values.estimate[self.rivals] == self.values.estimate[self.weakest])

    def focus(self, margin: float, catching_up: Bools) -> Floats:
        """[N] each candidate's share of the questions, to bring the regret down to the margin and beyond."""
        assert self.test
        wanted = focus_shares(self.test, self.regret, margin)
        shares = np.full(len(catching_up), wanted.min())
        shares[np.r_[self.chosen, self.rivals]] = wanted
        # Until it has caught up, a candidate widens everyone's bounds, however poor it looks.
        return np.asarray(shares + catching_up / (1 + catching_up.sum()))


class Verdict:
    """The measurements behind a ranking: the one that is `shown`, and the `sure` one that decides."""

    def __init__(
        self, tallies: Mapping[int, MomentTally], scope: Scope, objective: Objective, promise: Guarantee
    ) -> None:
        measure = partial(Measurement, tallies, scope, objective)
        self.shown = measure(promise)
        # Pointwise ranges are for reading. Choosing by them would be wrong far more often than they are.
        self.sure = measure(replace(promise, kind="anytime")) if promise.kind == "pointwise" else self.shown
        # The test takes errors to be about normal, which those of a prediction need not be.
        self._probed = None if promise.kind == "worst_case" else measure(probe(promise), predict=False)

    @cached_property
    def _allowances(self) -> Measurement | None:
        """Bounds for only what is allowed for beyond noise, or None if nothing is."""
        shown = self.shown
        found = Measurement(
            shown.tallies, shown.scope, shown.objective, without_noise(shown.promise), predict=False
        )
        return found if np.any(found.values.upper > found.values.lower) else None

    def pointwise(self) -> Intervals:
        """The usual ranges, each on its own, to show inside those that are guaranteed."""
        shown = self.shown
        if shown.promise.kind == "pointwise":
            return shown.values
        promise = replace(shown.promise, kind="pointwise")
        usual, sure = Measurement(shown.tallies, shown.scope, shown.objective, promise).values, shown.values
        # With few people an exact bound can be the tighter one.
        return replace(usual, lower=np.fmax(usual.lower, sure.lower), upper=np.fmin(usual.upper, sure.upper))

    def contest(self, rule: TopRule = WINNER) -> Contest:
        values, order = self.sure.values, self.shown.order
        if not len(chosen := rule.choose(values.estimate, order)):
            return Contest(values, chosen, order, order, np.full(len(order), np.inf), None, np.inf)
        others = order[~np.isin(order, chosen)]
        contested = rule.could_replace(chosen, others)
        rivals, contested = others[contested[0]], contested[:, contested[0]]
        turn = contested.sum(axis=0) - 1
        if rule.size == 1 and rule.is_plain:
            advantage = self.sure.advantage_over(int(chosen[0]))
        else:
            advantage = np.zeros(len(order))
            advantage[rivals] = values.upper[rivals] - np.minimum.accumulate(values.lower[chosen])[turn]
        regret, test = float(advantage.max()), None
        if self._probed and len(rivals):
            test, regret = self._test(self._probed, chosen, rivals, contested, regret)
        return Contest(values, chosen, rivals, chosen[turn], advantage, test, float(f"{regret:.10g}"))

    def race(self, contest: Contest) -> Race:
        """What it would take to decide a contest that has a leader."""
        values, last, rivals = self.sure.values, contest.weakest, contest.rivals
        leads, advantage = values.estimate[last] - values.estimate[rivals], contest.advantage[rivals]
        errors = np.hypot(values.standard_error[last], values.standard_error[rivals])
        lasting = np.clip(self._lasting(last, rivals), 0, advantage + leads)
        return Race(leads, errors, advantage, lasting, contest.test, self.sure.promise.panel)

    def _lasting(self, chosen: Ints, rivals: Ints) -> Floats:
        """For each of those pairs, the part of the bound on their gap that more annotators will leave."""
        found, shown = np.zeros(len(rivals)), self.shown
        if self._allowances:
            promise = replace(self._allowances.promise, eventual=True)
            left = Measurement(shown.tallies, shown.scope, shown.objective, promise, predict=False)
            for place in np.unique(chosen).tolist():
                gaps = left.advantage_over(place) + left.values.estimate[place] - left.values.estimate
                found = np.where(chosen == place, gaps[rivals], found)
        return np.nan_to_num(found)  # a candidate without answers of its own will get some

    def _test(
        self, probed: Measurement, chosen: Ints, rivals: Ints, contested: Bools, by_intervals: float
    ) -> tuple[MarginTest, float]:
        """The test at the margin, and the regret bound once it has narrowed the one `by_intervals`."""

        def advantages(measured: Measurement) -> Floats:
            return np.array([measured.advantage_over(place)[rivals] for place in chosen.tolist()])

        def test_of(leads: Floats) -> MarginTest:
            test = MarginTest.of(leads, advantage, probed.promise)
            return replace(test, leads=np.where(contested, test.leads, np.inf))

        advantage, estimates = advantages(probed), probed.values.estimate
        test = test_of(estimates[chosen, None] - estimates[rivals])
        regret = test.regret_bound(by_intervals)

        # The test takes all of a bound's width for noise, which seldom reaches the bound's end. What is
        # allowed for beyond noise may well reach it, so the leads that would then be left must pass too.
        if self._allowances:
            regret = max(regret, test_of(-advantages(self._allowances)).regret_bound(by_intervals))
        if probed.promise.panel:  # likewise, a panel's last few answers may well all go one way
            regret = max(regret, min(float(advantage[contested].max()), by_intervals))
        return test, regret


def welfare_standing(tally: MomentTally, scope: Scope, promise: Guarantee, rule: TopRule = WINNER) -> Contest:
    return Verdict({1: tally}, scope, Welfare(), promise).contest(rule)
