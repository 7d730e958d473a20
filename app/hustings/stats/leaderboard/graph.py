"""The graph of compared pairs, and the linear algebra of its Laplacian.

Steps that take cubic time use NumPy, which releases the GIL. SciPy's would stop every other thread meanwhile.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy import sparse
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
        nodes = np.stack([self.first, self.second], axis=1, dtype=np.int32).ravel()
        rows = np.arange(0, 2 * pairs + 1, 2, np.int32)
        return sparse.csr_array((np.tile([1.0, -1.0], pairs), nodes, rows), (pairs, self.size))

    @cached_property
    def sides(self) -> sparse.csr_array:
        """The transpose of `incidence`, stored by node."""
        return self.incidence.T.tocsr()

    @property
    def plain(self) -> "Graph":
        """Without covariates, which a `controls.ControlledGraph` has."""
        return self

    @property
    def unknowns(self) -> int:
        """The scores, and then the coefficients of any covariates."""
        return self.size + len(self.largest_covariates)

    @cached_property
    def largest_covariates(self) -> Floats:
        return np.zeros(0)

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

    def degrees(self, weights: Floats) -> Floats:
        """The diagonal of the Laplacian."""
        ends = (np.bincount(each, weights, self.size) for each in (self.first, self.second))
        return np.asarray(sum(ends), float)

    def adjacency(self, weights: Floats) -> sparse.csr_array:
        """[size, size], with each edge's weight at both of its ends."""
        shape = self.size, self.size
        return sparse.csr_array((weights[self.sides.indices], self._neighbours, self.sides.indptr), shape)

    def product(self, weights: Floats) -> Callable[[Floats], Floats]:
        """Multiplication of [unknowns, K] by the Laplacian, which is never made dense."""
        degrees, links = self.degrees(weights).astype(weights.dtype)[:, None], self.adjacency(weights)
        return lambda vectors: np.asarray(degrees * vectors - links @ vectors)

    def centred(self, vectors: Floats) -> Floats:
        """[unknowns, K] with each component's mean score moved to 0."""
        members, shares = self._membership
        return np.asarray(vectors - members.T @ (shares @ vectors))

    def balanced(self, vectors: Floats) -> Floats:
        """The transpose of `centred`: each component's sum is spread back over it, which leaves 0."""
        members, shares = self._membership
        return np.asarray(vectors - shares.T @ (members @ vectors))

    def inverse(self, weights: Floats) -> Floats:
        """The pseudoinverse of L: the covariance of centred scores, if the weights are information."""
        matrix, scale = self.penalised(weights)
        inverse = np.linalg.inv(matrix)
        inverse[: self.size, : self.size] -= np.equal.outer(self.component, self.component) / scale
        return np.asarray(inverse)

    def resistance(self, inverse: Floats) -> Floats:
        """The variance x' `inverse` x of each pair's gap, [P]."""
        diagonal = inverse.diagonal()
        return np.asarray(diagonal[self.first] + diagonal[self.second] - 2 * inverse.take(self._entries))

    @cached_property
    def _entries(self) -> Ints:
        return self.first * self.size + self.second

    @cached_property
    def _neighbours(self) -> Ints:
        """The node at the other end, for each entry of `sides`."""
        here = np.repeat(np.arange(self.size), np.diff(self.sides.indptr))
        return np.asarray((self.first + self.second)[self.sides.indices] - here, np.int32)

    @cached_property
    def _shares(self) -> Floats:
        """Each node's part in the mean score of its component."""
        counted = np.ones(self.size)
        counted[-1] = not self.anchored
        return np.asarray(counted / np.bincount(self.component, counted)[self.component])

    @cached_property
    def _membership(self) -> list[sparse.csr_array]:
        """[components, unknowns] twice: 1 for each member, and its share."""
        places, shape = (self.component, np.arange(self.size)), (self.component.max() + 1, self.unknowns)
        return [sparse.csr_array((each, places), shape) for each in (np.ones(self.size), self._shares)]

    @cached_property
    def _centring(self) -> Floats:
        """The quadratic form that sums the squares of the components' mean scores."""
        together = np.equal.outer(self.component, self.component)
        return np.asarray(together * np.outer(self._shares, self._shares))

    def penalised(self, weights: Floats) -> tuple[Floats, float]:
        """L is singular along each component's mean. A penalty on those means leaves the gaps alone."""
        matrix, scale = self.laplacian(weights), 1 + float(weights.sum())
        matrix[: self.size, : self.size] += scale * self._centring
        return matrix, scale
