"""Running sums over annotators, which add and subtract, and the means and variances that they give."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals, hoeffding, radius

_FEW_ENTRIES = 200


class Cells(NamedTuple):
    """One entry for each annotator and candidate with enough readings, sorted by annotator."""

    annotator: Ints
    candidate: Ints
    value: Floats  # unbiased for that annotator's u^n, in [-1, 1]
    weight: Floats  # on average the same for every annotator, however much they answered
    step: Floats  # the smallest weight that this annotator could have had, short of none
    # For a panel. Without them, all that an annotator shows may be chance.
    within: Floats | None = None  # the variance of `value` for this annotator: 0 once they have answered all
    least: Floats | None = None  # the weight of one answer, and likewise 0

    def times(self, factor: Floats) -> "Cells":
        """With each one's weight multiplied."""
        least = None if self.least is None else self.least * factor
        return self._replace(weight=self.weight * factor, step=self.step * factor, least=least)

    def select(self, kept: Bools) -> "Cells":
        return Cells._make(None if each is None else each[kept] for each in self)


def widened(sums: Floats, size: int) -> Floats:
    """With zeros for further candidates, along the last axis."""
    return np.pad(sums, [(0, 0)] * (sums.ndim - 1) + [(0, size - sums.shape[-1])])


@dataclass(frozen=True)
class Means:
    """Each candidate's mean, with what `bounds.radius` needs to bound it. It is NaN where `count` is 0."""

    mean: Floats
    variance: Floats
    unit: Floats
    count: Floats
    extremity: Floats | float = 0  # how far the mean is toward an end of its range, from 0 to 1

    def intervals(self, guarantee: Guarantee) -> Intervals:
        """Unclipped intervals that each keep the guarantee."""
        if guarantee.kind == "worst_case":
            width = hoeffding(self.unit, self.count, guarantee)
        else:
            width = radius(self.variance, self.unit, self.count, guarantee)
        if guarantee.kind == "pointwise":
            # Its padding is slight, and near one end an unseen answer may be twice as far off. This makes it
            # Wilson's interval where all agree.
            width = width + special.ndtri(guarantee.error / 2) ** 2 * np.sqrt(self.unit) * self.extremity
        # A variance from one annotator, or from answers that all agree, is not evidence of none.
        return Intervals.around(self.mean, width, np.sqrt(self.variance + self.unit))


class WeightedMeans:
    """Each candidate's weighted mean over the annotators who were asked about it."""

    def __init__(self, candidates: int) -> None:
        self._sums = np.zeros((7, candidates))  # of 1, w, w x, w^2, w^2 x, (w x)^2 and w^3, over the cells
        self._panel_sums = np.zeros((3, candidates))  # see `for_panels` below
        self._due: float | None = None  # the sum of squares of the annotators' own weights
        self._steps = np.zeros(2)  # of w and of w step^2, over the cells of all candidates

    def add(self, cells: Cells, sign: int, weights: Floats | None = None) -> None:
        """`weights` are the annotators' own, by which the cells have been multiplied."""
        w, x = cells.weight, cells.value
        own = 1 if weights is None else weights[cells.annotator]
        if weights is not None:
            self._due = (self._due or 0) + sign * float(weights @ weights)
        within, least = 1 if cells.within is None else cells.within, w if cells.least is None else cells.least
        terms = np.ones_like(w), w, w * x, w * w, w * w * x, (w * x) ** 2, w * w * w
        for_panels = w * w * within, w * least**2, w * own
        for sums, term in zip((*self._sums, *self._panel_sums), (*terms, *for_panels), strict=True):
            np.add.at(sums, cells.candidate, sign * term)
        self._steps += sign * np.array([w.sum(), (w * cells.step**2).sum()])

    def widen(self, candidates: int) -> None:
        self._sums, self._panel_sums = widened(self._sums, candidates), widened(self._panel_sums, candidates)

    def total_weight(self, candidates: Ints) -> Floats:
        return np.where(self._sums[0, candidates] > 0, self._sums[1, candidates], 1)

    def read(self, candidates: Ints, panel: float | None = None) -> Means:
        """For a population, or for exactly the `panel` of so many annotators who were added."""
        if panel:
            return self._read_panel(candidates, panel)[0]
        count, _, wx, ww, wwx, wwxx, www = self._sums[:, candidates]
        w, known = self.total_weight(candidates), count > 0
        mean = wx / w
        squares = np.where(known, np.maximum(wwxx - 2 * mean * wwx + mean**2 * ww, 0), 0)
        # Heavy annotators are rare by design, so a candidate that has met none yet is padded for them too.
        pooled = self._steps[1] / self._steps[0] if known.any() else 1
        unit = np.where(known, np.maximum(www / w, pooled), 1) / w**2
        count = np.where(known, unit**-0.5, 0)
        return Means(np.where(known, mean, np.nan), squares / w**2, unit, count, np.abs(mean))

    def _read_panel(self, candidates: Ints, panel: float) -> tuple[Means, Floats]:
        """Also the part of each variance that is not from which questions each member was asked.

        How members differ matters only as far as they are weighted unequally, or were not asked at all.
        """
        sample, w = self.read(candidates), self.total_weight(candidates)
        ww, (within, least, with_own) = self._sums[3, candidates], self._panel_sums[:, candidates].clip(0)
        # One less the squared cosine between the weights that members have, and those that they should have.
        due = panel if self._due is None else self._due
        uneven = np.round(1 - with_own**2 / np.maximum(np.maximum(due * ww, with_own**2), 1e-300), 12)
        within = np.minimum(np.round(within, 12) / w**2, sample.variance + 4 * sample.unit)
        between = np.maximum(sample.variance - within, 0) * uneven
        # Bounds pad a variance by some 32 units, but no more members than there are can be unlike the rest.
        unit = np.minimum(np.round(least, 12) / w**3 + sample.unit * uneven * min(panel / 32, 1), sample.unit)
        count = np.where(sample.count > 0, np.maximum(unit, 1e-24) ** -0.5, 0)
        return Means(sample.mean, within + between, unit, count, sample.extremity), between

    def panel_differences(
        self, candidates: Ints, scale: Floats, leader: int, panel: float, shared: float
    ) -> Means:
        """As `CrossSums.differences`. The `shared` part of a candidate's questions shows a given other."""
        each, between = self._read_panel(candidates, panel)
        mean, unit = each.mean * scale, each.unit * scale**2
        within, between = np.sqrt(each.variance - between) * scale, np.sqrt(between) * scale
        variance = within**2 + within[leader] ** 2 + 2 * shared * within * within[leader]
        return Means(
            mean - mean[leader],
            variance + (between + between[leader]) ** 2,
            (unit + unit[leader]) * (1 + shared),
            np.minimum(each.count, each.count[leader]),
        )


