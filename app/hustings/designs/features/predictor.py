"""A moment predicted from the features, with an honest account of how far that may be from the truth."""

import numpy as np

from hustings.designs.features.space import Points, Space
from hustings.stats.arrays import Floats
from hustings.stats.blend import Curve, DirectMeans, Prediction, misfit
from hustings.stats.scores import Scorer

_MOST_FITTED = 20_000  # candidates, so that a read costs no more in a larger study


class Predictor:
    """Fitted to the readings of the candidates that have some."""

    def __init__(self, space: Space, means: DirectMeans, scorer: Scorer, even: bool, annotators: int) -> None:
        self._scorer, self._even, self._annotators = scorer, even, annotators
        # Only candidates that two annotators met can show a misfit, so they go first.
        counts = means.annotators()[space.order]
        asked = np.r_[space.order[counts > 1], space.order[counts == 1]][:_MOST_FITTED]
        points, direct = space.points.take(asked), means.direct(asked)
        covariates = self._covariates(points)
        self._curve = Curve.fit(*covariates, direct)
        predictions = self._curve(*covariates)
        self._misfit = misfit(direct, predictions, space.cluster[asked])
        self._total = misfit(direct, np.zeros(len(asked)), space.cluster[asked])

        self._signal = float(np.var(predictions))
        self._smallness = float(np.mean(1 / points.opponents))
        self._extents = np.quantile(points.extent, [0.02, 0.98])
        self._farthest = float(np.quantile(np.linalg.norm(points.offsets, axis=1), 0.999))

    def _covariates(self, points: Points) -> tuple[Floats, Floats]:
        scores = np.empty(len(points.fold))
        for fold in np.unique(points.fold).tolist():
            rows = points.fold == fold
            scores[rows] = self._scorer(points.offsets[rows], None if fold < 0 else fold)
        if not self._even:
            return scores, np.empty((len(scores), 0))
        # Feelings are stronger about a candidate that stands apart, and about one with few opponents.
        apart = np.tanh(np.mean(points.offsets**2, axis=1) / 2)
        return scores, np.column_stack([np.ones_like(scores), apart, 1 / np.maximum(points.opponents, 1)])

    def explained(self) -> float | None:
        """The share of welfare's variance that is predicted, or None until welfare is seen to vary."""
        if self._total.estimate <= 2 * self._total.error:
            return None
        return float(np.clip(1 - self._misfit.estimate / self._total.estimate, 0, 1))

    def predict(self, points: Points) -> Prediction:
        """The measured misfit holds for candidates like those asked about. Others get a larger one."""
        # Fewer opponents average less of the misses away.
        smaller = np.maximum(1 / np.maximum(points.opponents, 1) - self._smallness, 0)
        # Nothing says how people judge differences that are much finer or coarser than any they were shown.
        likeness = np.min(
            [
                _share(points.extent, self._extents[0]),
                _share(self._extents[1], points.extent),
                _share(self._farthest, np.linalg.norm(points.offsets, axis=1)),
            ],
            axis=0,
        )
        further = self._signal * smaller / 2 + (1 - likeness) ** 2 / 3
        likely, upper = (self._misfit.plus(errors) * (1 + smaller) + further for errors in (0, 2))
        mean = self._curve(*self._covariates(points))
        return Prediction(mean, likely, upper, self._misfit.freedom, 1 / self._annotators)


def _share(part: Floats | float, whole: Floats | float) -> Floats:
    return np.asarray(np.minimum((part + 1e-9) / (whole + 1e-9), 1))
