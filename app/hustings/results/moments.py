"""Moments of each candidate's utility."""

import numpy as np

from hustings.designs.base import MomentTally, Scope
from hustings.results.figures import guarantee, listed, promise_of, rounded, rounded_each
from hustings.results.promises import predicted
from hustings.results.view import View
from hustings.schemas.ranking import CandidateMoment, Moments, MomentsQuery
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, Intervals


def rounded_intervals(found: Intervals, scales: Floats | float) -> Intervals:
    return Intervals(*rounded_each(np.array(list(vars(found).values())), scales))


def read_moment(
    tally: MomentTally, order: int, scope: Scope, promise: Guarantee, predict: bool = True
) -> Intervals:
    own = None if predict else tally.unpredicted_moment(scope, promise)
    return rounded_intervals(own or tally.moment(scope, promise), scope.reach**order)


def moments(view: View, query: MomentsQuery) -> Moments:
    scope, estimator = view.scope(query.context), view.design.estimator(query.order, query.estimator)
    with view.moments({query.order: estimator}) as tallies:
        tally = tallies[query.order]
        found = read_moment(tally, query.order, scope, guarantee(query))
        is_predicted = predicted(tally, scope, guarantee(query), found, query.order)
        fields = view.preamble(query, tally.annotators, tally.answers, [tally])
        details = tally.details(guarantee(query)) if scope.levels is None else {}
        fields["refuted"] = tally.refuted()
    fields |= {name: rounded(np.asarray(each)).tolist() for name, each in details.items()}
    columns = {name: listed(values[: query.limit]) for name, values in vars(found).items()}
    columns["promise"] = [promise_of(each, guarantee(query)) for each in is_predicted[: query.limit]]
    candidates = [
        CandidateMoment(id=name, **{column: values[place] for column, values in columns.items()})
        for place, name in enumerate(scope.ids[: query.limit])
    ]
    return Moments(
        **fields,
        promise=promise_of(is_predicted.any(), guarantee(query)),
        order=query.order,
        estimator=estimator,
        candidates=candidates,
    )
