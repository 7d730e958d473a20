"""The covariance C of a graph's scores: the pseudoinverse of its Laplacian, when the weights are information.

It holds if the model does and answers are independent. `sampling.Sampled` gives the same of a large graph.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from hustings.stats.arrays import Floats, Ints
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.patched import Patched

BLOCK = 2**20
"""The most numbers in one dense slice of a matrix that has a row per annotator or per pair."""


class Covariance(ABC):
    graph: Graph
    variances: Floats
    """[unknowns] the diagonal."""

    @property
    def borrows(self) -> bool:
        """Whether `rough_rows` are those of other scores, and may be worth replacing."""
        return False

    @abstractmethod
    def rows(self, places: Ints) -> Floats:
        """[places, unknowns]"""

    @abstractmethod
    def resistance(self) -> Floats:
        """[P] the variance of each pair's gap."""

    @abstractmethod
    def sandwich(
        self, by_pair: Floats, by_cluster: sparse.csr_array | None = None, floor: Floats | float = 0
    ) -> Floats:
        """[unknowns] the variances that follow from errors in the gradient: the diagonal of C M C.

        Each pair errs by itself with the variance `by_pair`. Each column of `by_cluster`, [unknowns,
        clusters], is one more error, which is independent of the others. A variance below `floor` need be
        known no better than one of that size.
        """

    def rows_in_blocks(self, places: Ints, width: int) -> Iterator[tuple[Ints, Floats]]:
        """Some of these unknowns at a time, with their rows. See `in_blocks` for `width`."""
        for many in in_blocks(places, self.graph.unknowns):
            rows = self.rows(many)
            yield from ((many[some], rows[some]) for some in in_blocks(np.arange(len(many)), width))

    def rough_rows(self, places: Ints, width: int) -> Iterator[tuple[Ints, Floats | Patched]]:
        """The same, where an approximation will do."""
        return self.rows_in_blocks(places, width)

    @abstractmethod
    def widest_influence(self) -> Floats:
        """[unknowns] the most that C x can be in each, for the row x of any pair, asked or not."""


class Exact(Covariance):
    """The whole matrix. Its memory grows with the square of the graph's size, and its time with the cube."""

    def __init__(self, graph: Graph, weights: Floats) -> None:
        self.graph, self.matrix = graph, graph.inverse(weights)
        self.variances = self.matrix.diagonal()

    def rows(self, places: Ints) -> Floats:
        return self.matrix[places]

    def resistance(self) -> Floats:
        return self.graph.resistance(self.matrix)

    def sandwich(
        self, by_pair: Floats, by_cluster: sparse.csr_array | None = None, floor: Floats | float = 0
    ) -> Floats:
        meat = self.graph.laplacian(by_pair)
        if by_cluster is not None and by_cluster.nnz:
            meat += _gram(by_cluster)
        return np.asarray(np.einsum("ij,ij->i", self.matrix @ meat, self.matrix))

    def widest_influence(self) -> Floats:
        scores, coefficients = np.hsplit(self.matrix, [self.graph.size])
        return np.asarray(np.ptp(scores, axis=1) + np.abs(coefficients) @ self.graph.largest_covariates)


def in_blocks(places: Ints, width: int) -> list[Ints]:
    """So few at a time that a dense row of that width can be afforded for each."""
    step = max(BLOCK // max(width, 1), 1)
    return [places[start : start + step] for start in range(0, len(places), step)]


def _gram(matrix: sparse.csr_array) -> Floats:
    """matrix @ matrix', by whichever of sparse and dense arithmetic does less work."""
    size, columns = matrix.shape
    is_sparse = 200 * matrix.nnz**2 < (size * columns) ** 2  # on average, which costs nothing to tell
    if is_sparse and 200 * np.square(np.bincount(matrix.indices), dtype=float).sum() < size**2 * columns:
        return np.asarray((matrix @ matrix.T).toarray())
    gram, step = np.zeros((size, size)), max(BLOCK // size, 1)
    for start in range(0, columns, step):
        block = matrix[:, start : start + step].toarray()  # type: ignore[index]
        gram += block @ block.T
    return gram
