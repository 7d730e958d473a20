"""Covariates beside the scores: a gap is that between two scores, plus a coefficient times each covariate."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from hustings.stats.arrays import Bools, Floats
from hustings.stats.leaderboard.graph import Graph, Product
from hustings.stats.leaderboard.solver import solve

_NOTHING_LEFT = 1e-9
"""Of a covariate's variation, once the scores and the earlier covariates have taken what they can."""


class Confounded(ValueError):
    """The covariate at this `place` cannot be told apart from the scores, and the covariates before it."""

    def __init__(self, place: int) -> None:
        super().__init__(place)
        self.place = place


class Separated(ValueError):
    """The covariates foretell some answers without fail, so the likeliest coefficients are infinite."""


@dataclass(frozen=True, kw_only=True)
class ControlledGraph(Graph):
    """Each edge has K covariates. Vectors and matrices have the `size` scores, and then K coefficients."""

    covariates: Floats
    """[P, K], in favour of `first`, and of about unit size."""

    @cached_property
    def plain(self) -> Graph:
        return Graph(self.size, self.first, self.second)

    @cached_property
    def incidence(self) -> sparse.csr_array:
        pairs, added = self.covariates.shape
        columns = np.column_stack(
            [self.first, self.second, np.tile(self.size + np.arange(added), (pairs, 1))]
        )
        values = np.column_stack([np.ones(pairs), -np.ones(pairs), self.covariates])
        rows = np.arange(pairs + 1) * (2 + added)
        return sparse.csr_array((values.ravel(), columns.ravel(), rows), (pairs, self.size + added))

    def edges(self, kept: Bools) -> Self:
        return type(self)(self.size, self.first[kept], self.second[kept], covariates=self.covariates[kept])

    @cached_property
    def largest_covariates(self) -> Floats:
        return np.asarray(np.abs(self.covariates).max(axis=0, initial=0))

    def laplacian(self, weights: Floats) -> Floats:
        border = self._border(weights)
        return np.block([[self.plain.laplacian(weights), border[: self.size]], [border.T]])

    def product(self, weights: Floats) -> Product:
        plain, size = self.plain.product(weights), self.size
        border = self._border(weights).astype(weights.dtype)

        def times(vectors: Floats) -> Floats:
            scores = plain.times(vectors[:size]) + border[:size] @ vectors[size:]
            return np.vstack([scores, border.T @ vectors])

        return Product(times, np.append(plain.degrees, border[size:].diagonal()))

    def _border(self, weights: Floats) -> Floats:
        """[unknowns, K] the coefficients' columns of the Laplacian."""
        return np.asarray(self.sides @ (self.covariates * weights[:, None]))

    def resistance(self, inverse: Floats) -> Floats:
        nodes, border = self.size, inverse[:, self.size :]
        mixed = self.incidence @ border + self.plain.incidence @ border[:nodes]
        return np.asarray(
            self.plain.resistance(inverse[:nodes, :nodes]) + (mixed * self.covariates).sum(axis=1)
        )

    def check(self, weights: Floats) -> None:
        """Raises `Confounded`."""
        mixed, own = np.vsplit(self._border(weights), [self.size])
        left = own - mixed.T @ solve(self.plain, weights, mixed)
        for place in range(len(own)):
            if left[place, place] <= _NOTHING_LEFT * own[place, place]:
                raise Confounded(place)
            left = left - np.outer(left[place], left[place]) / left[place, place]
