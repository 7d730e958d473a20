"""Solving L x = b for a graph's Laplacian L, in time that grows with the number of pairs."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from hustings.stats.arrays import Floats, Ints
from hustings.stats.leaderboard.graph import Graph

MOST_SOLVED_DIRECTLY = 250
"""Nodes. Up to here, factoring the dense matrix is quicker than iterating."""
BATCH = 16
"""Right-hand sides that are solved together. More would not fit the processor's cache."""
_PLAIN_STEPS = 25  # enough for a well-mixed graph, which then needs no regions
_MOST_STEPS = 20_000
_REGION_SIZE, _MOST_REGIONS = 16, 800


def solve(graph: Graph, weights: Floats, vectors: Floats, tolerance: float = 1e-10) -> Floats:
    """The centred x with L x = `vectors`, each of which must sum to 0 in each component."""
    if graph.size <= MOST_SOLVED_DIRECTLY:
        return np.asarray(np.linalg.solve(graph.penalised(weights)[0], vectors))
    return Solver(graph, weights).solve(vectors.reshape(len(vectors), -1), tolerance).reshape(vectors.shape)


class Solver:
    """Preconditioned conjugate gradients, for many right-hand sides at once.

    Each step carries news one pair further, so a long thin graph would take thousands. Where progress is
    slow, the graph is cut into regions, and each step then also solves the small graph of those exactly.
    It works in the precision of the weights.
    """

    def __init__(self, graph: Graph, weights: Floats) -> None:
        self.graph, self.weights, self.times = graph, weights, graph.product(weights)
        self.degree = graph.degrees(weights)
        self.own_variance = np.divide(1, self.degree, np.zeros_like(self.degree), where=self.degree > 0)
        """Of each unknown, if all the others were known."""
        self._between_regions: Callable[[Floats], Floats] | None = None

    def solve(self, vectors: Floats, tolerance: float) -> Floats:
        """[unknowns, K], until each residual has shrunk to `tolerance` of what it was."""
        return np.hstack([self._iterate(vectors[:, each], tolerance) for each in batches(vectors.shape[1])])

    def _iterate(self, vectors: Floats, tolerance: float) -> Floats:
        residual = np.ascontiguousarray(self.graph.balanced(vectors), self.weights.dtype)
        found, direction = np.zeros_like(residual), np.zeros_like(residual)
        last: Floats | float = np.inf  # which makes the first direction the guess itself
        own = self.own_variance.astype(residual.dtype)
        enough = tolerance**2 * (own @ residual**2)
        for number in range(_MOST_STEPS):
            guess = own[:, None] * residual
            is_open = _dot(guess, residual) > enough
            if not is_open.any():
                return self.graph.centred(found)
            if number == _PLAIN_STEPS and not self._between_regions:
                self._between_regions, last = (
                    _region_correction(self.graph, self.weights.astype(float)),
                    np.inf,
                )
            if self._between_regions:
                guess += self._between_regions(residual)
            size = np.where(is_open, _dot(guess, residual), np.inf)
            direction *= np.where(is_open, size, 0) / last
            direction += guess
            change, last = self.times(direction), size
            length = np.divide(size, _dot(direction, change), np.zeros_like(size), where=is_open)
            found += np.multiply(direction, length, out=guess)
            residual -= np.multiply(change, length, out=change)
        raise ArithmeticError(f"The scores' equations were not solved in {_MOST_STEPS:,} steps.")


def batches(count: int) -> list[slice]:
    """At least one, which may be empty."""
    return [slice(start, start + BATCH) for start in range(0, max(count, 1), BATCH)]


def _dot(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", one, other))


def _region_correction(graph: Graph, weights: Floats) -> Callable[[Floats], Floats]:
    """What solving for each region's common level adds to a guess that was made node by node."""
    plain, count = graph.plain, min(graph.size // _REGION_SIZE + 1, _MOST_REGIONS)
    region = _regions(plain, count)
    nodes, first, second = np.flatnonzero(region >= 0), region[graph.first], region[graph.second]
    members = sparse.csr_array((np.ones(len(nodes)), (region[nodes], nodes)), (count, graph.unknowns))
    regions = Graph(count, first[first != second], second[first != second])
    degree = np.bincount(region[nodes], plain.degrees(weights)[nodes], count)
    # A region that is a whole component has no level to solve for.
    already = np.divide(1, degree, np.zeros(count), where=regions.degrees(weights[first != second]) > 0)
    correction = regions.inverse(weights[first != second]) - np.diag(already)
    return lambda residual: np.asarray(members.T @ (correction @ (members @ residual)))


def _regions(graph: Graph, count: int) -> Ints:
    """Each node's nearest of `count` centres, which are spread along the graph. -1 if it can reach none."""
    links = graph.links(np.ones(len(graph.first)))
    links = (links + links.T).sign()
    order = sparse.csgraph.reverse_cuthill_mckee(links, symmetric_mode=True)
    centres = order[np.linspace(0, graph.size - 1, count).astype(int)]
    nearest = sparse.csgraph.dijkstra(links, indices=centres, min_only=True, return_predecessors=True)[2]
    number = np.full(graph.size, -1)
    number[centres] = np.arange(count)
    return np.where(nearest < 0, -1, number[nearest.clip(0)])
