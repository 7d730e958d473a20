"""Whether a graph's covariance is worked out exactly, or sampled."""

from hustings.stats.arrays import Floats
from hustings.stats.leaderboard import clusters
from hustings.stats.leaderboard.covariance import Covariance, Exact
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.sampling import Sampled

ALWAYS_EXACT = 500
LARGEST_EXACT = 5_000
"""Of a leaderboard that is weighted to targets. Allowing for what weights miss takes the whole matrix."""


def covariance_of(graph: Graph, weights: Floats, cells: int, weighted: bool, rough: bool) -> Covariance:
    """`cells` are the tally's. `rough` is for a caller that needs no single score's variance."""
    size = graph.size - graph.anchored
    is_cheap = not (rough or graph.anchored) and size * cells < clusters.CHEAP
    if size <= ALWAYS_EXACT or is_cheap or weighted:
        return Exact(graph, weights)
    return Sampled(graph, weights, rough)
