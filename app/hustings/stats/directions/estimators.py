"""Unbiased estimators of (theta . v)^order from one annotator's answers to random directions.

Each is a weighted sum of terms that are forms in the unit vector v, so that sums over annotators serve
every candidate. They follow Ge et al. (2026), but use both signs and every subset of the answers.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial import polynomial
from scipy import special

from hustings.stats.arrays import Floats, Ints
from hustings.stats.directions import sphere
from hustings.stats.directions.forms import Forms
from hustings.stats.directions.noise import UTILITIES, Noise
from hustings.stats.directions.readings import ReadingShape
from hustings.stats.directions.sphere import Responses


@dataclass(frozen=True)
class Block:
    """The answers of A annotators who gave k each."""

    directions: Floats  # [k, A, d]
    signs: Floats  # [k, A, 1]
    strong: Floats  # [k, A, 1]
    weight: float = 1  # of each of them

    @cached_property
    def signed(self) -> Floats:
        return self.signs * self.directions


@dataclass(frozen=True)
class Estimator(ABC):
    responses: ReadingShape
    order: int

    @property
    @abstractmethod
    def size(self) -> int:
        """How many answers one estimate takes. With more, it is averaged over all subsets of this size."""

    @property
    @abstractmethod
    def degrees(self) -> list[int]:
        """The degree of each term."""

    @abstractmethod
    def terms(self, forms: Forms, block: Block) -> list[Floats]:
        """Each term, summed over the block's annotators."""

    @property
    @abstractmethod
    def weights(self) -> Floats:
        """The weight of each term."""

    @property
    @abstractmethod
    def largest(self) -> float:
        """A bound on the size of an estimate."""

    @property
    @abstractmethod
    def products(self) -> Floats:
        """[size + 1, UTILITIES] bounds on the mean product of two estimates, by the answers they share."""

    @property
    @abstractmethod
    def kurtosis(self) -> float:
        """Of one estimate, about 0, when the answers say nothing about the vector."""

    def _kurtosis_over(self, answers: Ints, shares: Floats) -> float:
        return self.kurtosis

    def noise(self, answers: Ints, shares: Floats, panel: bool = False) -> Noise:
        """For annotators of whom each of `shares` gave the matching number of `answers`."""
        common, k = np.arange(self.size + 1), answers[:, None]
        ways = special.binom(self.size, common) * special.binom(k - self.size, self.size - common)
        squares = (ways / special.binom(k, self.size)) @ self.products
        kurtosis = self._kurtosis_over(answers, shares)
        if not panel:
            return Noise.of(squares, shares, kurtosis)
        # Estimates that share no answer have the product of their means, so what is left is a variance.
        own, pieces = Noise.of(squares - self.products[0], shares, kurtosis), answers // self.size
        return replace(own, centred=True, pieces=float(shares @ (1 / pieces) / (shares @ pieces**-2.0)))


class KWise(Estimator):
    """The product of `order` readings of different questions (theorem 4.3). It assumes nothing of noise."""

    @property
    def size(self) -> int:
        return self.order

    @property
    def degrees(self) -> list[int]:
        return [self.order]

    def terms(self, forms: Forms, block: Block) -> list[Floats]:
        # Each subset is counted at its middle answer, between the subsets before and after it.
        readings = forms.linear(block.signed)
        places = len(readings) - self.order + 1
        before, after = (self.order - 1) // 2, self.order // 2
        earlier = _subsets(forms, readings, before, places)
        later = _subsets(forms, readings[::-1], after, places)[::-1]
        total = forms.total(earlier, readings[before : before + places], later)
        return [total / math.comb(len(readings), self.order)]

    @property
    def weights(self) -> Floats:
        return np.array([self.largest])

    @property
    def largest(self) -> float:
        return self.responses.length**self.order

    @property
    def kurtosis(self) -> float:
        return self.responses.kurtosis**self.order

    def _kurtosis_over(self, answers: Ints, shares: Floats) -> float:
        """Heavy tails thin out as each factor is averaged over more answers."""
        excess = max(self.responses.kurtosis - 3, 0)
        return (self.responses.kurtosis - excess * float(shares @ (1 - self.order / answers))) ** self.order

    @cached_property
    def products(self) -> Floats:
        common = np.arange(self.order + 1)[:, None]
        return np.asarray(self.responses.square**common * UTILITIES ** (2 * (self.order - common)))


def _subsets(forms: Forms, readings: Floats, size: int, places: int) -> Floats:
    """Row i sums the products over all subsets of `size` among the first i + size readings."""
    sums = np.ones((places, readings.shape[1], 1))
    for step in range(size):
        sums = forms.times(sums, readings[step : step + places])
        for place in range(1, places):  # np.cumsum is several times slower along a short axis
            sums[place] += sums[place - 1]
    return sums


