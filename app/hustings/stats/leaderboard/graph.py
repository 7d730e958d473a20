"""The graph of compared pairs, and the linear algebra of its Laplacian.

Steps that take cubic time use NumPy, which releases the GIL. SciPy's would stop every other thread meanwhile.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph

from hustings.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Graph:
    """`size` nodes, and an edge for each of the P pairs (`first`, `second`). Edges may repeat.

    Scores are centred in each component. With `anchored`, the last node is the zero of a rating scale,
    and is left out of that centre.
    """

    size: int
    first: Ints
    second: Ints
    anchored: bool = False

    @cached_property
    def component(self) -> Ints:
        """Each node's component, numbered from 0."""
        return self.components("weak")

    def components(self, connection: Literal["weak", "strong"]) -> Ints:
        """With "strong", edges point from `first` to `second`."""
        edges = sparse.csr_array((np.ones(len(self.first)), (self.first, self.second)), (self.size,) * 2)
        return np.asarray(csgraph.connected_components(edges, connection=connection)[1], np.int64)

    @cached_property
    def incidence(self) -> sparse.csr_array:
        """[P, size], with 1 at each pair's first node and -1 at its second."""
        pairs = len(self.first)
        nodes = np.column_stack([self.first, self.second]).ravel()
        rows = np.arange(0, 2 * pairs + 1, 2)
        return sparse.csr_array((np.tile([1.0, -1.0], pairs), nodes, rows), (pairs, self.size))

    @cached_property
    def sides(self) -> sparse.csr_array:
        """The transpose of `incidence`, stored by node."""
        return self.incidence.T.tocsr()

    @property
    def plain(self) -> "Graph":
        """Without covariates, which a `controls.ControlledGraph` has."""
        return self

    def check(self, weights: Floats) -> None:
        """Raises unless answers of these weights on its edges settle every unknown. Scores they always do."""

    def edges(self, kept: Bools) -> Self:
        return type(self)(self.size, self.first[kept], self.second[kept], self.anchored)

    def gaps(self, scores: Floats) -> Floats:
        return np.asarray(self.incidence @ scores)

    def laplacian(self, weights: Floats) -> Floats:
        """The sum over pairs of weight * x x', where x is the pair's row of `incidence`."""
        upper = np.bincount(self._entries, -weights, self.size**2).reshape(self.size, self.size)
        matrix = np.asarray(upper + upper.T, float)
        np.fill_diagonal(matrix, -matrix.sum(axis=1))
        return matrix

    def solve(self, weights: Floats, vector: Floats) -> Floats:
        """The centred x with L x = `vector`, which must sum to 0 in each component."""
        lower = np.linalg.cholesky(self._penalised(weights)[0])
        return np.asarray(linalg.cho_solve((lower.T, False), vector, check_finite=False))

    def inverse(self, weights: Floats) -> Floats:
        """The pseudoinverse of L: the covariance of centred scores, if the weights are information."""
        matrix, scale = self._penalised(weights)
        inverse = np.linalg.inv(matrix)
        inverse[: self.size, : self.size] -= np.equal.outer(self.component, self.component) / scale
        return np.asarray(inverse)

    def farthest(self, inverse: Floats) -> Floats:
        """The most that `inverse` x can be in each unknown, for the row x of any pair."""
        return np.asarray(np.ptp(inverse, axis=1))

    def resistance(self, inverse: Floats) -> Floats:
        """The variance x' `inverse` x of each pair's gap, [P]."""
        diagonal = inverse.diagonal()
        return np.asarray(diagonal[self.first] + diagonal[self.second] - 2 * inverse.take(self._entries))

    @cached_property
    def _entries(self) -> Ints:
        return self.first * self.size + self.second

    @cached_property
    def _centring(self) -> Floats:
        """The quadratic form that sums the squares of the components' mean scores."""
        counted = np.ones(self.size)
        counted[-1] = not self.anchored
        share = counted / np.bincount(self.component, counted)[self.component]
        return np.asarray(np.equal.outer(self.component, self.component) * np.outer(share, share))

    def _penalised(self, weights: Floats) -> tuple[Floats, float]:
        """L is singular along each component's mean. A penalty on those means leaves the gaps alone."""
        matrix, scale = self.laplacian(weights), 1 + float(weights.sum())
        matrix[: self.size, : self.size] += scale * self._centring
        return matrix, scale
