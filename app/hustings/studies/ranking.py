"""Candidates in order of an objective, with the winner and how sure that is."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from hustings.designs.base import Json, MomentTally, Scope
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import Problem
from hustings.schemas.ranking import RankedCandidate, Ranking, RankingQuery, Winner
from hustings.stats import objectives
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, Intervals
from hustings.studies.moments import read_moment
from hustings.studies.view import View, guarantee, listed, rounded


@dataclass(frozen=True)
class Standing:
    """Each candidate's value under an objective, and its chances against the leader."""

    values: Intervals
    leader: int | None  # None while there is no estimate
    advantage: Floats  # the most by which each candidate can beat the leader

    @property
    def regret(self) -> float:
        return float(self.advantage.max(initial=0))


def ranking(view: View, query: RankingQuery, unseen: Sequence[Candidate] | None = None) -> Ranking:
    scope, promise, design = view.scope(query.context, unseen), guarantee(query), view.design
    estimators = {1: design.estimator(1)}
    with suppress(*([Problem] if query.objective == "welfare" else [])):  # welfare can do without spread
        estimators[2] = design.estimator(2)

    with view.moments(estimators) as tallies:
        halves = [read_moment(tallies[order], order, scope, promise.split(2)) for order in estimators]
        if query.objective == "welfare":
            standing = welfare_standing(tallies[1], scope, promise)
        else:
            standing = _standing(objectives.risk_adjusted(halves[0], halves[1], query.risk_aversion))
        used = list(tallies.values())
        fields = (
            view.preamble(query, tallies[1].annotators, tallies[1].answers, used)
            | tallies[1].ranking_details()
        )
        refuted = any(tally.refuted() for tally in used)

    margin, values = view.study.settings.margin, standing.values
    order = np.argsort(-np.nan_to_num(values.estimate, nan=-np.inf), kind="stable")
    contending = (standing.advantage >= 0) & (values.upper >= values.lower.max(initial=-np.inf))
    winner = None
    if standing.leader is not None:
        decided = standing.regret <= margin and not refuted
        winner = Winner(id=scope.ids[standing.leader], regret_bound=standing.regret, decided=decided)
    spread = objectives.spread(*halves) if len(halves) > 1 else None
    return Ranking(
        **fields,
        objective=query.objective,
        candidates=_rows(scope, values, spread, order[: query.limit].tolist()),
        winner=winner,
        contenders=[scope.ids[place] for place in order[contending[order]]],
        margin=margin,
    )


def welfare_standing(tally: MomentTally, scope: Scope, promise: Guarantee) -> Standing:
    """The intervals can understate the best candidate's lead only by failing on one side, which takes half
    of the error rate. Direct bounds on the differences get the other half."""
    standing = _standing(read_moment(tally, 1, scope, promise))
    if (
        standing.leader is None
        or (direct := tally.advantage(scope, standing.leader, promise.split(2))) is None
    ):
        return standing
    advantage = np.fmin(standing.advantage, rounded(direct, float(scope.reach.max())))
    advantage[standing.leader] = 0
    return Standing(standing.values, standing.leader, advantage)


def _standing(values: Intervals) -> Standing:
    if np.isnan(values.estimate).all():
        return Standing(values, None, np.full_like(values.estimate, np.inf))
    leader = int(np.nanargmax(values.estimate))
    advantage = values.upper - values.lower[leader]
    advantage[leader] = 0
    return Standing(values, leader, advantage)


def _rows(
    scope: Scope, values: Intervals, spread: Intervals | None, places: list[int]
) -> list[RankedCandidate]:
    columns: Json = {name: listed(each[places]) for name, each in vars(values).items()}
    for name, field in ("spread", "estimate"), ("spread_lower", "lower"), ("spread_upper", "upper"):
        columns[name] = listed(getattr(spread, field)[places]) if spread else [None] * len(places)
    columns["id"] = [scope.ids[place] for place in places]
    return [
        RankedCandidate(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)
    ]
