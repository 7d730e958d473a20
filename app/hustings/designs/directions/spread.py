"""The second moment in few dimensions, with the variance observed and not bounded from the design."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hustings.designs.base import MomentTally, Scope
from hustings.designs.directions.checks import Check
from hustings.designs.directions.powers import PowerTally
from hustings.designs.directions.space import Space
from hustings.designs.directions.tally import Sample, units, vectors_of
from hustings.designs.directions.welfare import WelfareTally
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals, radius
from hustings.stats.estimators import Block, KWise
from hustings.stats.forms import Tensors
from hustings.stats.joint import Joint
from hustings.stats.sphere import Responses

MOST_DIMENSIONS = 32
"""The sums grow with the fourth power of the dimension."""

_MOST_WORK = 2e9  # multiplications in one read; past it, the variance is bounded from the design
_PADDING = 32  # annotators' worth of variance that an interval is padded with


class SpreadTally(PowerTally):
    def __init__(self, space: Space, responses: Responses, checks: Sequence[Check]) -> None:
        super().__init__(space, Tensors(space.dimension), KWise(responses, 2), checks)
        self.rows, self.columns = np.triu_indices(space.dimension)
        # Each annotator's upper triangle of the second moment, times itself and times their mean reading.
        self.squares = np.zeros((len(self.rows), len(self.rows)))
        self.crossed = np.zeros((len(self.rows), space.dimension))

    def _add_block(self, block: Block, sign: int) -> None:
        super()._add_block(block, sign)
        k, length, total = len(block.signed), self.estimator.responses.length, block.signed.sum(axis=0)
        products = block.signed.transpose(1, 2, 0) @ (total - block.signed).transpose(1, 0, 2)
        seconds = products[:, self.rows, self.columns] * (length**2 / (k * (k - 1)))
        self.squares += sign * (seconds.T @ seconds)
        self.crossed += seconds.T @ total * (sign * length / k)

    def _observed(
        self, sample: Sample, vectors: Floats, guarantee: Guarantee
    ) -> tuple[Intervals, Floats] | None:
        """Unclipped intervals, and annotators' centred sum of products of their two estimates."""
        count = sample.count
        if (
            guarantee.kind == "worst_case"
            or count <= _PADDING
            or len(vectors) * self.squares.size > _MOST_WORK
        ):
            return None
        mean = self.estimator.weights @ self._terms(sample, vectors, None)
        pairs = vectors[:, self.rows] * vectors[:, self.columns] * np.where(self.rows == self.columns, 1, 2)
        variance = np.maximum(np.vecdot(pairs @ self.squares, pairs) / count - mean**2, 0) / (count - 1)
        crossed = np.vecdot(pairs @ self.crossed, vectors) - mean * (vectors @ self.types)
        noise = sample.noise
        unit, each = noise.largest_variance(0, 1) / count**2, guarantee.split(len(vectors))
        # The share of annotators left out is itself a sample, which adds to the variance.
        room = np.array([[0], [1]]) - mean.clip(0, 1)
        down, up = radius(variance + sample.left_out * room**2 / count, unit, np.asarray(count), each)
        return Intervals(mean, mean - down, mean + up, np.sqrt(variance)), crossed

    def _measure(
        self, sample: Sample, vectors: Floats, numbers: Ints | None, guarantee: Guarantee
    ) -> Intervals | None:
        if (observed := self._observed(sample, vectors, guarantee)) is None:
            return super()._measure(sample, vectors, numbers, guarantee)
        found, estimate = observed[0], np.vecdot(vectors @ self._denoised(self.estimator, sample), vectors)
        return replace(found, estimate=np.clip(estimate, found.lower, found.upper))

    def joint(self, first: MomentTally, scope: Scope, guarantee: Guarantee) -> Joint | None:
        assert isinstance(first, WelfareTally)
        sample, vectors = self.sample, units(vectors_of(scope), scope.reach)
        if (observed := self._observed(sample, vectors, guarantee)) is None:
            return None
        (two, crossed), one = observed, first.normal(first.sample, vectors, guarantee.split(len(vectors)))
        scale = first.annotators * one.standard_error * sample.count * two.standard_error
        correlation = np.clip(crossed / np.maximum(scale, 1e-9), -1, 1)
        # Nothing is known of how the padding of one interval goes with that of the other.
        own = _observed_share(two, sample.count, sample.noise.largest_variance(0, 1))
        other = _observed_share(one, first.annotators, first.sample.noise.most)
        known, unknown = np.sqrt(own * other), np.sqrt((1 - own) * (1 - other))
        extremes = known * correlation - unknown, known * correlation + unknown
        return Joint(
            one.times(scope.reach), two.times(scope.reach**2), extremes, sample.left_out, scope.reach
        )


def _observed_share(found: Intervals, annotators: int, unit: Floats | float) -> Floats:
    """How much of the variance behind an interval was observed, the rest being padding."""
    observed = (annotators * found.standard_error) ** 2
    return np.asarray(observed / (observed + _PADDING * unit))
