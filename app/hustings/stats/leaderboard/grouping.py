"""Sums over equal keys, which is most of what a leaderboard does with a million answers."""

from functools import cached_property

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints

_LONG = 8  # from this mean length, adding up each group is quicker than scattering each value


class Groups:
    """The runs of equal values among some sorted keys."""

    def __init__(self, keys: Ints) -> None:
        self._opens = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=self._opens[1:])
        self.starts: Ints = np.flatnonzero(self._opens)
        """Each group's first place."""

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def number(self) -> Ints:
        """Each place's group."""
        return np.asarray(np.cumsum(self._opens) - 1)

    def sum(self, values: Floats | Bools) -> Floats:
        """Of one value for each place, over each group."""
        if len(self) == len(values):
            return np.asarray(values, float)
        if len(values) > _LONG * len(self):
            return np.add.reduceat(values, self.starts, dtype=float)
        return np.asarray(np.bincount(self.number, values), float)


def places_of_each(labels: Ints) -> list[Ints]:
    """Where each label stands, from the least label on. Negative ones are left out."""
    order = np.argsort(labels, kind="stable")
    order = order[np.searchsorted(labels[order], 0) :]
    return np.split(order, Groups(labels[order]).starts)[1:]
