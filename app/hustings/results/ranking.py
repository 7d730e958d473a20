"""Candidates in order of an objective, with the winner and how sure that is."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hustings.designs.base import Design, MomentTally, Scope
from hustings.questions.base import Json
from hustings.results.about import namer
from hustings.results.budget import check_costs, constraint_on
from hustings.results.figures import guarantee, listed, promise_of
from hustings.results.leaderboard_lead import lead_fields
from hustings.results.objectives import objective_of
from hustings.results.odds import MODEL, chance_columns, regret_fields
from hustings.results.possible import SearchVerdict, is_about_all, levels_at, scope_of, verdict_on
from hustings.results.verdict import Contest, Measurement, Verdict, read_moments
from hustings.results.view import View
from hustings.schemas import limits
from hustings.schemas.candidate import Candidate
from hustings.schemas.ranking import Estimator, RankedCandidate, Ranking, RankingQuery, Top, Winner
from hustings.stats.appraisal import Appraisal, Objective
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.chances import Chances, chances, rank_ranges
from hustings.stats.forecast import Forecast
from hustings.stats.top import TopRule


def ranking(view: View, query: RankingQuery, unseen: Sequence[Candidate] | None = None) -> Ranking:
    scope, design = scope_of(view, query.context, query.among, unseen), view.design
    promise, settings = guarantee(query), view.study.settings
    objective, rule = objective_of(query, scope.reach), top_rule(view, scope, query, unseen)
    with view.moments(_estimators(view, scope, objective, promise)) as tallies:
        verdict = verdict_on(design, tallies, scope, partial(objective_of, query), promise)
        scope = verdict.shown.scope
        shown, first = verdict.shown, tallies[1]
        winner = verdict.contest()
        top = verdict.contest(rule) if rule.size > 1 or rule.has_budget else winner
        used = [tally for order, tally in tallies.items() if order <= max(len(shown.moments), 2)]
        fields = view.preamble(query, first.annotators, first.answers, used) | first.ranking_details(scope)
        spread = shown.spread()
        correlation = partial(_correlation, first, scope, promise)
        odds = None if scope.picked_from else chances(shown.values, rule, correlation)
        contending = (winner.advantage >= 0) & (
            winner.values.upper >= winner.values.lower.max(initial=-np.inf)
        )
        rows = _rows(design, shown, verdict.pointwise(), spread, contending, odds, query.limit)
        won, topped = (_decision(verdict, each, first.annotators, settings.margin) for each in (winner, top))

    fields["warnings"] += _truncation_warning(shown.appraisal)
    if rule.has_budget and not (rule.constraint and rule.constraint.seats):
        fields["warnings"].append("No candidate is within the budget.")
    fields["assumes"] += [MODEL] if odds else []
    if is_about_all(view, query.among, unseen):
        fields["possible"] = scope.picked_from or len(scope.ids)
    if isinstance(verdict, SearchVerdict):
        fields["search"] = "exact" if verdict.is_exact else "local"
    ids = [scope.ids[place] for place in top.chosen]
    return Ranking(
        **lead_fields(view, rows[0].id if won else None, fields),
        promise=promise_of(shown.predicted.any() or (spread is not None and spread[1].any()), promise),
        refuted=verdict.sure.refuted,
        objective=query.objective,
        offset=shown.appraisal.offset,
        degree=shown.appraisal.degree,
        candidates=rows,
        winner=won and Winner(id=rows[0].id, **won, **regret_fields(odds, query.confidence, winner.regret)),
        top=topped and Top(ids=ids, cost=_cost(rule, top), **topped),
        contenders=[scope.ids[place] for place in shown.order[contending[shown.order]]],
        margin=settings.margin,
        budget=query.budget,
    )


def top_rule(
    view: View, scope: Scope, query: RankingQuery, unseen: Sequence[Candidate] | None = None
) -> TopRule:
    constraint = constraint_on(view.design.catalog, scope, query.budget, unseen)
    check_costs(constraint, scope.ids, namer(view, unseen))
    if query.budget is None:
        return TopRule(query.top or view.study.settings.top, constraint)
    return TopRule(query.top or limits.TOP, constraint)


def _correlation(tally: MomentTally, scope: Scope, promise: Guarantee, places: Ints) -> Floats:
    """Errors go together through who answered, which in a panel is no error. Directions share questions."""
    return np.eye(len(places)) if promise.panel and not scope.linear else tally.correlation(scope, places)


def _cost(rule: TopRule, top: Contest) -> float | None:
    assert rule.constraint
    return None if np.isnan(total := rule.constraint.total(top.chosen.tolist())) else total


def _estimators(view: View, scope: Scope, objective: Objective, promise: Guarantee) -> dict[int, Estimator]:
    """For orders 1 and 2, which give the spread, and as many more as the objective has a use for."""
    known = {order: view.design.estimator(order) for order in range(1, objective.needs + 1)}
    known |= view.design.estimators(max(objective.can_use, 2))
    highest = max(objective.needs, 2)
    if len(known) > highest:
        with view.moments({order: known[order] for order in range(1, highest + 1)}) as tallies:
            moments = read_moments(tallies, scope, objective, promise)
        highest = max(objective.worth_using(moments, len(known)), highest)
    return {order: each for order, each in known.items() if order <= highest}


def _decision(verdict: Verdict, contest: Contest, annotators: int, margin: float) -> Json | None:
    """The fields that a winner and a top share."""
    if contest.leader is None:
        return None
    sure = verdict.sure
    decided = contest.regret <= margin and not sure.refuted
    needed = Forecast(0, 0, 0) if decided else Forecast()
    if not (decided or sure.refuted or sure.scope.picked_from):
        needed = verdict.race(contest).forecast(annotators, margin)
    return {
        "regret_bound": contest.regret,
        "promise": promise_of(sure.predicted.any(), sure.promise),
        "decided": decided,
        "level_with": [sure.scope.ids[place] for place in contest.level.tolist()],
        "annotators_needed": needed.middle,
        "annotators_needed_lower": needed.lower,
        "annotators_needed_upper": needed.upper,
    }


def _truncation_warning(appraisal: Appraisal) -> list[str]:
    if 4 * appraisal.truncation <= np.max(appraisal.values.upper - appraisal.values.lower, initial=0):
        return []
    return [
        f"Much of each interval, up to {appraisal.truncation:.2g} either way, is the error of a polynomial "
        "in place of the logarithm, which more annotators will not remove. More questions for each annotator "
        "or a larger offset would."
    ]


def _rows(
    design: Design,
    shown: Measurement,
    pointwise: Intervals,
    spread: tuple[Intervals, Bools] | None,
    contending: Bools,
    odds: Chances | None,
    limit: int,
) -> list[RankedCandidate]:
    places, promise = shown.order[:limit], shown.promise
    nothing = [None] * len(places)
    columns: Json = {name: listed(each[places]) for name, each in vars(shown.values).items()}
    columns["pointwise_lower"] = listed(pointwise.lower[places])
    columns["pointwise_upper"] = listed(pointwise.upper[places])
    columns["id"] = [shown.scope.ids[place] for place in places.tolist()]
    columns["levels"] = [levels_at(design, shown.scope, place) for place in places.tolist()]
    columns["promise"] = [promise_of(each, promise) for each in shown.predicted[places]]
    for name, field in ("spread", "estimate"), ("spread_lower", "lower"), ("spread_upper", "upper"):
        columns[name] = listed(getattr(spread[0], field)[places]) if spread else nothing
    columns["spread_promise"] = (
        [promise_of(each, promise) for each in spread[1][places]] if spread else nothing
    )

    # Differences are bounded more tightly than by comparing intervals, so they may settle first place.
    best, worst = rank_ranges(shown.values.lower, shown.values.upper)
    columns["best_rank"] = np.maximum(best, 2 - contending)[places].tolist()
    columns["worst_rank"] = np.where(contending & (contending.sum() == 1), 1, worst)[places].tolist()
    if shown.scope.picked_from:  # any number of those that the search left out may be ahead
        columns["worst_rank"] = nothing
    columns |= chance_columns(odds, places)
    return [
        RankedCandidate(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)
    ]
