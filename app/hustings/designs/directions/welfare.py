"""The first moment: the mean of annotators' mean readings, with their observed covariance."""

from collections.abc import Sequence

import numpy as np

from hustings.designs.base import Json, Scope
from hustings.designs.directions.checks import Check
from hustings.designs.directions.space import Space
from hustings.designs.directions.tally import DirectionsTally, Sample, units, vectors_of
from hustings.stats import spectral
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals, radius
from hustings.stats.estimators import Block, KWise
from hustings.stats.sphere import Responses


class WelfareTally(DirectionsTally):
    def __init__(self, space: Space, responses: Responses, checks: Sequence[Check]) -> None:
        super().__init__(space, KWise(responses, 1), checks, space.dimension)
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

    def _intervals(self, sample: Sample, vectors: Floats, guarantee: Guarantee, ways: float) -> Intervals:
        count = sample.count
        estimate = vectors @ self.total / count
        scatter = np.maximum(np.vecdot(vectors @ self.squares, vectors) - count * estimate**2, 0)
        most = self.estimator.noise(sample.answers, sample.shares).most
        error = np.sqrt(scatter / (count * (count - 1))) if count > 1 else np.full_like(scatter, most**0.5)
        if guarantee.kind == "worst_case":
            reach = np.asarray(
                spectral.error_bound(self.estimator, sample.answers, sample.annotators, guarantee)
            )
        else:
            unit = np.asarray(most / count**2)
            reach = radius(scatter / count**2, unit, np.asarray(count), guarantee.split(ways))
        return Intervals.around(estimate, reach, error)

    def advantage(self, scope: Scope, leader: int, guarantee: Guarantee) -> Floats:
        differences = vectors_of(scope) - vectors_of(scope)[leader]
        lengths, sample = np.linalg.norm(differences, axis=1), self.sample()
        if not sample.count:
            return np.asarray(lengths)
        found = self._intervals(sample, units(differences, lengths), guarantee, (len(lengths) - 1) / 2)
        return np.asarray(np.clip(found.upper, -1, 1) * lengths)

    def details(self, guarantee: Guarantee) -> Json:
        sample = self.sample()
        if not sample.count:
            return {}
        mean = self.total / sample.count
        bound = spectral.error_bound(self.estimator, sample.answers, sample.annotators, guarantee)
        return {"tensor": mean.tolist(), "error_bound": min(bound, 1 + float(np.linalg.norm(mean)))}
