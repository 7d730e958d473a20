"""Whether a graph's covariance is worked out exactly, or sampled."""

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.leaderboard.covariance import Covariance, Exact
from hustings.stats.leaderboard.drifts import find_drifts
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.sampling import Sampled
from hustings.stats.leaderboard.solver import Solver

ALWAYS_EXACT = 500
LARGEST_EXACT = 5_000
"""Between these sizes, a covariance is exact where sampling would be slow and rough."""
_THIN = 4.5  # pairs for each candidate
_FEW_DRIFTS = 32
_MOST_DRIFT_NUMBERS = 2**23  # drifts times unknowns


def covariance_of(graph: Graph, weights: Floats, rough: bool = False) -> Covariance:
    """Sampling is quick where scores rest mostly on their own pairs: not in thin graphs, nor in many clumps.

    `rough` is for a caller that needs no single score's variance.
    """
    size = graph.size - graph.anchored
    may_be_exact = size <= LARGEST_EXACT and not rough
    is_thin = not graph.anchored and graph.links(np.ones(len(weights))).nnz < _THIN * size
    if size <= ALWAYS_EXACT or (may_be_exact and is_thin):
        return Exact(graph, weights)
    solver = Solver(graph, weights)
    drifts = find_drifts(solver, _FEW_DRIFTS if may_be_exact or rough else _MOST_DRIFT_NUMBERS // size)
    return Exact(graph, weights) if may_be_exact and not drifts.is_whole else Sampled(solver, drifts, rough)
