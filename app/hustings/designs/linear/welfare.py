"""The first moment: the mean of annotators' mean readings, with their observed covariance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hustings.designs.base import Scope
from hustings.designs.linear.checks import AssumptionCheck
from hustings.designs.linear.space import Space
from hustings.designs.linear.tally import LinearTally, Units, vectors_of
from hustings.questions.base import Json
from hustings.stats import small_teams
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.directions.estimators import Block, KWise
from hustings.stats.directions.readings import ReadingShape
from hustings.stats.tally import Means

_BETTING_SHARE = 0.25  # of the error rate
_MANY_ANSWERS = 20  # with fewer, betting is never the narrower bound


class WelfareTally(LinearTally):
    def __init__(
        self, space: Space, responses: ReadingShape, checks: Sequence[AssumptionCheck], answers: float
    ) -> None:
        """`answers` is the most that the study asks of an annotator."""
        super().__init__(space, KWise(responses, 1), checks, space.dimension)
        self.betting = _BETTING_SHARE if answers >= _MANY_ANSWERS else 0
        self.total = np.zeros(space.dimension)
        # By the squares of the weights: annotators' mean readings, their products, and their own covariances.
        self.crossed = np.zeros(space.dimension)
        self.squares, self.within = np.zeros((2, space.dimension, space.dimension))

    def _add_block(self, block: Block, sign: int) -> None:
        k, length, squared = len(block.signed), self.estimator.responses.length, sign * block.weight**2
        types, signed = block.signed.mean(axis=0) * length, block.signed.reshape(-1, self.space.dimension)
        total, squares = types.sum(axis=0), types.T @ types
        self.total += sign * block.weight * total
        self.crossed += squared * total
        self.squares += squared * squares
        # A single answer shows no variance, so its square stands in.
        within = (signed.T @ signed * (length**2 / k) - squares) / (k - 1) if k > 1 else squares
        self.within += squared * within

    def mean_type(self) -> Floats:
        """[d] as estimated, or zeros without answers."""
        return self.total / self.sample.weight if self.sample.count else np.zeros_like(self.total)

    def _measure(self, units: Units, guarantee: Guarantee) -> Intervals:
        return self._intervals(units, guarantee, len(units.vectors))

    def means(self, units: Units, panel: bool = False) -> Means:
        sample, vectors, responses = self.sample, units.vectors, self.estimator.responses
        mean = vectors @ self.total / sample.weight
        # Where few questions say anything about a vector, one that does counts for more than most.
        rare = responses.square * max(responses.kurtosis - 3, 0)
        if not panel:
            squares = np.vecdot(vectors @ self.squares, vectors)
            most = sample.noise.square(units.reach**2) + rare * sample.total(answers=2) / sample.weight
            return sample.means(mean, vectors @ self.crossed, squares, most)
        variance = np.maximum(np.vecdot(vectors @ self.within, vectors), 0) / sample.weight**2
        unit = (responses.square + rare) * sample.total(3, answers=2) / sample.weight**3
        return Means(
            mean, variance, np.asarray(unit), np.asarray(sample.weight**2 / sample.total(2, answers=1))
        )

    def _intervals(self, units: Units, guarantee: Guarantee, ways: float) -> Intervals:
        means, each = self.means(units, guarantee.panel), guarantee.split(ways)
        betting = 0 if guarantee.panel or np.ptp(self.sample.weights) else self.betting
        found = means.intervals(each.split(1 / (1 - betting)))
        if guarantee.kind == "worst_case":
            bound = self.sample.error_bound(self.estimator, guarantee)
            return Intervals.around(found.estimate, np.asarray(bound), found.standard_error)
        if not (betting and guarantee.may_bet):
            return found
        noise = float(self.sample.shares @ np.sqrt(self.estimator.responses.square / self.sample.answers))
        variance, error = means.variance * self.sample.count, each.error * betting / 2
        lower, mirrored = (
            small_teams.lower_bound(side * found.estimate, variance, self.sample.count, noise, error)
            for side in (1, -1)
        )
        return replace(found, lower=np.maximum(found.lower, lower), upper=np.minimum(found.upper, -mirrored))

    def advantage(self, scope: Scope, leader: int, guarantee: Guarantee) -> Floats:
        differences = Units.of(vectors_of(scope) - vectors_of(scope)[leader])
        most = np.minimum(differences.lengths, scope.reach + scope.reach[leader])
        if not self.sample.count:
            return np.asarray(most)
        reach = np.divide(most, differences.lengths, out=differences.reach, where=most > 0)
        ways = ((scope.picked_from or len(most)) - 1) / 2
        found = self._intervals(differences._replace(reach=reach), guarantee, ways)
        return np.asarray(np.clip(found.upper * differences.lengths, -most, most))

    def correlation(self, scope: Scope, places: Ints) -> Floats:
        sample, vectors = self.sample, Units.of(vectors_of(scope)[places]).vectors
        mean, padding = self.mean_type(), sample.noise.most * np.eye(len(self.total))
        crossed = np.outer(mean, self.crossed - mean * sample.total(2) / 2)
        covariance = vectors @ (self.squares - crossed - crossed.T + padding) @ vectors.T
        errors = np.sqrt(np.maximum(covariance.diagonal(), np.finfo(float).tiny))
        return np.asarray(covariance / errors / errors[:, None])

    def details(self, guarantee: Guarantee) -> Json:
        if not self.sample.count:
            return {}
        mean = self.mean_type()
        bound = self.sample.error_bound(self.estimator, guarantee)
        return {"tensor": mean, "error_bound": min(bound, 1 + float(np.linalg.norm(mean)))}
