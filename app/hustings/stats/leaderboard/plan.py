"""Choosing which pairs to compare, and whether to compare at all, before any answer is in."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy import special

from hustings.stats.arrays import Bools, Ints
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.models import Model, information

Topology = Literal["complete", "expander", "hypercube", "star", "lattice", "cycle", "barbell", "path"]

DRAWN_SCORES = 5_000


def _width(size: int) -> int:
    return math.isqrt(size - 1) + 1


_LINKED: dict[Topology, Callable[[Ints, Ints, int], Bools]] = {
    "complete": lambda low, high, size: low < high,
    "hypercube": lambda low, high, size: np.bitwise_count(low ^ high) == 1,
    "star": lambda low, high, size: low == 0,
    "lattice": lambda low, high, size: (
        (high - low == _width(size)) | (high - low == 1) & (high % _width(size) > 0)
    ),
    "cycle": lambda low, high, size: (high - low == 1) | (high - low == size - 1),
    "barbell": lambda low, high, size: (high < size // 2) | (low >= size // 2) | (high - low == 1),
    "path": lambda low, high, size: high - low == 1,
}


def named_graph(topology: Topology, size: int) -> Graph:
    """A connected graph on any number of candidates from 2. An edge listed twice is asked twice as often.

    The lattice's last row and the hypercube's last half may be incomplete. The barbell is two cliques and
    one edge between them.
    """
    if topology == "expander":
        return _margulis(size)
    low, high = np.triu_indices(size, 1)
    linked = _LINKED[topology](low, high, size)
    return Graph(size, low[linked], high[linked])


def _margulis(size: int) -> Graph:
    """The Margulis-Gabber-Galil expander of degree 8 on the next square, its spare nodes folded back."""
    width = _width(size)
    x, y = np.divmod(np.arange(width**2), width)
    steps = [(x + 2 * y, y), (x + 2 * y + 1, y), (x, y + 2 * x), (x, y + 2 * x + 1)]
    start = np.tile(x * width + y, len(steps)) % size
    end = np.concatenate([row % width * width + column % width for row, column in steps]) % size
    return Graph(size, np.minimum(start, end)[start != end], np.maximum(start, end)[start != end])


def comparison_error(
    graph: Graph, model: Model, answers: int, spread: float, rng: np.random.Generator
) -> float:
    """The squared error, summed over candidates, of `answers` spread evenly over the edges, at unit noise.

    It is the trace of the inverse Fisher information, averaged over scores drawn from N(0, `spread`^2). For
    equal scores that is `trace_inverse` / (answers * information). A gap counts as no wider than its
    candidates' answers could show, since past that the prior holds the estimate.
    """
    each = answers / len(graph.first)
    played = each * np.diff(graph.sides.indptr)
    upset = 0.5 / (1 + np.minimum(played[graph.first], played[graph.second]))
    widest = -special.ndtri(upset) if model == "thurstone" else -special.logit(upset)
    draws = int(np.clip(DRAWN_SCORES // graph.size, 3, 300)) if spread else 1
    gaps = (np.clip(graph.gaps(rng.normal(0, spread, graph.size)), -widest, widest) for _ in range(draws))
    return float(np.mean([graph.inverse(each * information(model, gap)).trace() for gap in gaps]))


def rating_error(size: int, ratings: float) -> float:
    """The squared error, summed over candidates, of centred mean ratings at unit noise (theorem 2)."""
    return size * (size - 1) / ratings