class PairedSums:
    """How one candidate's means of two orders err together, through the annotators who count in both."""

    def __init__(self, candidates: int) -> None:
        self._sums = np.zeros((4, candidates))

    def widen(self, candidates: int) -> None:
        self._sums = widened(self._sums, candidates)

    def add(self, first: Cells, second: Cells, sign: int) -> None:
        """Every cell of the `second` is also one of the `first`."""
        keys, wanted = (each.annotator * self._sums.shape[1] + each.candidate for each in (first, second))
        order = np.argsort(keys, kind="stable")
        same = order[np.searchsorted(keys, wanted, sorter=order)]
        w, x, y = first.weight[same] * second.weight, first.value[same], second.value
        for sums, term in zip(self._sums, (w, w * x, w * y, w * x * y), strict=True):
            np.add.at(sums, second.candidate, sign * term)

    def covariance(self, first: WeightedMeans, second: WeightedMeans, candidates: Ints) -> Floats:
        w, wx, wy, wxy = self._sums[:, candidates]
        x, y = first.read(candidates).mean, second.read(candidates).mean
        weights = first.total_weight(candidates) * second.total_weight(candidates)
        return np.asarray((wxy - x * wy - y * wx + x * y * w) / weights)


class CrossSums:
    """How two candidates' means err together, through the annotators who were asked about both."""

    def __init__(self, candidates: int) -> None:
        self._size = candidates
        self._gram = np.zeros((2 * candidates, 2 * candidates))  # of the columns w and w x

    def widen(self, candidates: int) -> None:
        blocks, more = self._gram.reshape(2, self._size, 2, self._size), (0, candidates - self._size)
        self._gram = np.pad(blocks, ((0, 0), more, (0, 0), more)).reshape(2 * candidates, 2 * candidates)
        self._size = candidates

    def add(self, cells: Cells, sign: int) -> None:
        if not len(cells.annotator):
            return
        entries = np.column_stack([cells.weight, cells.weight * cells.value]).ravel()
        columns = np.column_stack([cells.candidate, cells.candidate + self._size]).ravel()
        if len(entries) > _FEW_ENTRIES:
            starts = np.concatenate([[0], np.cumsum(2 * np.bincount(cells.annotator))])
            rows = sparse.csr_array((entries, columns, starts), shape=(len(starts) - 1, 2 * self._size))
            self._gram += sign * (rows.T @ rows).toarray()
        else:  # so few that only their own rows and columns are worth a visit
            met, column = np.unique(columns, return_inverse=True)
            few = np.zeros((cells.annotator[-1] + 1, len(met)))
            few[cells.annotator.repeat(2), column] = entries
            self._gram[np.ix_(met, met)] += sign * (few.T @ few)

    def correlation(self, means: WeightedMeans, candidates: Ints) -> Floats:
        """Of their means' errors, with each variance padded as a standard error's is."""
        each, values = means.read(candidates), candidates + self._size
        mean = np.nan_to_num(each.mean)
        rows = self._gram[values] - mean[:, None] * self._gram[candidates]
        scale = means.total_weight(candidates) * np.sqrt(each.variance + each.unit)
        found = (rows[:, values] - mean * rows[:, candidates]) / np.outer(scale, scale)
        np.fill_diagonal(found, 1)
        return np.asarray(found)

    def differences(self, means: WeightedMeans, candidates: Ints, scale: Floats, leader: int) -> Means:
        """Each candidate's mean times its `scale`, minus the same for `candidates[leader]`."""
        each, first = means.read(candidates), candidates[leader]
        factor = scale / means.total_weight(candidates)
        residual = self._gram[first + self._size] - each.mean[leader] * self._gram[first]
        covariance = (
            (residual[candidates + self._size] - each.mean * residual[candidates]) * factor * factor[leader]
        )
        squares = np.maximum(self._gram[candidates, candidates], np.finfo(float).eps)
        overlap = np.clip(self._gram[first, candidates] / np.sqrt(squares * squares[leader]), 0, 1)
        mean, variance, unit = each.mean * scale, each.variance * scale**2, each.unit * scale**2
        return Means(
            mean - mean[leader],
            np.fmax(variance + variance[leader] - 2 * covariance, 0),
            (unit + unit[leader]) * (1 + overlap),
            np.minimum(each.count, each.count[leader]),
        )
