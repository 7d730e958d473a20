"""The graph of compared pairs, and the linear algebra of its Laplacian.

Steps that take cubic time use NumPy, which releases the GIL. SciPy's would stop every other thread meanwhile.
`sparse.csgraph` and `sparse.linalg` are slow to import, so SciPy is left to load them at their first use.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.runs import Runs

_NEARLY_FULL = 8  # with an edge in one of this many places, a dense matrix multiplies quicker
_FEW_STEPS = 4


class Product(NamedTuple):
    """Multiplication of [unknowns, K] by a Laplacian, and its diagonal."""

    times: Callable[[Floats], Floats]
    degrees: Floats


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
        every = np.ones(len(self.first), bool)
        return self.strong_components(every, every)

    def strong_components(self, forward: Bools, backward: Bools) -> Ints:
        """The same if only some edges lead `forward`, from `first` to `second`, and only some back."""
        starts, ends = (
            np.append(one[forward], other[backward]) for one, other in permutations([self.first, self.second])
        )
        if _soon_reaches_all(self.size, starts, ends) and _soon_reaches_all(self.size, ends, starts):
            return np.zeros(self.size, np.int64)
        links = self.links(forward) + self.links(backward).T
        return np.asarray(sparse.csgraph.connected_components(links, connection="strong")[1], np.int64)

    @cached_property
    def incidence(self) -> sparse.csr_array:
        """[P, size], with 1 at each pair's first node and -1 at its second."""
        pairs = len(self.first)
        nodes = np.stack([self.first, self.second], axis=1, dtype=np.int32).ravel()
        rows = np.arange(0, 2 * pairs + 1, 2, dtype=np.int32)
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
        entries = self.first.astype(np.int64) * self.size + self.second
        upper = np.bincount(entries, -weights, self.size**2).reshape(self.size, self.size)
        matrix = np.asarray(upper + upper.T, float)
        np.fill_diagonal(matrix, -matrix.sum(axis=1))
        return matrix

    def links(self, weights: Floats | Bools) -> sparse.csr_array:
        """[size, size], with each edge's weight in the row of `first` and the column of `second`."""
        order, alike, columns, rows = self._layout
        summed = alike.sum(weights[order]).astype(weights.dtype, copy=False)
        return sparse.csr_array((summed, columns, rows), (self.size, self.size))

    def product(self, weights: Floats) -> Product:
        links, ones = self.links(weights), np.ones(self.size)
        degrees = links @ ones + links.T @ ones
        either = links.toarray() if _NEARLY_FULL * links.nnz > self.size**2 else links
        back, diagonal = either.T, degrees.astype(weights.dtype)[:, None]

        def times(vectors: Floats) -> Floats:
            found = diagonal * vectors
            found -= either @ vectors
            found -= back @ vectors
            return np.asarray(found)

        return Product(times, degrees)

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
        scores = inverse[: self.size, : self.size]
        np.subtract(scores, 1 / scale, out=scores, where=np.equal.outer(self.component, self.component))
        return np.asarray(inverse)

    def resistance(self, inverse: Floats) -> Floats:
        """The variance x' `inverse` x of each pair's gap, [P]."""
        diagonal = inverse.diagonal()
        return np.asarray(diagonal[self.first] + diagonal[self.second] - 2 * inverse[self.first, self.second])

    @cached_property
    def _layout(self) -> tuple[Ints, Runs, Ints, Ints]:
        """Of `links`: the edges in order, those that share an entry, their columns, and where rows start."""
        entries = self.first.astype(np.int64) * self.size + self.second
        order = np.argsort(entries, kind="stable")
        edges = order[(alike := Runs(entries[order])).starts]
        rows = np.searchsorted(self.first[edges], np.arange(self.size + 1))
        return order, alike, self.second[edges].astype(np.int32), rows.astype(np.int32)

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

    def penalised(self, weights: Floats) -> tuple[Floats, float]:
        """L is singular along each component's mean. A penalty on those means leaves the gaps alone."""
        matrix, scale = self.laplacian(weights), 1 + float(weights.sum())
        shares = self._membership[1].toarray()
        matrix += (scale * shares.T) @ shares
        return matrix, scale


def _soon_reaches_all(size: int, starts: Ints, ends: Ints) -> bool:
    """From the first node. That settles most graphs, which are then spared the loading of `csgraph`."""
    reached = np.arange(size) == 0
    for _ in range(_FEW_STEPS):
        reached[ends[reached[starts]]] = True
        if reached.all():
            return True
    return False
