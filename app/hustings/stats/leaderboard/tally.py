"""What a leaderboard remembers of the answers: three sums for each pair and annotator."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.runs import Runs, places_of_each

if TYPE_CHECKING:  # it loads SciPy, which reading a file need not wait for
    from hustings.stats.leaderboard.models import Model

_CANDIDATE_BITS, _ANNOTATOR_BITS = (
    18,
    26,
)  # two candidates and an annotator make a key, and leave room for a choice
_ANNOTATOR_MASK = 2**_ANNOTATOR_BITS - 1

ANONYMOUS = -1
"""The annotator of an answer that names none. Each such answer counts as a person of its own."""

ZERO = 2**_CANDIDATE_BITS - 1
"""A rating is a difference from this stand-in, which is numbered after every candidate."""


@dataclass(frozen=True)
class Pairs:
    """Sums over all annotators for each of P pairs, with `first` < `second`. Every field is [P]."""

    first: Ints
    second: Ints
    count: Floats
    total: Floats
    squares: Floats

    @property
    def wins(self) -> Floats:
        """How often `first` won, when the values are choices."""
        return (self.squares + self.total) / 2

    @property
    def losses(self) -> Floats:
        return (self.squares - self.total) / 2

    def per_candidate(self, as_first: Floats, as_second: Floats, size: int) -> Floats:
        """Each candidate's sum over its pairs, [size]."""
        sums = np.zeros(size)
        for side, values in ((self.first, as_first), (self.second, as_second)):
            sums += np.bincount(np.minimum(side, size), values, size + 1)[:size]
        return sums


