"""Unbiased estimates of a power of one annotator's utility, from a few of their answers."""

from collections import Counter
from functools import cache

import numpy as np

from hustings.stats.arrays import Floats

Shape = tuple[int, ...]
"""The exponents of a product of different readings: (2, 1) stands for one reading squared times another."""


def falling(count: Floats, terms: int) -> Floats:
    """count (count - 1) ... (count - terms + 1)."""
    product = np.ones_like(count)
    for step in range(terms):
        product *= count - step
    return product


def power(powers: Floats, readings: Floats, possible: Floats | float) -> Floats:
    """Estimates of u^n, where u is the mean of an annotator's readings over all M `possible` questions.

    `powers` [n, entries] holds the sums of the first n powers of some `readings`, at least min(n, M) of
    them. They come from a uniform subset of the questions, or with M infinite from independent draws.

    Expanding u^n gives products of one to n different readings. The mean of such products in the subset
    estimates their mean over all questions.
    """

    @cache
    def products(shape: Shape) -> Floats | float:
        """The sum of the products of that shape: all combinations, less those that use a reading twice."""
        if not shape:
            return 1.0
        first, *rest = shape
        merged = (_sorted(*rest[:at], each + first, *rest[at + 1 :]) for at, each in enumerate(rest))
        return np.asarray(powers[first - 1] * products(tuple(rest)) - sum(map(products, merged)))

    total = np.zeros_like(readings)
    for shape, ways in _shapes(len(powers)).items():
        share = possible ** float(len(shape) - len(powers))  # of all n-fold products, those of this shape
        for step in range(len(shape)):
            share = share * (1 - step / possible)
        total += ways * share * products(shape) / np.maximum(falling(readings, len(shape)), 1)
    products.cache_clear()  # it refers to itself, and so would keep its arrays until the next collection
    return total


def variance_of_power(powers: Floats, readings: Floats, order: int) -> Floats:
    """Estimates of the variance of `power`, for readings in [-1, 1] that are drawn independently.

    It is unbiased for the first order and errs high for the others. A single reading gets the most.
    """
    mean = powers[0] / readings
    variance = np.maximum(powers[1] / readings - mean**2, 0) / np.maximum(readings - 1, 1)
    slope = order * np.minimum(np.abs(mean) + np.sqrt(variance), 1) ** (order - 1)
    return np.where(readings > 1, slope**2 * variance, 1)


@cache
def _shapes(order: int) -> Counter[Shape]:
    """In how many ways `order` factors fall into groups of each shape."""
    if not order:
        return Counter({(): 1})
    shapes = Counter[Shape]()
    for shape, ways in _shapes(order - 1).items():
        shapes[_sorted(*shape, 1)] += ways
        for at, each in enumerate(shape):
            shapes[_sorted(*shape[:at], each + 1, *shape[at + 1 :])] += ways
    return shapes


def _sorted(*exponents: int) -> Shape:
    return tuple(sorted(exponents))
