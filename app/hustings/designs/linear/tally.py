"""What the tallies of linear utilities share: reading answers in blocks, and scaling to candidates."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from hustings.designs.base import Design, MomentTally, Scope
from hustings.designs.linear.checks import AssumptionCheck
from hustings.designs.linear.space import Space
from hustings.questions.readings import ReadingKind, Readings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals, most_share
from hustings.stats.directions import spectral
from hustings.stats.directions.estimators import Block, Estimator
from hustings.stats.directions.forms import BLOCK
from hustings.stats.directions.noise import Noise
from hustings.stats.tally import Means

SHOWN_ENTRIES = 1_000_000


class Units(NamedTuple):
    """N vectors, as their directions and their lengths."""

    vectors: Floats  # [N, d] each of length 1, or 0
    lengths: Floats
    reach: Floats  # the largest |utility| that each unit vector can have, which is at most 1
    numbers: Ints | None = None  # in the catalog

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        lengths = np.linalg.norm(vectors, axis=1)
        return cls(vectors / np.where(lengths > 0, lengths, 1)[:, None], lengths, np.ones(len(lengths)))

    @classmethod
    def of_scope(cls, scope: Scope) -> Self:
        units = cls.of(vectors_of(scope))
        reach = np.divide(scope.reach, units.lengths, out=units.reach, where=units.lengths > 0)
        return units._replace(reach=reach, numbers=scope.numbers)


def split_for_nuisance(guarantee: Guarantee) -> tuple[Guarantee, Guarantee]:
    """A tenth of the error rate for a quantity that a bound depends on, and the rest for that bound."""
    return guarantee.split(10), guarantee.split(10 / 9)


def vectors_of(scope: Scope) -> Floats:
    assert scope.vectors is not None
    return scope.vectors


@dataclass(frozen=True)
class Sample:
    """The annotators who gave enough answers for an estimate, grouped by how many and by their weight."""

    answers: Ints
    weights: Floats
    annotators: Ints
    left_out: float  # the weight of those who gave too few
    estimator: Estimator

    def total(self, power: int = 1, answers: int = 0) -> float:
        """The sum over annotators of weight ** `power` / (their number of answers) ** `answers`."""
        return float(self.annotators @ (self.weights**power / self.answers.astype(float) ** answers))

    @cached_property
    def weight(self) -> float:
        return self.total()

    @cached_property
    def count(self) -> float:
        """A cautious effective sample size, which holds even if the heaviest annotators are the noisiest."""
        return self.weight / self.weights.max() if len(self.weights) else 0

    @property
    def shares(self) -> Floats:
        return self.annotators * self.weights / self.weight

    @cached_property
    def noise(self) -> Noise:
        return self.estimator.noise(self.answers, self.shares)

    def noise_of(self, estimator: Estimator, panel: bool = False) -> Noise:
        is_usual = estimator is self.estimator and not panel
        return self.noise if is_usual else estimator.noise(self.answers, self.shares, panel)

    def means(self, mean: Floats, crossed: Floats, squares: Floats, most: Floats | float) -> Means:
        """From the sums of the estimates and of their squares, each times the square of its weight.

        `most` is the largest variance of one estimate.
        """
        weight, effective = self.weight, self.weight**2 / self.total(2)
        variance = np.maximum(squares - 2 * mean * crossed + mean**2 * self.total(2), 0) / weight**2
        return Means(mean, variance, np.asarray(most * self.total(3) / weight**3), np.asarray(effective))

    def most_left_out(self, guarantee: Guarantee) -> tuple[float, Guarantee]:
        """A bound on the population's share of those left out, and the guarantee that remains."""
        if guarantee.panel or not self.left_out:
            return self.left_out and self.left_out / (self.left_out + self.weight), guarantee
        (side, rest), heaviest = split_for_nuisance(guarantee), self.weights.max(initial=1)
        return most_share(self.left_out / heaviest, (self.left_out + self.weight) / heaviest, side), rest

    def error_bound(self, estimator: Estimator, guarantee: Guarantee) -> float:
        counts = self.annotators * self.weights / self.weights.max()
        return spectral.error_bound(estimator, self.answers, counts, guarantee)