@dataclass(frozen=True)
class TwoQuery(Estimator):
    """An odd power from one sign, by its harmonics, and an even one as the product of two (theorem 4.6)."""

    responses: Responses

    @cached_property
    def parts(self) -> list[int]:
        """The order as one odd number, or two that are close, the smaller first."""
        smaller = (self.order // 2 - 1) | 1
        return [self.order] if self.order % 2 else [smaller, self.order - smaller]

    @cached_property
    def factors(self) -> list[Floats]:
        return [self.responses.odd_power(part) for part in self.parts]

    @cached_property
    def _weights_by_powers(self) -> dict[tuple[int, ...], float]:
        weights: dict[tuple[int, ...], float] = {}
        for powers in np.ndindex(*(part + 1 for part in self.parts)):
            if all(power % 2 for power in powers):
                weight = math.prod(factor[power] for factor, power in zip(self.factors, powers, strict=True))
                weights[tuple(sorted(powers))] = weights.get(tuple(sorted(powers)), 0) + weight
        return weights

    @property
    def size(self) -> int:
        return len(self.parts)

    @property
    def degrees(self) -> list[int]:
        return [sum(powers) for powers in self._weights_by_powers]

    def terms(self, forms: Forms, block: Block) -> list[Floats]:
        cosines = forms.linear(block.directions)

        def term(*powers: int) -> Floats:
            factors = [block.signs]
            if len(powers) == 2:
                own = block.signs
                for _ in range(powers[0]):
                    own = forms.times(own, cosines)
                factors.append(own.sum(axis=0) - own)
            return forms.total(*factors, *[cosines] * powers[-1]) / math.perm(len(cosines), self.size)

        return [term(*powers) for powers in self._weights_by_powers]

    @property
    def weights(self) -> Floats:
        return np.array(list(self._weights_by_powers.values()))

    @property
    def largest(self) -> float:
        return math.prod(_largest(self.responses.dimension, factor) for factor in self.factors)

    @cached_property
    def kurtosis(self) -> float:
        return math.prod(_kurtosis(self.responses.dimension, [factor], [1]) for factor in self.factors)

    @cached_property
    def products(self) -> Floats:
        dimension, t, factors = self.responses.dimension, UTILITIES, self.factors
        gram = [[sphere.average(dimension, np.convolve(one, other)) for one in factors] for other in factors]
        if self.size == 1:
            return np.array([t ** (2 * self.order), np.full_like(t, gram[0][0])])
        (first, mixed), (_, second) = gram
        one, other = (t**part for part in self.parts)
        once = (first * other**2 + 2 * mixed * one * other + second * one**2) / 4
        return np.array([t ** (2 * self.order), once, np.full_like(t, (first * second + mixed**2) / 2)])


@dataclass(frozen=True)
class Graded(Estimator):
    """Any power from one answer that is strong when |theta . q| passes a shared threshold (theorem 3.9).

    The terms do not depend on the threshold, so it can be chosen after they are summed.
    """

    responses: Responses
    threshold: float

    @property
    def size(self) -> int:
        return 1

    @property
    def degrees(self) -> list[int]:
        return 2 * list(range(self.order % 2, self.order + 1, 2))

    @cached_property
    def polynomials(self) -> Floats:
        """[2, order + 1] the estimate in q . v after a weak and a strong answer, times its sign if odd."""
        dimension, order = self.responses.dimension, self.order
        caps = 2 * sphere.cap_multipliers(dimension, self.threshold, order)
        share, used = caps[0], slice(2 - order % 2, None, 2)
        strong, wanted = caps[used], sphere.expansions(dimension, order)[order]
        if order % 2:
            weak = 2 * self.responses.multipliers(order)[used] - strong
            gains = np.array([weak / (1 - share), strong / share])
            gains /= weak * gains[0] + strong * gains[1]
        else:
            gains = np.array([[-share], [1 - share]]) / strong
        coefficients = (gains * wanted[used]) @ sphere.harmonics(dimension, order)[used]
        coefficients[:, 0] += wanted[0]
        return np.asarray(coefficients)

    def terms(self, forms: Forms, block: Block) -> list[Floats]:
        cosines = forms.linear(block.directions)
        signs = block.signs if self.order % 2 else np.ones_like(block.signs)
        return [
            forms.total(signs, given, *[cosines] * degree) / len(cosines)
            for given in (1 - block.strong, block.strong)
            for degree in range(self.order % 2, self.order + 1, 2)
        ]

    @property
    def weights(self) -> Floats:
        return self.polynomials[:, self.order % 2 :: 2].ravel()

    @property
    def largest(self) -> float:
        return max(_largest(self.responses.dimension, each) for each in self.polynomials)

    @cached_property
    def kurtosis(self) -> float:
        share = sphere.strong_share(self.responses.dimension, self.threshold)
        return _kurtosis(self.responses.dimension, list(self.polynomials), [1 - share, share])

    @cached_property
    def products(self) -> Floats:
        dimension, degree = self.responses.dimension, 2 * self.order
        weak, strong = (np.convolve(each, each) for each in self.polynomials)
        extra = (strong - weak) @ sphere.expansions(dimension, degree)
        extra *= 2 * sphere.cap_multipliers(dimension, self.threshold, degree)
        square = polynomial.polyval(UTILITIES, extra @ sphere.harmonics(dimension, degree))
        return np.array([UTILITIES**degree, square + sphere.average(dimension, weak)])


def _kurtosis(dimension: int, polynomials: list[Floats], chances: list[float]) -> float:
    """Of a polynomial in q . v that is chosen independently of q."""
    squares = [np.convolve(each, each) for each in polynomials]
    second = np.dot(chances, [sphere.average(dimension, each) for each in squares])
    return float(
        np.dot(chances, [sphere.average(dimension, np.convolve(each, each)) for each in squares]) / second**2
    )


def _largest(dimension: int, coefficients: Floats) -> float:
    """A bound on a polynomial over [-1, 1], where no harmonic passes 1."""
    return float(np.abs(coefficients @ sphere.expansions(dimension, len(coefficients) - 1)).sum())
