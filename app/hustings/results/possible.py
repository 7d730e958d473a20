"""All possible profiles as a result's candidates: listed if they are few, and otherwise searched."""

import heapq
import math
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import cast

import numpy as np

from hustings.designs.base import Design, MomentTally, Scope
from hustings.designs.linear.welfare import WelfareTally
from hustings.designs.profiles import ProfilesDesign
from hustings.designs.profiles.design import MOST_LISTED
from hustings.results.figures import rounded
from hustings.results.population import fitted
from hustings.results.verdict import WINNER, Contest, Measurement, Verdict, welfare_standing
from hustings.results.view import View
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import invalid
from hustings.schemas.ranking import Among
from hustings.stats.appraisal import Objective, Welfare
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee
from hustings.stats.levels import best_sums, neighbours
from hustings.stats.top import TopRule

ObjectiveFor = Callable[[Floats], Objective]
"""The objective for candidates of that reach."""

SHORTLIST = 1_000
_CLIMBERS = 8  # a local search looks around this many of its best
_MOST_STEPS = 100


def profiles_design(view: View, wanted: str) -> ProfilesDesign:
    """The study's design. Refuses a study of another kind, for which nothing that is `wanted` exists."""
    if not isinstance(view.design, ProfilesDesign):
        raise invalid(f"Only a profiles study has {wanted}, and this is a {view.study.settings.kind} study.")
    return view.design


def is_about_all(view: View, among: Among | None, unseen: Sequence[Candidate] | None) -> bool:
    """Whether a request is about all possible profiles."""
    if among and unseen is not None:
        raise invalid("Posted candidates are judged among themselves, so leave `among` out.")
    if among is None and unseen is None and isinstance(view.design, ProfilesDesign):
        return not len(view.design.catalog.active)
    return among == "all"


def scope_of(
    view: View, context: str | None, among: Among | None, unseen: Sequence[Candidate] | None = None
) -> Scope:
    """The candidates that a request is about. Of very many possible profiles, the best by welfare."""
    given = view.scope(context, unseen)
    if not is_about_all(view, among, unseen):
        return given
    design = profiles_design(view, "possible profiles")
    if not design.is_searched:
        return design.every_profile
    with view.moments({1: design.estimator(1)}) as tallies:
        return design.unlisted(_best_by_welfare(design, tallies[1]))