@dataclass(frozen=True)
class PairTally:
    """The count, total and sum of squares of the values in each cell, which is one pair and one annotator.

    A value is positive when it favours the pair's first candidate; a choice is 1, -1, or 0 for a tie.
    Scores need only the sums per pair. Annotators are kept apart because their errors are clustered.
    `keys` [C] is sorted, so a pair's cells lie together, and `sums` is [3, C].

    Weights are given last, when nothing more is to be added. The sums then include them.

    With `covariates`, no two answers are alike. Each is then a cell and a pair of its own, and keys repeat.
    """

    keys: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    sums: Floats = field(default_factory=lambda: np.zeros((3, 0)))
    weights: Floats | None = None  # [C] of each answer in the cell
    dependence: Floats | None = None  # [C] in a panel: an answer's variance beside an independent one's
    covariates: Floats | None = None  # [C, K] in favour of the first candidate

    @classmethod
    def of(
        cls, annotator: Ints, left: Ints, right: Ints, value: Floats, covariates: Floats | None = None
    ) -> Self:
        """The tally of some answers, whose values and covariates favour `left` when positive."""
        keys = _keys(np.minimum(left, right), np.maximum(left, right), annotator)
        side = np.where(left < right, np.int8(1), np.int8(-1))
        if (
            covariates is None and value.dtype == np.int8
        ):  # choices ride in the keys, which sort far quicker alone
            packed = keys.view(np.uint64)
            packed <<= 2
            packed |= (value * side + 1).view(np.uint8)
            packed.sort()
            value = np.asarray((packed.astype(np.uint8) & 3).view(np.int8) - 1)
            packed >>= 2
        else:
            order = np.argsort(keys)
            keys, value = keys[order], (value * side)[order]
        if covariates is not None:
            sums = np.stack([np.ones(len(keys)), value, value**2])
            return cls(keys, sums, covariates=(covariates * side[:, None])[order])
        return cls._merged(keys, [np.ones_like(value), value, value**2])

    @classmethod
    def of_records(cls, records: "Records", value: str, covariates: Floats | None = None) -> Self:
        """`value` is the field to tally."""
        annotator, left, right, values = (
            records[name].copy() for name in ("annotator", "left", "right", value)
        )
        return cls.of(annotator, left, right, values, covariates)

    @classmethod
    def _merged(cls, keys: Ints, rows: Iterable[Floats]) -> Self:
        """With the three `rows` of numbers added up over equal keys, which are sorted."""
        is_first = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
        again = np.flatnonzero(~is_first)  # usually few, since people are seldom asked one pair twice
        cells, sums = again - np.arange(1, len(again) + 1), np.empty((3, len(keys) - len(again)))
        for total, row in zip(sums, rows, strict=True):
            total[:] = row[is_first]
            np.add.at(total, cells, row[again].astype(float))
        return cls(keys[is_first], sums)

    def __add__(self, other: Self) -> Self:
        if not len(other.keys):
            return self
        keys = np.concatenate([self.keys, other.keys])
        order = np.argsort(keys, kind="stable")  # two sorted runs merge in linear time
        merged = self._merged(keys[order], np.hstack([self.sums, other.sums]).take(order, axis=1))
        return merged.select(merged.sums[0] != 0)

    def __sub__(self, other: Self) -> Self:
        return self + type(self)(other.keys, -other.sums)

    def among(self, candidates: Ints) -> Self:
        """The cells between these candidates, sorted, which are numbered anew by their places."""
        place = np.full(ZERO + 1, -1)
        place[candidates], place[ZERO] = np.arange(len(candidates)), ZERO
        first, second = (place[side] for side in np.divmod(self.keys >> _ANNOTATOR_BITS, ZERO + 1))
        keys = _keys(first, second, (self.keys & _ANNOTATOR_MASK) + ANONYMOUS)
        return type(self)(keys, self.sums).select((first >= 0) & (second >= 0))

    def select(self, cells: Bools | Ints) -> Self:
        if cells.dtype == bool and cells.all():
            return self
        rest = (
            None if each is None else each[cells] for each in (self.weights, self.dependence, self.covariates)
        )
        return type(self)(self.keys[cells], np.stack([each[cells] for each in self.sums]), *rest)

    def split(self, labels: Ints) -> list[Self]:
        """The pairs with each of their `labels` [P], from the least on. Negative ones are left out."""
        if len(labels) and labels.min() == labels.max() >= 0:
            return [self]
        return [self.select(cells) for cells in places_of_each(self.per_cell(labels))]

    def weighted(self, factors: Floats) -> Self:
        """With each cell's weight multiplied, and the mean weight of an answer 1. Those of 0 are left out."""
        kept, factors = self.select(factors > 0), factors[factors > 0]
        factors = factors * (kept.answers / (factors @ kept.sums[0] or 1))
        weights = factors if kept.weights is None else factors * kept.weights
        return replace(kept, sums=kept.sums * factors, weights=weights)

    def as_panel(self, dependence: Floats | float = 1) -> Self:
        """Each annotator counts once, and errs only in which questions they were asked.

        The named ones share the weight of their answers equally. Anonymous answers keep theirs.
        """
        is_named, answers = self.annotator != ANONYMOUS, self.per_annotator(self.counts)
        mean = (self.answers - self.anonymous_answers) / max(self.annotators - self.anonymous_answers, 1)
        panel = replace(self, dependence=np.zeros(len(self.keys)) + dependence)
        return panel.weighted(np.where(is_named, mean / answers, 1))

    def per_annotator(self, values: Floats) -> Floats:
        """For each cell, the sum of one value per cell over its annotator, [C]."""
        return np.asarray(np.bincount(self.annotator - ANONYMOUS, values)[self.annotator - ANONYMOUS], float)

    @cached_property
    def counts(self) -> Floats:
        """Each cell's number of answers, [C]."""
        return np.asarray(self.sums[0] if self.weights is None else np.rint(self.sums[0] / self.weights))

    @cached_property
    def repeats(self) -> Floats:
        """How many answers each cell's annotator gave about its two candidates, [C]."""
        if self.covariates is None:
            return self.counts
        alike = Runs(self.keys)
        return alike.sum(self.counts)[alike.number]

    @cached_property
    def annotator(self) -> Ints:
        """Each cell's annotator, [C]."""
        return np.asarray((self.keys.astype(np.int32) & _ANNOTATOR_MASK) + ANONYMOUS)

    @cached_property
    def _by_pair(self) -> Runs:
        return Runs(self.keys >> _ANNOTATOR_BITS if self.covariates is None else np.arange(len(self.keys)))

    @cached_property
    def pairs(self) -> Pairs:
        pair = self.keys[self._by_pair.starts] >> _ANNOTATOR_BITS
        return Pairs(pair >> _CANDIDATE_BITS, pair & ZERO, *map(self.per_pair, self.sums))

    def per_cell(self, values: NDArray[Any]) -> NDArray[Any]:
        """One value per pair, repeated for each of its cells, [C]."""
        return np.repeat(values, np.diff(self._by_pair.starts, append=len(self.keys)))

    def per_pair(self, values: Floats | Bools) -> Floats:
        """Sum one value per cell over each pair, [P]."""
        return self._by_pair.sum(values)

    @cached_property
    def people(self) -> Floats:
        """How many people each cell stands for, [C]."""
        return np.where(self.annotator == ANONYMOUS, self.counts, self.counts / self.repeats)

    @property
    def answers(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def anonymous_answers(self) -> int:
        return int(self.counts[self.annotator == ANONYMOUS].sum())

    @cached_property
    def annotators(self) -> int:
        named = np.count_nonzero(np.bincount(self.annotator - ANONYMOUS)[1:])
        return int(named) + self.anonymous_answers


def _keys(first: Ints, second: Ints, annotator: Ints) -> Ints:
    if annotator.max(initial=0) - ANONYMOUS > _ANNOTATOR_MASK:
        raise OverflowError(f"A leaderboard tells at most {_ANNOTATOR_MASK:,} annotators apart.")
    keys = first.astype(np.int64)
    keys <<= _CANDIDATE_BITS
    keys |= second
    keys <<= _ANNOTATOR_BITS
    keys |= annotator - ANONYMOUS
    return keys


RECORD = np.dtype(
    [("annotator", "<i4"), ("left", "<i4"), ("right", "<i4"), ("choice", "i1"), ("value", "<f8")]
)
"""One answer. `choice` is 1 for left, -1 for right and 0 for a tie; `value` is NaN unless it gave a number.

A rating has its candidate in `left` and `ZERO` in `right`.
"""
Records = NDArray[np.void]


@dataclass(frozen=True)
class Tallies:
    """A tally for each kind of answer. A difference also counts as a choice."""

    choices: PairTally = field(default_factory=PairTally)
    differences: PairTally = field(default_factory=PairTally)
    ratings: PairTally = field(default_factory=PairTally)

    @classmethod
    def of(cls, records: Records) -> Self:
        def tally(rows: Bools, value: str) -> PairTally:
            return PairTally.of_records(records if rows.all() else records[rows], value)

        choices, differences, ratings = kinds_of_answer(records)
        return cls(tally(choices, "choice"), tally(differences, "value"), tally(ratings, "value"))

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(operator.add, vars(self).values(), vars(other).values()))

    def __sub__(self, other: Self) -> Self:
        return type(self)(*map(operator.sub, vars(self).values(), vars(other).values()))

    def among(self, candidates: Ints) -> Self:
        return type(self)(*(tally.among(candidates) for tally in vars(self).values()))

    def read_by(self, model: "Model") -> PairTally:
        return {"paired_linear": self.differences, "cardinal": self.ratings}.get(model, self.choices)


def kinds_of_answer(records: Records) -> tuple[Bools, Bools, Bools]:
    """Which of the records are choices, differences and ratings."""
    rated, measured = records["right"] == ZERO, ~np.isnan(records["value"])
    return ~rated, measured & ~rated, rated
