"""The first moment: the mean of annotators' mean readings, with their observed covariance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hustings.designs.base import Json, Scope
from hustings.designs.directions.checks import Check
from hustings.designs.directions.space import Space
from hustings.designs.directions.tally import DirectionsTally, Sample, units, vectors_of
from hustings.stats import small_teams
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals, radius
from hustings.stats.estimators import Block, KWise
from hustings.stats.sphere import Responses

_BETTING_SHARE = 0.25  # of the error rate
_MANY_ANSWERS = 20  # with fewer, betting is never the narrower bound


class WelfareTally(DirectionsTally):
    def __init__(self, space: Space, responses: Responses, checks: Sequence[Check], answers: float) -> None:
        """`answers` is the most that the study asks of an annotator."""
        super().__init__(space, KWise(responses, 1), checks, space.dimension)
        self.betting = _BETTING_SHARE if answers >= _MANY_ANSWERS else 0
        self.total = np.zeros(space.dimension)
        self.squares = np.zeros((space.dimension, space.dimension))

    def _add_block(self, block: Block, sign: int) -> None:
        types = block.signed.mean(axis=0) * self.estimator.responses.length
        self.total += sign * types.sum(axis=0)
        self.squares += sign * (types.T @ types)

    def _measure(
        self, sample: Sample, vectors: Floats, numbers: Ints | None, guarantee: Guarantee
    ) -> Intervals:
        return self._intervals(sample, vectors, guarantee, len(vectors))

    def normal(self, sample: Sample, vectors: Floats, each: Guarantee) -> Intervals:
        """At unit vectors, by the normal approximation alone and not clipped."""
        count, most = sample.count, sample.noise.most
        estimate = vectors @ self.total / count
        scatter = np.maximum(np.vecdot(vectors @ self.squares, vectors) - count * estimate**2, 0)
        error = np.sqrt(scatter / (count * (count - 1))) if count > 1 else np.full_like(scatter, most**0.5)
        width = radius(scatter / count**2, np.asarray(most / count**2), np.asarray(count), each)
        return Intervals.around(estimate, width, error)

    def _intervals(self, sample: Sample, vectors: Floats, guarantee: Guarantee, ways: float) -> Intervals:
        each = guarantee.split(ways)
        found = self.normal(sample, vectors, each.split(1 / (1 - self.betting)))
        if guarantee.kind == "worst_case":
            bound = sample.error_bound(self.estimator, guarantee)
            return Intervals.around(found.estimate, np.asarray(bound), found.standard_error)
        if not self.betting:
            return found
        noise = float(sample.shares @ np.sqrt(self.estimator.responses.square / sample.answers))
        variance, error = found.standard_error**2 * (sample.count - 1), each.error * self.betting / 2
        lower, mirrored = (
            small_teams.lower_bound(side * found.estimate, variance, sample.count, noise, error)
            for side in (1, -1)
        )
        return replace(found, lower=np.maximum(found.lower, lower), upper=np.minimum(found.upper, -mirrored))

    def advantage(self, scope: Scope, leader: int, guarantee: Guarantee) -> Floats:
        differences = vectors_of(scope) - vectors_of(scope)[leader]
        lengths, sample = np.linalg.norm(differences, axis=1), self.sample
        if not sample.count:
            return np.asarray(lengths)
        found = self._intervals(sample, units(differences, lengths), guarantee, (len(lengths) - 1) / 2)
        return np.asarray(np.clip(found.upper, -1, 1) * lengths)

    def details(self, guarantee: Guarantee) -> Json:
        sample = self.sample
        if not sample.count:
            return {}
        mean = self.total / sample.count
        bound = sample.error_bound(self.estimator, guarantee)
        return {"tensor": mean, "error_bound": min(bound, 1 + float(np.linalg.norm(mean)))}
