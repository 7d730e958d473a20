"""How well a directions study would measure its candidates."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from hustings.designs.directions.spread import MOST_DIMENSIONS
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import Problem, invalid
from hustings.stats.bounds import Guarantee
from hustings.stats.directions import spectral, sphere
from hustings.stats.directions.estimators import Estimator, KWise
from hustings.stats.plan import FOLLOWED, Moment, Outlook, Reading

if TYPE_CHECKING:
    from hustings.designs.directions.design import DirectionsDesign


def outlook(
    design: "DirectionsDesign",
    candidates: int | Sequence[Candidate],
    answers: int,
    orders: int,
    rng: np.random.Generator,
) -> Outlook:
    """`design` has the settings, and no candidates."""
    if isinstance(candidates, int):
        count, vectors = candidates, rng.standard_normal((min(candidates, FOLLOWED), design.space.dimension))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    else:
        scope = design.unseen(candidates)
        assert scope.vectors is not None
        if np.ptp(scope.vectors, axis=0).max() < 1e-30:
            raise invalid("The candidates all have the same features, so there is nothing to decide.")
        # The longest vectors are measured least well.
        count, vectors = len(candidates), scope.vectors[np.argsort(-scope.reach)[:FOLLOWED]]
    reach = np.linalg.norm(vectors, axis=1)
    reach = np.maximum(reach, 1e-9 * reach.max())
    moments = []
    for order in range(1, orders + 1):
        try:
            moments.append(_direction_moment(design.statistic(order, design.estimator(order)), answers))
        except Problem:
            break
    correlation = vectors @ vectors.T / np.outer(reach, reach)
    assumes = "Annotators' tastes point in all directions alike, and nobody ties."
    between = 1 / design.space.dimension
    reading = Reading(answers, between, max(moments[0].variance - between, 0) * answers)
    return Outlook(count, reach, correlation, True, True, moments, reading, answers, assumes)


def _direction_moment(estimator: Estimator, answers: int) -> Moment:
    dimension, order, lengths = estimator.responses.dimension, estimator.order, np.array([answers])
    noise, mean = estimator.noise(lengths, np.ones(1)), float(sphere.expansions(dimension, order)[order, 0])

    def finite(annotators: float, guarantee: Guarantee) -> float:
        return spectral.error_bound(estimator, lengths, np.array([round(annotators)]), guarantee)

    variance, observed = float(noise.square(1 / dimension)) - mean**2, False
    if order == 2 and isinstance(estimator, KWise) and dimension <= MOST_DIMENSIONS:
        # The design's bound takes m4 to be as large as m2, which the observed variance does not.
        apart = math.perm(answers - 2, 2) / math.perm(answers, 2)
        variance, observed = variance - apart * (mean - sphere.expansions(dimension, 4)[4, 0]), True
    unit = float(noise.largest_variance(0, 1)) if order == 2 else noise.most
    return Moment(mean, variance, noise.most, noise.padding * unit, finite, joint=observed)
