"""Krippendorff's alpha, kept current as people's verdicts on units come and go.

See Krippendorff, Content Analysis (2004), chapter 11. A unit with m verdicts adds each of its ordered pairs
of them, at a weight of 1 / (m - 1), to a matrix of coincidences between values.
"""

import numpy as np

from hustings.stats.arrays import Floats, Ints


class _CountsByUnit:
    """Sorted by unit."""

    def __init__(self, values: int) -> None:
        self.units, self.counts = np.empty(0, np.int64), np.empty((0, values), np.int64)

    def add_to_known(self, units: Ints, counts: Ints) -> tuple[Ints, Ints]:
        """Returns which of the `units` it has, and their counts from before."""
        places = np.searchsorted(self.units, units)
        inside = np.flatnonzero(places < len(self.units))
        known = inside[self.units[places[inside]] == units[inside]]
        before = self.counts[places[known]]
        self.counts[places[known]] = before + counts[known]
        return known, before

    def insert(self, units: Ints, counts: Ints) -> None:
        places = np.searchsorted(self.units, units)
        self.units, self.counts = (
            np.insert(self.units, places, units),
            np.insert(self.counts, places, counts, 0),
        )


class Coincidences:
    def __init__(self, values: int) -> None:
        self.units = 0  # that have two verdicts or more
        self.totals = np.zeros(values, np.int64)  # of their verdicts, by value
        self._matrix = np.zeros((values, values))
        # New units wait in a short array, since inserting into the long one copies it all.
        self._settled, self._recent = _CountsByUnit(values), _CountsByUnit(values)

    def add(self, units: Ints, values: Ints, sign: int = 1) -> None:
        """One verdict for each entry: its unit, and its value from 0. With `sign` -1 they are taken out."""
        units, which = np.unique(units, return_inverse=True)
        width = len(self.totals)
        change = sign * np.bincount(which * width + values, minlength=len(units) * width).reshape(-1, width)
        before, is_new = np.zeros_like(change), np.ones(len(units), bool)
        for kept in self._settled, self._recent:
            known, counts = kept.add_to_known(units, change)
            before[known], is_new[known] = counts, False
        self._recent.insert(units[is_new], change[is_new])
        if len(self._recent.units) ** 2 > 100 * len(self._settled.units):
            self._settled.insert(self._recent.units, self._recent.counts)
            self._recent = _CountsByUnit(width)
        self._count(before, -1)
        self._count(before + change, 1)

    def _count(self, counts: Ints, sign: int) -> None:
        counts = counts[counts.sum(axis=1) > 1]
        weighted = counts / (counts.sum(axis=1, keepdims=True) - 1)
        self._matrix += sign * (weighted.T @ counts - np.diag(weighted.sum(axis=0)))
        self.totals += sign * counts.sum(axis=0)
        self.units += sign * len(counts)

    def observed(self) -> float:
        """The chance that a verdict is the same as another on its unit."""
        return float(np.trace(self._matrix) / self.totals.sum())

    def interval_alpha(self) -> float | None:
        """For values that are evenly spaced."""
        values = np.arange(len(self.totals), dtype=float)
        return self._alpha(np.subtract.outer(values, values) ** 2, self.totals.astype(float))

    def mirrored_alpha(self) -> float | None:
        """Nominal, for verdicts on pairs, whose values run backwards if a pair is named the other way round.

        Which way round is arbitrary, so each value and its mirror image count as equally common.
        """
        return self._alpha(1 - np.eye(len(self.totals)), (self.totals + self.totals[::-1]) / 2)

    def _alpha(self, distances: Floats, totals: Floats) -> float | None:
        expected = totals @ distances @ totals / (totals.sum() - 1)
        return float(1 - (self._matrix * distances).sum() / expected) if expected else None
