"""Which subgroups can be reported together without exposing a handful of people.

A result is a sum over its group, so a reader can add and subtract results: everyone minus the staff is the
one manager. A set of groups is safe if no such combination, other than nothing, rests on fewer than k people.

That is hard to decide exactly, so this asks for something stronger. Deal the people into k hands. If the
groups are as independent within each hand as among everyone, then a combination that is not zero is not zero
in any hand, and so rests on at least k people.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Self

import numpy as np

from hustings.stats.arrays import Bools, Floats

Cell = tuple[str | None, ...]
"""A person's category for each field."""
Group = tuple[tuple[int, str], ...]
"""The places of some fields, each with the category that it must have."""

MOST_GROUPS = 400
_MOST_DEALT = 5_000  # cells. Leaving some out of the hands only makes the test stricter.
_ZERO = 1e-6


@dataclass(frozen=True)
class Crowd:
    """All that decides which groups are safe. It stays the same while large cells grow."""

    populations: list[dict[Cell, int]]  # each cell counted up to `smallest`
    groups: list[Group]  # in the order in which they are admitted, or none if no cell is small
    smallest: int
    weights: Mapping[Cell, float] | None = None  # if each group has a weighted result beside its plain one

    @classmethod
    def of(
        cls,
        populations: Sequence[Mapping[Cell, int]],
        smallest: int,
        fields: int,
        weights: Mapping[Cell, float] | None = None,
    ) -> Self:
        """For groups of up to so many `fields`. Each population counts the people behind a kind of result.

        The order is fixed, fewer fields and larger groups first, so every reader is given the same ones.
        """
        if all(count >= smallest for cells in populations for count in cells.values()):
            return cls([], [], smallest)
        capped = [
            {cell: min(count, smallest) for cell, count in cells.items()} for cells in populations if cells
        ]
        return cls(
            capped, [(), *islice(large_groups(populations, smallest, fields), MOST_GROUPS)], smallest, weights
        )


def safe_groups(crowd: Crowd) -> set[Group] | None:
    """The groups that may be reported, or None if all may."""
    if not (groups := crowd.groups):
        return None
    # [population, 1 + hand, R, R], with each group's results next to each other
    grams = np.array([_grams(cells, crowd) for cells in crowd.populations])
    safe, each = set(), grams.shape[-1] // len(groups)
    for place, group in enumerate(groups):
        start, stop = place * each, (place + 1) * each
        if not group or eliminate(grams[:, :, start:stop, start:stop].copy(), each):
            safe.add(group)
            eliminate(grams[:, :, start:, start:], each)
    return safe


def eliminate(grams: Floats, results: int) -> bool:
    """Gaussian elimination, which leaves what the later results add to so many first ones.

    Returns whether each of those is new in every hand, if it is new at all.
    """
    is_safe = True
    for place in range(results):
        pivots = grams[:, :, place, place].copy()
        is_new = pivots > _ZERO
        is_safe &= bool((is_new.all(axis=1) | ~is_new[:, 0]).all())
        # The whole is shown even if it is a handful, and then no group may say more of who they are.
        is_new &= is_new.all(axis=1, keepdims=True)
        column = grams[:, :, place:, place] * (is_new / np.sqrt(np.where(is_new, pivots, 1)))[..., None]
        grams[:, :, place:, place:] -= column[..., :, None] * column[..., None, :]
    return is_safe


def singles_out(people: Floats, weights: Floats, smallest: int) -> bool:
    """Whether a combination of the weighted and the plain sum over these cells rests on too few people.

    Nearly equal weights nearly cancel, so counting who is left is not enough. Nobody may have a larger part
    in any combination than in the mean of `smallest` people, and their largest part is their leverage.
    """
    if not len(weights) or np.ptp(weights) <= _ZERO**2 * weights.max():
        return False
    squares = (weights - np.average(weights, weights=people)) ** 2
    return bool(1 / people.sum() + squares.max() / (people @ squares) > 1 / smallest + _ZERO)


def large_groups(
    populations: Sequence[Mapping[Cell, int]], smallest: int, most_fields: int
) -> Iterator[Group]:
    """Those that are large enough in some population."""
    width = max((len(cell) for cells in populations for cell in cells), default=0)
    for places in (each for count in range(1, most_fields + 1) for each in combinations(range(width), count)):
        largest = Counter[Group]()
        for cells in populations:
            sizes = Counter[Group]()
            for cell, count in cells.items():
                group = tuple((place, category) for place in places if (category := cell[place]) is not None)
                sizes[group] += count * (len(group) == len(places))
            largest |= sizes
        yield from sorted(
            (each for each in largest if largest[each] >= smallest), key=lambda each: (-largest[each], each)
        )


def weight_differences(weights: Floats) -> Floats:
    """Scaled from 0 to 1. Only how weights differ adds anything to plain results, however little they do."""
    return np.asarray((weights - weights.min()) / (np.ptp(weights) if np.ptp(weights) > _ZERO**2 else np.inf))


def _grams(counts: Mapping[Cell, int], crowd: Crowd) -> Floats:
    """[1 + hands, R, R] how far each two results share their cells, among everyone and in each hand."""
    groups, hands = crowd.groups, crowd.smallest
    cells = sorted(counts, key=lambda cell: (-counts[cell], repr(cell)))
    table, inside = np.array(cells, object), np.ones((len(cells), len(groups)), np.float32)
    for column, group in enumerate(groups if cells else ()):
        for place, category in group:
            inside[:, column] *= table[:, place] == category
    if crowd.weights:
        weights = weight_differences(np.array([crowd.weights[cell] for cell in cells]))
        inside = np.stack([inside, inside * weights[:, None]], axis=2).reshape(len(cells), -1)
    dealt = inside[:_MOST_DEALT]
    held = _deal(cells[:_MOST_DEALT], counts, hands)
    return np.array([inside.T @ inside, *(dealt[each].T @ dealt[each] for each in held)], float)


def _deal(cells: Sequence[Cell], counts: Mapping[Cell, int], hands: int) -> Bools:
    """[hands, cells] who holds someone of each cell. People go where their rarest categories are lacking."""
    totals = Counter[tuple[int, str | None]]()
    for cell in cells:
        totals.update(dict.fromkeys(enumerate(cell), counts[cell]))
    loads = {category: np.zeros(hands) for category in totals}
    held, sizes = np.zeros((hands, len(cells)), bool), np.zeros(hands)
    for column, cell in enumerate(cells):
        crowding = sum((loads[each] / totals[each] for each in enumerate(cell)), np.zeros(hands))
        chosen = np.lexsort((sizes, crowding))[: counts[cell]]
        held[chosen, column] = True
        for load in sizes, *(loads[each] for each in enumerate(cell)):
            load[chosen] += 1
    return held
