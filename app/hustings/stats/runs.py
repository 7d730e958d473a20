"""Sums over the entries of an array that share a key."""

from functools import cached_property

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints

_LONG = 8  # from this mean length, adding up each run is quicker than scattering each value


class Runs:
    """The runs of equal values among some sorted keys."""

    def __init__(self, keys: Ints) -> None:
        self._opens = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=self._opens[1:])
        self.starts: Ints = np.flatnonzero(self._opens)
        """Each run's first place."""

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def number(self) -> Ints:
        """Each place's run."""
        return np.asarray(np.cumsum(self._opens) - 1)

    def sum(self, values: Floats | Bools) -> Floats:
        """Of one value for each place, over each run."""
        if len(self) == len(values):
            return np.asarray(values, float)
        if len(values) > _LONG * len(self):
            return np.add.reduceat(values, self.starts, dtype=float)
        return np.asarray(np.bincount(self.number, values), float)


def places_of_each(labels: Ints) -> list[Ints]:
    """Where each label stands, from the least label on. Negative ones are left out."""
    order = np.argsort(labels, kind="stable")
    order = order[np.searchsorted(labels[order], 0) :]
    return np.split(order, Runs(labels[order]).starts)[1:]


def runs(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct values of sorted keys, and each key's place among them."""
    alike = Runs(keys)
    return keys[alike.starts], alike.number


def running_sums(values: Floats | Bools, keys: Ints) -> Floats:
    """Cumulative sums along the last axis that start again with each run of keys.

    Differences of one long cumulative sum would lose digits, and how many would depend on the other runs.
    """
    sums, step = values.astype(float), 1
    while (same := keys[step:] == keys[:-step]).any():
        sums[..., step:] += sums[..., :-step] * same
        step *= 2
    return sums


def sums_by(keys: Ints, values: Floats | Ints | Bools, size: int = 0) -> Floats:
    """The sum of the values with each key from 0 on, for at least `size` keys."""
    return np.bincount(keys, values, size).astype(float, copy=False)


def equal_pairs(keys: Ints, among: Ints) -> tuple[Ints, Ints]:
    """Every pair of a place in `keys` and a place in the sorted `among` that hold the same value."""
    starts, ends = np.searchsorted(among, keys), np.searchsorted(among, keys, "right")
    place = np.repeat(np.arange(len(keys)), ends - starts)
    return place, np.arange(len(place)) + (ends - np.cumsum(ends - starts))[place]


def count_equal(keys: Ints, among: Ints) -> int:
    """How many `equal_pairs` there are."""
    starts, ends = np.searchsorted(among, keys), np.searchsorted(among, keys, "right")
    return int((ends - starts).sum())