def for_committees(view: View, best: Scope, named: Sequence[str]) -> Scope:
    """The `best` profiles by welfare, with the favourites of the fitted types, and those that are `named`."""
    design, population = profiles_design(view, "possible profiles"), fitted(view).population
    assert best.levels is not None
    found = [best.levels[: SHORTLIST // 2], *(design.space.profile(name)[None] for name in named)]
    if population:
        worths = design.model_worths(population)[:SHORTLIST]
        found.append(np.column_stack([worths[:, span].argmax(axis=1) for span in design.levels.spans]))
    return design.unlisted(np.unique(np.concatenate(found), axis=0))


def levels_at(design: Design, scope: Scope, place: int) -> dict[str, float | str] | None:
    return (
        None if scope.levels is None else design.rules.levels(design.settings, scope.levels[place].tolist())
    )


def _best_by_welfare(design: ProfilesDesign, tally: MomentTally) -> Ints:
    effects = rounded(design.levels.codes @ cast(WelfareTally, tally).mean_type())
    return best_sums([effects[span] for span in design.levels.spans], SHORTLIST)[0]


def level_advantages(design: ProfilesDesign, tally: MomentTally, span: slice, promise: Guarantee) -> Floats:
    """[one, other] the most by which the other level's effect can pass the one's, within an attribute.

    Each row keeps the promise, and so does each column.
    """
    scope = design.level_scope(span)
    return np.array([tally.advantage(scope, level, promise) for level in range(len(scope.ids))])


class SearchVerdict(Verdict):
    """On the best profiles that a search finds, with bounds that hold against all of the others too."""

    def __init__(
        self,
        design: ProfilesDesign,
        tallies: Mapping[int, MomentTally],
        objective: ObjectiveFor,
        promise: Guarantee,
    ) -> None:
        scope = design.unlisted(profiles := _best_by_welfare(design, tallies[1]))
        self.design, self.is_exact = design, isinstance(objective(scope.reach), Welfare)
        if not self.is_exact:
            scope = design.unlisted(
                _climb(
                    design, profiles, lambda some: Measurement(tallies, some, objective(some.reach), promise)
                )
            )
        super().__init__(tallies, scope, objective(scope.reach), promise)

    def contest(self, rule: TopRule = WINNER) -> Contest:
        """A rival's lead in welfare is a sum over attributes, so bounds on levels bound every rival's.

        No objective is above welfare, so a lead by another is at most that plus what the chosen one loses.
        """
        sure, order, levels = self.sure, self.shown.order, self.design.levels
        if not len(chosen := rule.choose(sure.values.estimate, order)):
            return super().contest(rule)
        promise = sure.appraisal.for_differences(sure.promise).split(len(levels.counts))
        only_best = self.is_exact and len(chosen) == 1  # then only each attribute's best level matters
        bounds = [
            level_advantages(self.design, sure.tallies[1], span, promise.split(1 if only_best else count))
            for span, count in zip(levels.spans, levels.counts, strict=True)
        ]
        if sure.appraisal.offset is None:
            losses = -sure.appraisal.rest[0]
        else:
            losses = sure.moments[0].upper - sure.values.lower
        profiles = sure.scope.levels
        assert profiles is not None
        taken, advantage, regret = profiles[chosen].tolist(), np.full(len(order), -np.inf), 0.0
        for own, loss in zip(taken, losses[chosen], strict=True):
            leads = [each[level] for each, level in zip(bounds, own, strict=True)]
            on_list = sum(each[column] for each, column in zip(leads, profiles.T, strict=True))
            advantage = np.maximum(advantage, on_list + loss)
            strongest = zip(*best_sums(leads, len(taken) + 1), strict=True)
            regret = max(
                regret, loss + next(lead for rival, lead in strongest if rival.tolist() not in taken)
            )
        if only_best:
            regret = min(regret, self._regret_among_survivors(taken[0], bounds))
        advantage[chosen], rivals = 0, order[len(chosen) :]
        weakest, regret = np.full(len(rivals), chosen[-1]), min(regret, 2 * levels.reach)
        return Contest(
            sure.values, chosen, rivals, weakest, rounded(advantage), None, float(f"{regret:.10g}")
        )

    def _regret_among_survivors(self, leader: list[int], bounds: list[Floats]) -> float:
        """The best profile has only levels that may still be best. Once the profiles of those are few enough
        to list, the test at the margin bounds the regret far more tightly, with the other half of the error.
        """
        survivors = [
            dict.fromkeys([own, *np.flatnonzero(each[own] > 0).tolist()])
            for own, each in zip(leader, bounds, strict=True)
        ]
        if math.prod(map(len, survivors)) > MOST_LISTED:
            return math.inf
        scope = self.design.unlisted(np.array(list(product(*survivors))))  # with the leader first
        return welfare_standing(self.sure.tallies[1], scope, self.sure.promise.split(2)).regret


def verdict_on(
    design: Design,
    tallies: Mapping[int, MomentTally],
    scope: Scope,
    objective: ObjectiveFor,
    promise: Guarantee,
) -> Verdict:
    """A scope that was picked by welfare is picked again, by these tallies and this objective."""
    if scope.picked_from and isinstance(design, ProfilesDesign):
        return SearchVerdict(design, tallies, objective, promise)
    return Verdict(tallies, scope, objective(scope.reach), promise)


def _climb(design: ProfilesDesign, profiles: Ints, measure: Callable[[Scope], Measurement]) -> Ints:
    """From these profiles, change one level at a time until the best few have no better neighbour."""
    values: dict[tuple[int, ...], float] = {}
    climbed: set[tuple[int, ...]] = set()
    for _ in range(_MOST_STEPS):
        estimates = np.nan_to_num(measure(design.unlisted(profiles)).values.estimate)
        values |= zip(map(tuple, profiles.tolist()), estimates.tolist(), strict=True)
        best = heapq.nlargest(SHORTLIST, values, values.__getitem__)
        if not (fresh := [each for each in best[:_CLIMBERS] if each not in climbed]):
            break
        climbed.update(fresh)
        profiles = neighbours(np.array(fresh), design.levels.counts)
    return np.array(best)
