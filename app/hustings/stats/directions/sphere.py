"""Harmonics of t = theta . q for q uniform on the unit sphere, after Ge et al. (2026).

Everything rests on the Funk-Hecke identity, E[g(theta . q) P_j(q . v)] = E[g(t) P_j(t)] P_j(theta . v):
an answer g shows the harmonic P_j of a utility, scaled by a multiplier that depends on g alone.
A polynomial is an array of its coefficients, lowest power first.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
from numpy.polynomial import legendre, polynomial
from scipy import special

from hustings.stats.arrays import Floats
from hustings.stats.directions.readings import ReadingShape


def random_directions(rng: np.random.Generator, count: int, dimension: int) -> Floats:
    """[count, dimension] uniform on the unit sphere."""
    return unit_rows(rng.standard_normal((count, dimension)))


def unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / np.sqrt(np.vecdot(rows, rows))[:, None])


def sign_constant(dimension: int) -> float:
    """c_d = E[max(t, 0)]."""
    ratio = np.exp(special.gammaln(dimension / 2) - special.gammaln((dimension + 1) / 2))
    return float(ratio / (2 * np.sqrt(np.pi)))


@lru_cache(maxsize=256)
def harmonics(dimension: int, degree: int) -> Floats:
    """Row j is the Gegenbauer polynomial P_j, scaled so that P_j(1) = 1, for j up to `degree` >= 1."""
    rows = np.eye(degree + 1)
    for j in range(1, degree):
        rows[j + 1] = ((2 * j + dimension - 2) * np.roll(rows[j], 1) - j * rows[j - 1]) / (j + dimension - 2)
    return rows


@lru_cache(maxsize=256)
def expansions(dimension: int, degree: int) -> Floats:
    """Row n writes t^n as a sum of harmonics, for n up to `degree` >= 1. Column 0 is E[t^n]."""
    j = np.arange(degree + 1)
    down = j / np.maximum(2 * j + dimension - 2, 1)
    rows = np.eye(degree + 1)
    for n in range(1, degree):
        rows[n + 1] = np.roll(rows[n] * (1 - down), 1) + np.roll(rows[n] * down, -1)
    return rows


def average(dimension: int, coefficients: Floats) -> float:
    """The mean of a polynomial in t."""
    return float(coefficients @ expansions(dimension, len(coefficients))[:-1, 0])


def strong_share(dimension: int, threshold: float) -> float:
    """P(|t| > threshold): the share of strong answers, whatever the population."""
    return float(special.betaincc(0.5, (dimension - 1) / 2, threshold**2))


def threshold_for(dimension: int, share: float) -> float:
    """The threshold that makes this share of answers strong."""
    return float(np.sqrt(special.betainccinv(0.5, (dimension - 1) / 2, share)))


def cap_multipliers(dimension: int, threshold: float, degree: int) -> Floats:
    """E[1{t > threshold} P_j(t)] for j from 0 to `degree`, in closed form."""
    height = sign_constant(dimension) * (1 - threshold**2) ** ((dimension - 1) / 2)
    slopes = polynomial.polyval(threshold, harmonics(dimension + 2, degree)[:-1].T)
    return np.append(strong_share(dimension, threshold) / 2, height * slopes)


def blind_spots(dimension: int, degree: int) -> Floats:
    """The thresholds at which strength says nothing about the harmonic of this degree."""
    roots = polynomial.polyroots(harmonics(dimension + 2, degree)[degree - 1]).real
    return np.asarray(roots[roots > 1e-9])


@dataclass(frozen=True)
class Responses(ReadingShape):
    """How annotators answer: by the sign of t, or left with probability link(t / scale) (appendix D)."""

    link: Literal["logistic", "probit"] | None = None
    scale: float = 1

    def mean_sign(self, t: Floats) -> Floats:
        """The chance of answering left, less that of answering right."""
        if self.link is None:
            return np.asarray(np.sign(t))
        margin = t / self.scale
        return np.asarray(
            np.tanh(margin / 2) if self.link == "logistic" else special.erf(margin / np.sqrt(2))
        )

    def multipliers(self, degree: int) -> Floats:
        """E[s P_j(t)] / 2 for j from 0 to `degree`, with s the answer's sign. The even ones are 0."""
        if self.link is None:
            values = cap_multipliers(self.dimension, 0, degree)
        else:
            t, weights = _half_sphere(self.dimension)
            values = polynomial.polyval(t, harmonics(self.dimension, degree).T) @ (
                weights * self.mean_sign(t)
            )
        return np.asarray(values * (np.arange(degree + 1) % 2))

    @cached_property
    def length(self) -> float:
        """The length of a reading z = s q / (2 c_d), whose mean is the annotator's type."""
        return float(1 / (2 * self.multipliers(1)[1]))

    @property
    def square(self) -> float:
        return self.length**2 / self.dimension

    @property
    def kurtosis(self) -> float:
        return 3 - 6 / (self.dimension + 2)

    def odd_power(self, power: int) -> Floats:
        """The polynomial U with E[s U(q . v)] = (theta . v)^power, for an odd power and a unit v."""
        weights = expansions(self.dimension, power)[power, 1::2] / (2 * self.multipliers(power)[1::2])
        return np.asarray(weights @ harmonics(self.dimension, power)[1::2])


def _half_sphere(dimension: int) -> tuple[Floats, Floats]:
    """Quadrature nodes and weights for t > 0. The panels shrink toward 0, where a sharp link turns."""
    edges = np.append(0, np.geomspace(1e-4, np.pi / 2, 24))[:, None]
    nodes, weights = legendre.leggauss(24)
    half = np.diff(edges, axis=0) / 2
    angles = edges[:-1] + half * (nodes + 1)
    density = (dimension - 1) * sign_constant(dimension) * np.cos(angles) ** (dimension - 2)
    return np.sin(angles).ravel(), (half * weights * density).ravel()
