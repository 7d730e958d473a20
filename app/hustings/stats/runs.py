"""Sums over the entries of an array that share a key."""

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints


def runs(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct values of sorted keys, none negative, and each key's place among them."""
    first = np.diff(keys, prepend=-1) != 0
    return keys[first], np.cumsum(first) - 1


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
