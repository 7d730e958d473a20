"""From a fitted population's types to utilities, on the scale of each kind of study's readings."""

from dataclasses import replace

import numpy as np
from scipy.special import betaincinv, ndtr

from hustings.stats.arrays import Floats, Ints
from hustings.stats.population.fit import FittedPopulation
from hustings.stats.population.ties import TieRule

GRID_POINTS = 256


def _expected_sign(population: FittedPopulation, left: Floats, right: Floats) -> Floats:
    band = population.ties.band_between(left, right)
    wins, losses = (ndtr((margin - band) / population.noise) for margin in (left - right, right - left))
    return np.asarray(wins - losses)


def win_rates(population: FittedPopulation, scores: Floats, reference: Floats) -> Floats:
    """[T, C] each type's net win rate against the reference candidates, with its ties and noise.

    `scores` [T, C] and `reference` [T, N] are the types times the candidates' columns. They are rounded to
    a grid, which makes the cost linear in the candidates.
    """
    middle = reference.mean(axis=1, keepdims=True) - population.leniencies[:, None]
    deviation = float(np.std(reference - middle))
    reach = 4 * deviation + min(population.ties.band, deviation) + population.noise
    step = 2 * reach / GRID_POINTS

    def cells(values: Floats) -> Ints:
        points = ((values - middle + reach) / step).clip(0, GRID_POINTS - 1).astype(np.int64)
        return np.asarray(points + GRID_POINTS * np.arange(len(values))[:, None])

    opponents = np.bincount(cells(reference).ravel(), minlength=len(scores) * GRID_POINTS).reshape(
        -1, GRID_POINTS
    )
    grid = step * (np.arange(GRID_POINTS) + 0.5) - reach
    signs = _expected_sign(population, grid, grid[:, None])
    own = cells(scores)
    rates = np.take(opponents @ (signs / reference.shape[1]), own)
    if (band := population.ties.plain_band) is not None:
        # The types were fitted without levels, so it is without them that their means agree with the answers.
        signs = _expected_sign(replace(population, ties=TieRule(band)), grid, grid[:, None])
        rates += (np.take(opponents @ (signs / reference.shape[1]), own) - rates).mean(axis=0)
    return rates


def mean_ratings(population: FittedPopulation, scores: Floats) -> Floats:
    """[T, C] each type's expected rating, from -1 to 1. It is 0 if the fit has seen no ratings."""
    utilities = np.zeros_like(scores)
    if scale := population.ratings:
        utilities += scale.values[0]
        for cut, step in zip(scale.cuts, np.diff(scale.values), strict=True):
            utilities += step * ndtr((scores - cut) / population.noise)
    return utilities


def linear_utilities(population: FittedPopulation, vectors: Floats, *, expressed: bool) -> Floats:
    """[T, C] each unit type times `vectors` [C, d], the candidates less the baseline.

    If `expressed`, noise and ties shrink a type toward 0, as they shrink readings that allow for neither.
    """
    lengths = np.linalg.norm(population.weights, axis=1, keepdims=True)
    types = population.weights / lengths
    if expressed:
        quantiles = (np.arange(32) + 0.5) / 32
        cosines = np.sqrt(betaincinv(0.5, (types.shape[1] - 1) / 2, quantiles))  # to a uniform question
        signs = _expected_sign(population, lengths * cosines / population.vector_scale, np.zeros(1))
        types *= (signs @ cosines / cosines.sum())[:, None]
    return np.asarray(types @ vectors.T)
