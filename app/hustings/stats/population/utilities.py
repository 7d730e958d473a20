"""From a fitted population's types to utilities, on the scale of each kind of study's readings."""

import numpy as np
from scipy.special import betaincinv, ndtr

from hustings.stats.arrays import Floats, Ints
from hustings.stats.population.fit import Population

LEVELS = 256


def _expected_sign(population: Population, margins: Floats) -> Floats:
    wins = ndtr((margins - population.band) / population.noise)
    return np.asarray(wins - ndtr((-margins - population.band) / population.noise))


def win_rates(population: Population, scores: Floats, reference: Floats) -> Floats:
    """[T, C] each type's net win rate against the reference candidates, with its ties and noise.

    `scores` [T, C] and `reference` [T, N] are the types times the candidates' columns. They are rounded to
    a grid, which makes the cost linear in the candidates.
    """
    middle = reference.mean(axis=1, keepdims=True)
    reach = 4 * float(np.std(reference - middle)) + population.band + population.noise
    step = 2 * reach / LEVELS

    def cells(values: Floats) -> Ints:
        levels = ((values - middle + reach) / step).clip(0, LEVELS - 1).astype(np.int64)
        return np.asarray(levels + LEVELS * np.arange(len(values))[:, None])

    opponents = np.bincount(cells(reference).ravel(), minlength=len(scores) * LEVELS).reshape(-1, LEVELS)
    grid = step * np.arange(LEVELS, dtype=float)
    signs = _expected_sign(population, grid - grid[:, None])
    return np.take(opponents @ (signs / reference.shape[1]), cells(scores))


def linear_utilities(population: Population, vectors: Floats, *, expressed: bool) -> Floats:
    """[T, C] each unit type times `vectors` [C, d], the candidates less the baseline.

    If `expressed`, noise and ties shrink a type toward 0, as they shrink readings that allow for neither.
    """
    lengths = np.linalg.norm(population.weights, axis=1, keepdims=True)
    types = population.weights / lengths
    if expressed:
        quantiles = (np.arange(32) + 0.5) / 32
        cosines = np.sqrt(betaincinv(0.5, (types.shape[1] - 1) / 2, quantiles))  # to a uniform question
        types *= (
            _expected_sign(population, lengths * cosines / population.vector_scale) @ cosines / cosines.sum()
        )[:, None]
    return np.asarray(types @ vectors.T)
