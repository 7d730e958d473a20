"""The chance of one annotator's answers when their margins are jointly normal."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Reals = NDArray[Any]  # in either precision

LAPSE = 0.002
"""The chance of an answer that ignores the question. It keeps one stray click from steering a fit."""


class Derivatives(NamedTuple):
    """Of the log-likelihood, for k means and n blocks of m answers."""

    slope: Singles  # [m, k, n], the first derivative in the means
    curvature: Singles  # [m, m, k, n], minus the second derivative in the means
    edge_slope: Singles  # [2, m, k, n], the derivative in the lower and upper edges


def box_likelihood(means: Singles, covariance: Singles, edges: Singles) -> tuple[Singles, Derivatives]:
    """The logarithm [k, n] of the chance that normal margins all fall between their edges.

    Shapes: `means` [m, k, n], `covariance` [m, m, n], `edges` [2, m, n]. The answers are taken in turn and
    the margins kept normal by matching moments (Mendell and Elston, 1974), so no question is integrated
    over the space of types. The derivative in the covariance is (slope slope' - curvature) / 2.
    """
    length = len(means)
    slope = np.zeros_like(means)
    curvature = np.zeros((length, *means.shape), np.float32)
    edge_slope = np.empty((2, *means.shape), np.float32)
    precision = np.float32 if LAPSE**length > 1e-30 else np.float64  # so that the product cannot round to 0
    chance: Reals = np.ones_like(means[0], precision)
    for j in range(length):
        seen = slice(j + 1)
        news, mean, variance = _margin(j, slice(j), means, covariance, slope, curvature)
        inside, first, second, edge_slope[:, j] = _cut(mean, variance, edges[:, j, None])
        slope[seen] += first * news
        curvature[seen, seen] += (second * news)[:, None] * news
        chance *= inside
    edge_slope[0] *= -1
    return np.log(chance), Derivatives(slope, curvature, edge_slope)


def refined_derivatives(means: Singles, covariance: Singles, edges: Singles) -> Derivatives:
    """Those of `box_likelihood`, by two passes of expectation propagation (Minka, 2001).

    One pass matches each answer without knowing the later ones. Where margins share options, as an order's
    do, its derivatives then favour factors that are not there. The second takes each answer's effect out
    again, and matches it anew given all the others.
    """
    length = len(means)
    slope, curvature = np.zeros_like(means), np.zeros((length, *means.shape), np.float32)
    edge_slope = np.empty((2, *means.shape), np.float32)
    precisions, pulls = np.zeros_like([means, means])  # each answer's effect, as that of a normal measurement
    for turn in range(2 * length):
        j, seen = turn % length, slice(turn + 1)
        news, mean, variance = _margin(j, slice(turn), means, covariance, slope, curvature)
        free_variance = variance / (1 - variance * precisions[j])
        free_mean = mean + free_variance * (mean * precisions[j] - pulls[j])
        _, first, second, edge_slope[:, j] = _cut(free_mean, free_variance, edges[:, j, None])
        # A lapse can widen a margin, and taking such an effect out again could leave a negative variance.
        kept = np.clip(1 - free_variance * second, 1e-3, 1)
        new_mean, new_variance = free_mean + free_variance * first, free_variance * kept
        precisions[j] = 1 / new_variance - 1 / free_variance
        pulls[j] = new_mean / new_variance - free_mean / free_variance
        slope[seen] += (new_mean - mean) / variance * news
        curvature[seen, seen] += ((variance - new_variance) / variance**2 * news)[:, None] * news
    edge_slope[0] *= -1
    return Derivatives(slope, curvature, edge_slope)


def _margin(
    j: int, known: slice, means: Reals, covariance: Reals, slope: Reals, curvature: Reals
) -> tuple[Reals, Reals, Reals]:
    """Given the `known` answers: the direction in which answer j says something new, and its margin's mean
    and variance."""
    seen = slice(known.stop + 1)
    news = -np.einsum("abkn,bn->akn", curvature[seen, known], covariance[j, known])
    news[j] += 1
    mean = means[j] + np.einsum("akn,an->kn", slope[known], covariance[j, known])
    return news, mean, np.einsum("akn,an->kn", news, covariance[j, seen])


def _cut(mean: Reals, variance: Reals, edges: Reals) -> tuple[Reals, Reals, Reals, Reals]:
    """The chance that one normal margin falls between its two `edges`. Then its logarithm's slope and
    curvature in the mean, and the size of its slope in each edge."""
    sharpness = 1 / np.sqrt(variance)
    z = np.clip((edges - mean) * sharpness, -8, 8)
    below, density = _standard_normal(z)
    inside = below[1] - below[0] + np.float32(LAPSE)
    density *= sharpness / inside
    first = density[0] - density[1]
    z *= density
    return inside, first, first * first + (z[1] - z[0]) * sharpness, density


def _standard_normal(z: Reals) -> tuple[Reals, Reals]:
    """The distribution function, within 1e-5 (Abramowitz and Stegun, 26.2.16), and the density.

    SciPy's exact one would take a quarter of the whole fit's time.
    """
    density = np.exp(-0.5 * z * z) * np.float32(1 / np.sqrt(2 * np.pi))
    t = 1 / (1 + 0.33267 * np.abs(z))
    middle = 0.5 - density * t * (0.4361836 + t * (-0.1201676 + t * 0.9372980))
    return 0.5 + np.sign(z) * middle, density
