"""Solving L x = b for a graph's Laplacian L, in time that grows with the number of pairs."""

from functools import cached_property

import numpy as np

from hustings.stats.arrays import Floats, Ints
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.regions import Regions, find_regions

MOST_SOLVED_DIRECTLY = 250
"""Nodes. Up to here, factoring the dense matrix is quicker than iterating."""
BATCH = 16
"""Right-hand sides that are solved together. More would not fit the processor's cache."""
_PLAIN_STEPS = 25  # enough for a well-mixed graph, which then needs no regions
_MOST_STEPS = 20_000
_LOOSEST_SINGLE = 1e4  # rounding then changes the slowest mode by under 1%
_DISTURBANCES, _DISTURBANCE_TOLERANCE = 8, 1e-3
_STIFF = 0.4  # the energy of a disturbance beside its size, in a well-mixed graph. It is 1 in a complete one.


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
        self.graph, self.weights = graph, weights
        self.times, self.degree = graph.product(weights)
        self.own_variance = np.divide(1, self.degree, np.zeros_like(self.degree), where=self.degree > 0)
        """Of each unknown, if all the others were known."""

    def solve(self, vectors: Floats, tolerance: float) -> Floats:
        """[unknowns, K], until each one's error is about `tolerance` of it, in the norm of L."""
        return np.hstack([self._solve(vectors[:, each], tolerance) for each in batches(vectors.shape[1])])

    @cached_property
    def regions(self) -> Regions | None:
        """None for a well-mixed graph. Once they have been asked for, every solution uses them."""
        plain = self if self.graph.plain is self.graph else Solver(self.graph.plain, self.weights)
        number = plain._numbered_regions()
        return None if number is None else Regions(self.graph, self.weights, number)

    def rough(self) -> "Solver":
        """In single precision, which is twice as quick, unless that would lose the slowest modes."""
        if self.regions and self.regions.looseness > _LOOSEST_SINGLE:
            return self
        found = Solver(self.graph, self.weights.astype(np.float32))
        found.regions = self.regions and self.regions.in_single_precision()
        return found

    def _numbered_regions(self) -> Ints | None:
        """From how the scores give way to random pushes, which moves loosely held groups the furthest."""
        pushes = np.random.default_rng(0).standard_normal((self.graph.size, _DISTURBANCES))
        pushes *= np.sqrt(self.degree)[:, None]
        moved, is_solved = self._iterate(pushes, _DISTURBANCE_TOLERANCE, None, _PLAIN_STEPS)
        energy = _dot(moved, self.times(moved)).mean()
        if is_solved and energy >= _STIFF * (self.degree @ moved**2).mean():
            return None
        moved -= 2 / 3 * self.own_variance[:, None] * self.times(moved)  # less each node's own jitter
        return find_regions(self.graph, self.degree, moved * np.sqrt(np.count_nonzero(self.degree) / energy))

    def _solve(self, vectors: Floats, tolerance: float) -> Floats:
        is_solved = False
        if "regions" not in vars(self):
            found, is_solved = self._iterate(vectors, tolerance, None, _PLAIN_STEPS)
        if not is_solved:
            found, is_solved = self._iterate(vectors, tolerance, self.regions, _MOST_STEPS)
        if not is_solved:
            raise ArithmeticError(f"The scores' equations were not solved in {_MOST_STEPS:,} steps.")
        return found

    def _iterate(
        self, vectors: Floats, tolerance: float, regions: Regions | None, steps: int
    ) -> tuple[Floats, bool]:
        """Also whether so many steps were enough."""
        balanced = self.graph.balanced  # twice, since the first time may leave nothing but rounding errors
        residual = np.ascontiguousarray(balanced(balanced(vectors)), self.weights.dtype)
        found, direction = np.zeros_like(residual), np.zeros_like(residual)
        last: Floats | float = np.inf  # which makes the first direction the guess itself
        own = np.repeat(self.own_variance.astype(residual.dtype)[:, None], residual.shape[1], axis=1)
        for number in range(steps):
            guess = own * residual
            if regions:
                guess += regions(residual)
            size = _dot(guess, residual)
            if number == 0:
                enough = tolerance**2 * size
            if not (is_open := size > enough).any():
                break
            direction *= np.where(is_open, size, 0) / last
            direction += guess
            change, last = self.times(direction), np.where(is_open, size, np.inf)
            length = np.divide(size, _dot(direction, change), np.zeros_like(size), where=is_open)
            found += np.multiply(direction, length, out=guess)
            residual -= np.multiply(change, length, out=change)
        return self.graph.centred(found), not is_open.any()


def batches(count: int) -> list[slice]:
    """At least one, which may be empty."""
    return [slice(start, start + BATCH) for start in range(0, max(count, 1), BATCH)]


def _dot(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", one, other))
