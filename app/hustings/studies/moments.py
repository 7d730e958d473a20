"""Moments of each candidate's utility."""

from hustings.designs.base import MomentTally, Scope
from hustings.schemas.ranking import CandidateMoment, Moments, MomentsQuery
from hustings.stats.bounds import Guarantee, Intervals
from hustings.studies.view import View, guarantee, listed, rounded


def read_moment(tally: MomentTally, order: int, scope: Scope, promise: Guarantee) -> Intervals:
    scale = float(scope.reach.max(initial=0)) ** order
    return Intervals(*(rounded(each, scale) for each in vars(tally.moment(scope, promise)).values()))


def moments(view: View, query: MomentsQuery) -> Moments:
    scope, estimator = view.scope(query.context), view.design.estimator(query.order, query.estimator)
    with view.moments({query.order: estimator}) as tallies:
        tally = tallies[query.order]
        found = read_moment(tally, query.order, scope, guarantee(query))
        fields = view.preamble(query, tally.annotators, tally.answers, [tally]) | tally.details(
            guarantee(query)
        )
    columns = {name: listed(values[: query.limit]) for name, values in vars(found).items()}
    candidates = [
        CandidateMoment(id=name, **{column: values[place] for column, values in columns.items()})
        for place, name in enumerate(scope.ids[: query.limit])
    ]
    return Moments(**fields, order=query.order, estimator=estimator, candidates=candidates)
