"""Groups of like-minded types: the parts of a population that a real gap separates."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from hustings.stats.arrays import Floats, Ints
from hustings.stats.population.fit import FittedPopulation

LEAST_ADVANTAGE = 8
"""The log-likelihood by which the mixture must beat one normal population before groups are sought."""
AXES = 6
CELLS = 12
DEEPEST_JOIN = 0.5
"""Two cells are one group unless the density between them falls below this part of the lower peak."""
LEAST_DISTANCE = 0.35
"""Cells are also one group if their mean utilities differ by less than this part of a type's own."""
SMALLEST_SHARE = 0.04
FEWEST_PEOPLE = 5


def find_groups(
    population: FittedPopulation, utilities: Floats, annotators: int, rng: np.random.Generator
) -> Ints:
    """[T] each type's group, largest first, in a population fitted to that many annotators.

    `utilities` is [T, C]. The types are cut into more cells than there can be groups, and the nearest two
    with no gap between them are joined until none are left, as in ISO-SPLIT (Magland and Barnett, 2015). So
    a population that is merely spread out, however widely, is one group.
    """
    if population.mixture_advantage < LEAST_ADVANTAGE:
        return np.zeros(len(utilities), np.int64)
    effective = annotators * population.support.efficiency
    points = _main_axes(_tastes(population), rng)
    preferences = utilities - utilities.mean(axis=1, keepdims=True)
    least = LEAST_DISTANCE * np.linalg.norm(preferences) / np.sqrt(len(points))

    def joinable(groups: Ints) -> Iterator[tuple[int, int]]:
        means, profiles = _means(points, groups), _means(preferences, groups)
        pairs = combinations(range(len(means)), 2)
        for one, other in sorted(pairs, key=lambda pair: math.dist(*means[list(pair)])):
            alike = math.dist(profiles[one], profiles[other]) <= least
            if alike or not _gap(points[groups == one], points[groups == other], effective / len(points)):
                yield one, other

    groups = _cells(points, rng)
    while pair := next(joinable(groups), None):
        groups = np.unique(np.where(groups == pair[0], pair[1], groups), return_inverse=True)[1]
    sizes = np.bincount(groups)
    smallest = min(max(SMALLEST_SHARE, FEWEST_PEOPLE / effective) * len(points), sizes.max())
    real = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= smallest)]
    means = _means(points, groups)[real]
    return np.where(np.isin(groups, real), (groups[:, None] == real).argmax(axis=1), _nearest(points, means))


def _tastes(population: FittedPopulation) -> Floats:
    """The types without what no answer shows: their length, and a liking common to all candidates."""
    likings = population.likings
    likings = likings - likings.sum(axis=1, keepdims=True) / max(likings.shape[1], 1)
    types = np.hstack([part / np.sqrt(max(part.shape[1], 1)) for part in (population.weights, likings)])
    return np.asarray(types / np.linalg.norm(types, axis=1, keepdims=True))


def _main_axes(tastes: Floats, rng: np.random.Generator) -> Floats:
    centred = tastes - tastes.mean(axis=0)
    axes = rng.standard_normal((centred.shape[1], 2 * AXES))
    for _ in range(3):
        axes = np.linalg.qr(centred.T @ (centred @ axes)).Q
    left, lengths, _ = np.linalg.svd(centred @ axes, full_matrices=False)
    return np.asarray((left * lengths)[:, :AXES])


def _means(values: Floats, groups: Ints) -> Floats:
    inside = groups == np.arange(groups.max() + 1)[:, None]
    return np.asarray(inside @ values / inside.sum(axis=1, keepdims=True))


def _nearest(points: Floats, means: Floats) -> Ints:
    return np.asarray((points @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1))


def _cells(points: Floats, rng: np.random.Generator) -> Ints:
    """Lloyd's k-means. Cells that empty are dropped."""
    means = rng.permutation(points)[:CELLS]
    for _ in range(25):
        _, cells = np.unique(_nearest(points, means), return_inverse=True)
        means = _means(points, cells)
    return cells


def _gap(one: Floats, other: Floats, annotators_per_type: float) -> bool:
    """Whether the line between two cells' means has a valley too deep to be chance among the annotators."""
    line = other.mean(axis=0) - one.mean(axis=0)
    places = (np.concatenate([one, other]) - one.mean(axis=0)) @ line / (line @ line)
    counts = (np.abs(places - np.linspace(0, 1, 11)[:, None]) < 0.15).sum(axis=1)
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    surprise = 2 * (np.sqrt(peaks) - np.sqrt(counts)) * np.sqrt(min(annotators_per_type, 1) / 2)
    return bool(np.any((counts < DEEPEST_JOIN * peaks) & (surprise > 2)))
