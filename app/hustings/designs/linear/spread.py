"""The second moment in few dimensions, with the variance observed and not bounded from the design."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hustings.designs.base import MomentTally, Scope
from hustings.designs.linear.checks import AssumptionCheck
from hustings.designs.linear.powers import PowerTally
from hustings.designs.linear.space import Space
from hustings.designs.linear.tally import Units
from hustings.designs.linear.welfare import WelfareTally
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.directions.estimators import Block, KWise
from hustings.stats.directions.forms import Tensors
from hustings.stats.directions.readings import ReadingShape
from hustings.stats.joint import PADDING, Joint
from hustings.stats.tally import Means

MOST_DIMENSIONS = 32
"""The sums grow with the fourth power of the dimension."""

_MOST_WORK = 2e9  # multiplications in one read; past it, the variance is bounded from the design
_FEW_PAIRS = 4  # of answers each. With fewer, a panel's own variance is hardly less than a population's.


class SpreadTally(PowerTally):
    def __init__(self, space: Space, responses: ReadingShape, checks: Sequence[AssumptionCheck]) -> None:
        super().__init__(space, Tensors(space.dimension), KWise(responses, 2), checks)
        self.rows, self.columns = np.triu_indices(space.dimension)
        # By the square of their weight: each annotator's upper triangle of the second moment and their mean
        # reading, and the former times each of the two.
        self.seconds, self.firsts = np.zeros(len(self.rows)), np.zeros(space.dimension)
        self.squares = np.zeros((len(self.rows), len(self.rows)))
        self.crossed = np.zeros((len(self.rows), space.dimension))

    def _add_block(self, block: Block, sign: int) -> None:
        super()._add_block(block, sign)
        k, length, total = len(block.signed), self.estimator.responses.length, block.signed.sum(axis=0)
        products = block.signed.transpose(1, 2, 0) @ (total - block.signed).transpose(1, 0, 2)
        seconds = products[:, self.rows, self.columns] * (length**2 / (k * (k - 1)))
        firsts, squared = total * (length / k), sign * block.weight**2
        self.seconds += squared * seconds.sum(axis=0)
        self.firsts += squared * firsts.sum(axis=0)
        self.squares += squared * (seconds.T @ seconds)
        self.crossed += squared * (seconds.T @ firsts)

    def _observes(self, vectors: Floats, guarantee: Guarantee) -> bool:
        affordable = len(vectors) * self.squares.size <= _MOST_WORK
        if not affordable or guarantee.kind == "worst_case" or self.sample.annotators.sum() <= PADDING:
            return False
        return not guarantee.panel or self.sample.noise_of(self.estimator, panel=True).pieces < _FEW_PAIRS

    def _pairs(self, vectors: Floats) -> Floats:
        """What an upper triangle is multiplied by, to give its value at each vector."""
        return vectors[:, self.rows] * vectors[:, self.columns] * np.where(self.rows == self.columns, 1, 2)

    def _means(self, vectors: Floats) -> Means:
        pairs, mean = self._pairs(vectors), self.estimator.weights @ self._terms(vectors, None)
        squares, noise = np.vecdot(pairs @ self.squares, pairs), self.sample.noise
        most = noise.padding * noise.largest_variance(0, 1)
        return self.sample.means(mean, pairs @ self.seconds, squares, most)

    def _measure(self, units: Units, guarantee: Guarantee) -> Intervals | None:
        if not self._observes(vectors := units.vectors, guarantee):
            return super()._measure(units, guarantee)
        found = self._means(vectors).intervals(replace(guarantee, panel=False).split(len(vectors)))
        estimate = np.vecdot(vectors @ self._denoised(self.estimator), vectors)
        return replace(found, estimate=np.clip(estimate, found.lower, found.upper))

    def joint(self, first: MomentTally, scope: Scope, guarantee: Guarantee) -> Joint | None:
        assert isinstance(first, WelfareTally)
        units, guarantee = Units.of_scope(scope), scope.for_all(guarantee)
        if guarantee.panel or not self._observes(vectors := units.vectors, guarantee):
            return None
        second, (left_out, guarantee) = self._means(vectors), self.sample.most_left_out(guarantee)
        one, pairs = first.means(units), self._pairs(vectors)
        crossed = np.vecdot(pairs @ self.crossed, vectors) - second.mean * (vectors @ self.firsts)
        crossed -= one.mean * (pairs @ self.seconds - second.mean * self.sample.total(2))
        covariance = crossed / (first.sample.weight * self.sample.weight)
        return Joint(one, second, covariance, guarantee.split(len(vectors)), units.lengths, left_out)