class LinearTally(MomentTally):
    def __init__(
        self, space: Space, estimator: Estimator, checks: Sequence[AssumptionCheck], width: int
    ) -> None:
        """`width` is how many numbers the work takes for each answer."""
        self.space, self.estimator, self.checks = space, estimator, checks
        self.width = max(width, space.width, space.dimension)
        self.lengths = Counter[tuple[int, float]]()  # annotators by their number of answers and their weight
        self.lowest = -(estimator.order % 2)

    def _add(self, readings: Readings, design: Design, sign: int) -> None:
        for block, rows in _blocks(self.space, readings.of(ReadingKind.DIRECTION), self.width):
            self.add_block(block, sign)
            for check in self.checks:
                check.add(block, rows, sign)

    def add_block(self, block: Block, sign: int) -> None:
        k, annotators, _ = block.signs.shape
        self.lengths[k, block.weight] += sign * annotators
        vars(self).pop("sample", None)
        if k >= self.estimator.size:
            self._add_block(block, sign)

    @abstractmethod
    def _add_block(self, block: Block, sign: int) -> None: ...

    @cached_property
    def sample(self) -> Sample:
        groups = sorted((*kind, count) for kind, count in self.lengths.items() if count)
        answers, weights, annotators = np.array(groups, float).reshape(-1, 3).T
        enough = answers >= self.estimator.size
        return Sample(
            answers[enough].astype(np.int64),
            weights[enough],
            annotators[enough].astype(np.int64),
            float(annotators @ (weights * ~enough)),
            self.estimator,
        )

    def moment(self, scope: Scope, guarantee: Guarantee) -> Intervals:
        units = Units.of_scope(scope)
        return self.at_units(units, scope.for_all(guarantee)).times(units.lengths**self.estimator.order)

    def at_units(self, units: Units, guarantee: Guarantee) -> Intervals:
        """The moment at the unit vectors."""
        left_out, guarantee = self.sample.most_left_out(guarantee)
        found = self._measure(units, guarantee) if self.sample.count and len(units.vectors) else None
        most = units.reach**self.estimator.order
        if found is None:
            unknown = np.full(len(most), np.nan)
            return Intervals.around(unknown, unknown, unknown).within(self.lowest * most, most)
        return found.leaving_out(left_out, self.lowest * most, most).within(self.lowest * most, most)

    @abstractmethod
    def _measure(self, units: Units, guarantee: Guarantee) -> Intervals | None:
        """The moment of the sample, which is not empty. None if nothing can be said yet."""

    def findings(self) -> list[str]:
        return [finding for check in self.checks for finding in check.findings()]

    def refuted(self) -> bool:
        return bool(self.findings())

    def warnings(self) -> list[str]:
        size, left_out = (
            self.estimator.size,
            self.sample.left_out / (self.sample.left_out + self.sample.weight or 1),
        )
        short = (
            f"{left_out:.0%} of annotators have given fewer than the {size} answers that it takes to "
            "tell how people differ. That estimate leaves them out, and the bounds allow for any view of "
            "theirs."
        )
        return self.findings() + ([short] if left_out >= 0.05 else [])


def _blocks(space: Space, answers: Readings, width: int) -> Iterator[tuple[Block, Floats]]:
    """The annotators in small blocks with equal weights and numbers of answers, each with its stored rows."""
    if not len(answers):
        return
    edges = np.flatnonzero(np.diff(answers.number, prepend=-1, append=-1))
    step = max(BLOCK // width, 256)
    cuts = np.unique(np.searchsorted(edges, np.append(np.arange(0, len(answers), step), len(answers))))
    for first, last in pairwise(cuts):
        start, stop = edges[first], edges[last]
        rows, signs = space.rows(answers, start, stop), answers.outcome[start:stop]
        strong = answers.rows["strong"][start:stop].astype(np.float64)
        starts, lengths = edges[first:last] - start, np.diff(edges[first : last + 1])
        weights = answers.annotator_weights[first:last]
        for k, weight in sorted(set(zip(lengths.tolist(), weights.tolist(), strict=True))):
            places = np.arange(k)[:, None] + starts[(lengths == k) & (weights == weight)]
            chosen = rows.take(places, axis=0)
            directions = space.directions(chosen)
            yield Block(directions, signs[places, None], strong[places, None], weight), chosen
