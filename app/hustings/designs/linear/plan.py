"""How well a study of linear utilities would measure its candidates."""

import math

import numpy as np

from hustings.designs.linear.design import LinearDesign
from hustings.designs.linear.spread import MOST_DIMENSIONS
from hustings.schemas.problem import Problem, invalid
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee
from hustings.stats.directions import spectral, sphere
from hustings.stats.directions.estimators import Estimator, KWise
from hustings.stats.plan import FOLLOWED, Moment, Outlook, Reading


def outlook(
    design: LinearDesign, count: int, vectors: Floats, answers: int, orders: int, square: float = 1
) -> Outlook:
    """For `count` candidates, of which `vectors` are all or some. Types have that mean squared length."""
    if np.ptp(vectors, axis=0).max() < 1e-30:
        raise invalid("The candidates are all alike, so there is nothing to decide.")
    # The longest vectors are measured least well.
    vectors = vectors[np.argsort(-np.linalg.norm(vectors, axis=1).round(9), kind="stable")[:FOLLOWED]]
    reach = np.linalg.norm(vectors, axis=1)
    reach = np.maximum(reach, 1e-9 * reach.max())
    moments = []
    for order in range(1, orders + 1):
        try:
            moments.append(_moment(design.statistic(order, design.estimator(order)), answers, square))
        except Problem:
            break
    correlation = vectors @ vectors.T / np.outer(reach, reach)
    assumes = "Annotators' tastes point in all directions alike, and nobody ties."
    between = square / design.space.dimension
    reading = Reading(answers, between, max(moments[0].variance - between, 0) * answers)
    return Outlook(count, reach, correlation, True, True, moments, reading, answers, assumes)


def _moment(estimator: Estimator, answers: int, square: float) -> Moment:
    dimension, order, lengths = estimator.responses.dimension, estimator.order, np.array([answers])
    noise = estimator.noise(lengths, np.ones(1))
    mean = float(sphere.expansions(dimension, order)[order, 0]) * square ** (order / 2)

    def finite(annotators: float, guarantee: Guarantee) -> float:
        return spectral.error_bound(estimator, lengths, np.array([round(annotators)]), guarantee)

    variance, observed = float(noise.square(square / dimension)) - mean**2, False
    if order == 2 and isinstance(estimator, KWise) and dimension <= MOST_DIMENSIONS:
        # The design's bound takes m4 to be as large as m2, which the observed variance does not.
        apart = math.perm(answers - 2, 2) / math.perm(answers, 2)
        variance, observed = (
            variance - apart * (mean - square**2 * sphere.expansions(dimension, 4)[4, 0]),
            True,
        )
    unit = float(noise.largest_variance(0, 1)) if order == 2 else noise.most
    return Moment(mean, variance, noise.most, noise.padding * unit, finite, joint=observed)
