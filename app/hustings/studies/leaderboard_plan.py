"""Plan a leaderboard: which pairs to compare, and whether ratings would be the better buy."""

from typing import get_args

import numpy as np

from hustings.schemas.leaderboard import (
    ComparisonPlan,
    ComparisonPlanRequest,
    RatingsOrComparisons,
    Topology,
    TopologyPlan,
)
from hustings.stats.leaderboard.plan import comparison_error, named_graph, rating_error
from hustings.stats.leaderboard.topology import minimax_bounds, spectrum

ASSUMES = [
    "Answers are independent, follow the model, and are spread evenly over the topology's pairs.",
    "Answers are plentiful. With few for each candidate, or lopsided ones, errors are larger than expected.",
    "For the minimax bounds, no score is further from zero than twice the spread, or the noise if more.",
]


def plan_comparisons(request: ComparisonPlanRequest) -> ComparisonPlan:
    topologies = [request.topology] if request.topology else get_args(Topology)
    plans = sorted((_plan(request, name) for name in topologies), key=lambda plan: plan.expected_error or 0)
    verdict = None
    if request.rating_noise and (best := plans[0].expected_error):
        at_unit_noise = rating_error(request.candidates, request.answers / request.rating_cost)
        by_rating = at_unit_noise * request.rating_noise**2
        verdict = RatingsOrComparisons(
            better="ratings" if by_rating < best else "comparisons",
            rating_error=by_rating,
            comparison_error=best,
            break_even_rating_noise=(best / at_unit_noise) ** 0.5,
        )
    return ComparisonPlan(topologies=plans, ratings_or_comparisons=verdict, assumes=ASSUMES)


def _plan(request: ComparisonPlanRequest, topology: Topology) -> TopologyPlan:
    size, answers = request.candidates, request.answers
    graph = named_graph(topology, size)
    found = spectrum(size, [(graph, np.ones(len(graph.first)))])
    limit = max(2 * request.spread, request.noise)
    lower, upper = minimax_bounds(request.model, found, size, answers, request.noise, limit)
    error = comparison_error(
        graph, request.model, answers, request.spread / request.noise, np.random.default_rng(0)
    )
    return TopologyPlan(
        topology=topology,
        pairs=len(np.unique(graph.first * size + graph.second)),
        lambda_2=found.lambda_2,
        trace_inverse=found.trace_inverse,
        expected_error=error * request.noise**2,
        minimax_lower=lower,
        minimax_upper=upper,
        edges=list(zip(graph.first.tolist(), graph.second.tolist(), strict=True))
        if request.topology
        else None,
    )
