"""Groups of like-minded types: the parts of a population that a real gap separates."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from hustings.stats.arrays import Floats, Ints
from hustings.stats.population import Population

LEAST_ADVANTAGE = 8
"""The log-likelihood by which the mixture must beat one normal population before groups are sought."""
AXES = 6
CELLS = 12
DEEPEST_JOIN = 0.5
"""Two cells are one group unless the density between them falls below this part of the lower peak."""
LEAST_DISTANCE = 0.35
"""Between unit types: groups that agree more closely than about 20 degrees are one."""
SMALLEST_SHARE = 0.04


def find_groups(population: Population, annotators: int, rng: np.random.Generator) -> Ints:
    """[T] each type's group, numbered from the largest, in a population fitted to that many annotators.

    The types are cut into more cells than there can be groups, and cells with no gap between them are
    joined, as in ISO-SPLIT (Magland and Barnett, 2015). So a population that is merely spread out, however
    widely, is one group.
    """
    if population.mixture_advantage < LEAST_ADVANTAGE:
        return np.zeros(len(population.weights), np.int64)
    points = _main_axes(_tastes(population), rng)
    cells = _cells(points, rng)
    count = int(cells.max()) + 1
    joined = np.zeros((count, count), bool)
    for one, other in combinations(range(count), 2):
        joined[one, other] = not _gap(points[cells == one], points[cells == other], annotators / len(points))
    groups = connected_components(joined, directed=False)[1][cells]
    sizes = np.bincount(groups)
    real = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= SMALLEST_SHARE * len(points))]
    means = np.array([points[groups == group].mean(axis=0) for group in real])
    return np.where(np.isin(groups, real), (groups[:, None] == real).argmax(axis=1), _nearest(points, means))


def _tastes(population: Population) -> Floats:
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


def _nearest(points: Floats, means: Floats) -> Ints:
    return np.asarray((points @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1))


def _cells(points: Floats, rng: np.random.Generator) -> Ints:
    """Lloyd's k-means. Cells that empty are dropped."""
    means = rng.permutation(points)[:CELLS]
    for _ in range(25):
        _, cells = np.unique(_nearest(points, means), return_inverse=True)
        inside = cells == np.arange(cells.max() + 1)[:, None]
        means = inside @ points / inside.sum(axis=1, keepdims=True)
    return cells


def _gap(one: Floats, other: Floats, annotators_per_type: float) -> bool:
    """Whether the line between two cells' means has a valley too deep to be chance among the annotators."""
    line = other.mean(axis=0) - one.mean(axis=0)
    if np.linalg.norm(line) < LEAST_DISTANCE:
        return False
    places = (np.concatenate([one, other]) - one.mean(axis=0)) @ line / (line @ line)
    counts = (np.abs(places - np.linspace(0, 1, 11)[:, None]) < 0.15).sum(axis=1)
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    surprise = 2 * (np.sqrt(peaks) - np.sqrt(counts)) * np.sqrt(min(annotators_per_type, 1) / 2)
    return bool(np.any((counts < DEEPEST_JOIN * peaks) & (surprise > 2)))
