"""The service's results, beside the truth."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from hustings.client import Client, Problem
from hustings.schemas import limits
from hustings.schemas.common import Output
from hustings.schemas.ranking import Objective
from hustings.schemas.results import Interval, Promise
from hustings.schemas.study import Study
from hustings.simulate.populations import ProfilePopulation, Truth
from hustings.stats.arrays import Floats
from hustings.stats.population.committee import choose, top_choice_welfare

Checked = TypeVar("Checked")

ROUNDING = 1e-9

_AS_SIMULATED: dict[str, Any] = {"speaks_for": "population", "weighted": False}
"""The truth is that of the population which the annotators were drawn from, whatever the study speaks for."""


class CheckedInterval(Interval):
    truth: float
    covered: bool
    promise: Promise | None


class CheckedCandidate(CheckedInterval):
    id: str


class CheckedRanking(Output):
    objective: Objective
    candidates: list[CheckedCandidate]
    """In the service's order."""
    true_winner: str
    regret: float
    """How far the service's winner truly is behind the best."""


class Rival(Output):
    members: list[str]
    truth: float


class CheckedCommittee(CheckedInterval):
    members: list[str]
    audited: int
    best: Rival
    exact: bool
    """No committee is better than `best`. Otherwise no single swap improves it."""
    top_by_welfare: Rival
    """The candidates whose true welfare is highest."""


class Check(Output):
    study: str
    context: str | None
    annotators: int
    answers: int
    rankings: list[CheckedRanking]
    committee: CheckedCommittee | None
    effects: list[CheckedCandidate] | None = None
    """In a profiles study: each level's."""
    notes: list[str]
    """The service's warnings, and why anything is missing."""


def check(client: Client, study: Study, truth: Truth, size: int, context: str | None = None) -> Check:
    """Both moment objectives, and a committee of `size` if there are more candidates than that."""
    notes: list[str] = []

    def unless_refused(attempt: Callable[[], Checked]) -> Checked | None:
        try:
            return attempt()
        except Problem as problem:
            if problem.code != "not_identifiable":
                raise
            notes.append(problem.detail)
            return None

    def ranking(objective: Objective, values: Floats) -> CheckedRanking:
        result = client.get_ranking(
            study, objective=objective, context=context, **_AS_SIMULATED, limit=limits.CANDIDATES
        )
        notes.extend(result.warnings)
        true = dict(zip(truth.ids, values.tolist(), strict=True))
        rows = [
            CheckedCandidate(id=each.id, **dict(_with_truth(each, true[each.id], each.promise)))
            for each in result.candidates
        ]
        best = truth.ids[int(values.argmax())]
        return CheckedRanking(
            objective=objective, candidates=rows, true_winner=best, regret=true[best] - rows[0].truth
        )

    def committee() -> CheckedCommittee | None:
        result = client.get_committee(study, size=size, context=context, fresh=True, **_AS_SIMULATED)
        notes.extend(result.warnings)
        if not result.members:
            return None
        chosen = _rival(truth, [truth.ids.index(member.id) for member in result.members])
        best = choose(truth.utilities, size)
        return CheckedCommittee(
            **dict(_with_truth(result, chosen.truth, result.promise)),
            members=chosen.members,
            audited=result.audited,
            best=_rival(truth, best.members),
            exact=best.exact,
            top_by_welfare=_rival(truth, np.argsort(-truth.welfare)[:size].tolist()),
        )

    rankings = (
        ranking("welfare", truth.welfare),
        unless_refused(lambda: ranking("risk_adjusted", truth.risk_adjusted())),
    )
    chosen = unless_refused(committee) if 0 < size < len(truth.ids) else None
    study = client.get_study(study)
    if study.targets:
        notes.append(
            "These figures are unweighted, as the simulated truth is. The study's own results are weighted to"
            " its targets, and may put the candidates in another order."
        )
    return Check(
        study=study.id,
        context=context,
        annotators=study.annotators,
        answers=study.answers,
        rankings=[each for each in rankings if each],
        committee=chosen,
        notes=list(dict.fromkeys(notes)),
    )


def check_effects(client: Client, study: Study, population: ProfilePopulation) -> list[CheckedCandidate]:
    result, ids = client.get_effects(study, **_AS_SIMULATED), population.design.level_scope().ids
    return [
        CheckedCandidate(id=name, **dict(_with_truth(level, truth, result.promise)))
        for name, level, truth in zip(ids, result.levels, population.effects.mean(axis=0), strict=True)
    ]


def named_in_results(client: Client, study: Study, size: int) -> list[str]:
    """The ids that `check` will meet."""
    named: list[str] = []
    with suppress(Problem):
        for objective in "welfare", "risk_adjusted":
            named += [
                each.id for each in client.get_ranking(study, objective=objective, **_AS_SIMULATED).candidates
            ]
    with suppress(Problem):
        named += [
            each.id for each in client.get_committee(study, size=size, fresh=True, **_AS_SIMULATED).members
        ]
    return named


def _with_truth(interval: Interval, truth: float, promise: Promise | None) -> CheckedInterval:
    lower, upper = interval.lower, interval.upper
    covered = (lower is None or lower - ROUNDING <= truth) and (upper is None or truth <= upper + ROUNDING)
    return CheckedInterval(
        estimate=interval.estimate,
        lower=lower,
        upper=upper,
        truth=truth,
        covered=covered,
        promise=promise,
    )


def _rival(truth: Truth, places: list[int]) -> Rival:
    places = sorted(places, key=truth.welfare.tolist().__getitem__, reverse=True)
    return Rival(
        members=[truth.ids[place] for place in places], truth=top_choice_welfare(truth.utilities[:, places])
    )
