"""A moment predicted from the features, and how far that may be from the truth."""

import numpy as np

from hustings.designs.features.space import FeatureSpace, Points
from hustings.stats.arrays import Floats
from hustings.stats.prediction.blend import (
    UNKNOWN,
    Covariates,
    Curve,
    DirectMeans,
    Prediction,
    best_score,
    misfit,
    proven_misses,
)
from hustings.stats.prediction.scores import Scorer

_MOST_FITTED = 20_000  # candidates, so that a read costs no more in a larger study
_DAMPING = np.array([0, 0.3, 1, 4])  # the strengths tried, by which distance from opponents shrinks a score


class Predictor:
    """Fitted to the readings of the candidates that have some."""

    def __init__(
        self, space: FeatureSpace, means: DirectMeans, scorer: Scorer, even: bool, annotators: float
    ) -> None:
        self._scorer, self._even, self._annotators = scorer, even, annotators
        self._has_level = space.centre is not None  # utilities need not average 0 over the candidates
        # Only candidates that two annotators met can show a misfit, so they go first.
        counts = means.annotators()[space.order]
        asked = np.r_[space.order[counts > 1], space.order[counts == 1]][:_MOST_FITTED]
        points, direct = space.points.take(asked), means.direct(asked)

        scores = self._scores(points)
        level = np.average(direct.means.mean, weights=direct.precision) if self._has_level else 0.0
        self._best_score = best_score(scores, direct, level)
        covariates = self._covariates(points, scores)
        self._curve = Curve.fit(covariates, direct)
        predictions = self._mean(covariates)
        self._misfit = misfit(
            direct, predictions, space.cluster[asked], fitted=len(self._curve.coefficients) + 2
        )
        self._total = misfit(direct, np.full(len(asked), level), space.cluster[asked], fitted=self._has_level)
        self._proven = proven_misses(direct, predictions)

        self._signal = float(np.var(predictions))
        self._smallness = float(np.mean(points.smallness))
        self._smallnesses, self._extents = np.quantile(
            [points.smallness, points.extent], [0.02, 0.98], axis=1
        ).T
        self._farthest = float(np.quantile(points.distance, 0.999))

    def _scores(self, points: Points) -> Floats:
        scores = np.empty((len(points.fold), self._scorer(points.offsets[:0], None).shape[1]))
        for fold in np.unique(points.fold).tolist():
            rows = points.fold == fold
            scores[rows] = self._scorer(points.offsets[rows], None if fold < 0 else fold)
        return scores

    def _covariates(self, points: Points, all_scores: Floats) -> Covariates:
        scores = all_scores[:, self._best_score]
        # Where tastes differ, a candidate far from its opponents divides people, which damps its score.
        apart = points.distance**2 / points.offsets.shape[1]
        damping = 1 + _DAMPING[:, None] * apart
        if not self._even:
            # Around a level that is not 0, the nearer end of the scale bends the curve sooner than the other.
            terms = np.vander(scores, 3 if self._has_level else 0)
            return Covariates(scores / np.sqrt(damping), terms)
        # Feelings are stronger about such a candidate, and about one with few opponents.
        terms = np.column_stack([np.ones_like(scores), np.tanh(apart / 2), points.smallness])
        return Covariates(scores / damping, terms)

    def _mean(self, covariates: Covariates) -> Floats:
        return self._curve(covariates).clip(0 if self._even else -1, 1)

    def explained(self) -> float | None:
        """The share of welfare's variance that is predicted, or None until welfare is seen to vary."""
        if self._misfit is UNKNOWN or self._total.estimate <= 2 * self._total.error:
            return None
        return float(np.clip(1 - self._misfit.estimate / self._total.estimate, 0, 1))

    def predict(self, points: Points) -> Prediction:
        """The measured misfit holds for candidates like those asked about. Others get a larger one."""
        # Fewer opponents average less of the misses away, and another number of them bends the curve.
        smaller = np.maximum(points.smallness - self._smallness, 0)
        resized = points.smallness - np.clip(points.smallness, *self._smallnesses)
        # Nothing says how people judge differences that are much finer or coarser than any they were shown.
        finer, coarser = (
            _relative_shortfall(points.extent, self._extents[0]),
            _relative_shortfall(self._extents[1], points.extent),
        )
        novelty = np.max([finer, coarser, _relative_shortfall(self._farthest, points.distance)], axis=0)

        extra_variance = (
            self._signal * smaller / 2 + resized**2 * (1 if self._even else self._signal) / 2 + novelty**2 / 3
        )
        likely, upper = (self._misfit.plus(errors) * (1 + smaller) + extra_variance for errors in (0, 2))
        mean = self._mean(self._covariates(points, self._scores(points)))
        return Prediction(mean, likely, upper, self._misfit.freedom, self._proven, 1 / self._annotators)


def _relative_shortfall(value: Floats | float, mark: Floats | float) -> Floats:
    """The share of `mark` by which `value` falls short of it."""
    return np.asarray(np.maximum(mark - value, 0) / np.maximum(mark, 1e-9))
