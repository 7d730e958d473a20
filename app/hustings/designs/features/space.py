"""Candidates as points: their reduced features, and where they stand among their opponents."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from hustings.designs.catalog import Catalog
from hustings.designs.features.circuit import Circuit
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.prediction.components import principal_components
from hustings.stats.prediction.scores import FOLDS

DEFAULT_DIMENSION = 32
_SAMPLED_NUMBERS = 2**23  # principal components come from about this many


def feature_map(features: Floats, group: Ints, reference: Bools, dimension: int) -> Floats:
    """[width, d] the principal components of how candidates differ within their contexts."""
    rows = np.random.default_rng(0).permutation(
        np.flatnonzero(reference & (np.bincount(group, reference)[group] > 1))
    )
    rows = rows[: _SAMPLED_NUMBERS // features.shape[1]]
    if not len(rows):
        return np.zeros((features.shape[1], 1))
    return principal_components(features[rows], _means(features, group, reference)[group[rows]], dimension)


def _means(values: Floats, group: Ints, reference: Bools) -> Floats:
    """[groups, k] the mean of each group's reference candidates."""
    shares = reference / np.maximum(np.bincount(group, reference), 1)[group]
    shape = group.max(initial=0) + 1, len(group)
    return np.asarray(sparse.csr_array((shares, (group, np.arange(len(group)))), shape) @ values)


class Points(NamedTuple):
    """What a prediction needs to know about n candidates."""

    offsets: Floats  # [n, d] each one minus the mean of its opponents, or the space's `centre`
    smallness: Floats  # of its context: 1 / its number of opponents
    extent: Floats  # the root mean square distance between the reference candidates of its context
    fold: Ints  # or -1, if no question can have shown it

    @classmethod
    def of(cls, vectors: Floats, group: Ints, reference: Bools, fold: Ints) -> Self:
        """From [n, d] reduced features."""
        pool = np.bincount(group, reference)[group]
        centred = vectors - _means(vectors, group, reference)[group]
        variance = _means(np.vecdot(centred, centred)[:, None], group, reference)[group, 0]
        smallness = 1 / np.maximum(pool - reference, 1)
        centred *= (pool * smallness)[:, None]
        return cls(centred, smallness, np.sqrt(2 * variance * pool / np.maximum(pool - 1, 1)), fold)

    @classmethod
    def alone(cls, vectors: Floats, fold: Ints) -> Self:
        """For candidates that are judged by themselves, whose opponents therefore do not matter."""
        return cls(vectors, np.zeros(len(fold)), np.ones(len(fold)), fold)

    @property
    def distance(self) -> Floats:
        return np.asarray(np.sqrt(np.vecdot(self.offsets, self.offsets)))

    def take(self, rows: Ints) -> "Points":
        return Points(self.offsets[rows], self.smallness[rows], self.extent[rows], self.fold[rows])


@dataclass(frozen=True)
class FeatureSpace:
    """The catalog's candidates, by number."""

    points: Points
    reach: Floats
    cluster: Ints  # candidates that are left out together, and whose misses may be related
    order: Ints  # a shuffle that keeps clusters together
    centre: Floats | None  # [d] of the whole study, if candidates are judged by themselves

    @classmethod
    def of(cls, vectors: Floats, catalog: Catalog, circuit: Circuit, relative: bool) -> Self:
        # A context is left out whole, as a new one would be, unless it is a large part of the study.
        pool = circuit.pools[circuit.group]
        whole = pool * 2 * FOLDS <= circuit.pools[circuit.pools > 1].sum()
        keys = np.where(whole, -1 - circuit.group, np.arange(len(catalog)))
        clusters, cluster = np.unique(keys, return_inverse=True)
        cluster = np.random.default_rng(0).permutation(len(clusters))[cluster]
        order, fold = np.argsort(cluster, kind="stable"), cluster % FOLDS
        if relative:
            points = Points.of(vectors, circuit.group, catalog.is_reference, fold)
            return cls(points, circuit.opponents / np.maximum(pool, 1), cluster, order, None)
        centre = _means(vectors, np.zeros_like(fold), catalog.is_reference)[0]
        return cls(Points.alone(vectors - centre, fold), np.ones(len(fold)), cluster, order, centre)

    def centred(self, vectors: Floats) -> Floats:
        """[n, d] for the reduced features of a new context."""
        return np.asarray(vectors - (vectors.mean(axis=0) if self.centre is None else self.centre))

    def unseen(self, vectors: Floats) -> Points:
        """For a new context, whose vectors are `centred`."""
        nowhere, one_context = np.full(len(vectors), -1), np.zeros(len(vectors), np.int64)
        if self.centre is None:
            return Points.of(vectors, one_context, one_context == 0, nowhere)
        return Points.alone(vectors, nowhere)

    @property
    def dimension(self) -> int:
        return int(self.points.offsets.shape[1])

    def differences(self, left: Ints, right: Ints) -> Floats:
        """[n, d] left minus right. A right of -1 is none."""
        return np.asarray(self.vectors(left) - self.vectors(right) * (right >= 0)[:, None])

    def vectors(self, numbers: Ints) -> Floats:
        """[n, d] from the means of their contexts, or from the `centre`."""
        return np.asarray(self.points.offsets[numbers] * self.reach[numbers, None])
