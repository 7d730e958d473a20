"""Unbiased estimates of a power of one annotator's net win rate, from a few of their answers."""

from functools import cache
from math import comb, perm

import numpy as np
from scipy import special

from hustings.stats.arrays import Floats


def falling(count: Floats, terms: int) -> Floats:
    """count (count - 1) ... (count - terms + 1)."""
    product = np.ones_like(count)
    for step in range(terms):
        product *= count - step
    return product


def power(order: int, wins: Floats, losses: Floats, readings: Floats, opponents: int | None) -> Floats:
    """Estimates of ((W - L) / M)^order, for W wins and L losses against all M `opponents`, each in [-1, 1].

    The `readings` are against a uniform subset of the opponents, at least min(order, M) of them. With
    `opponents` None they are against independent draws instead, at least `order` of them.
    """
    total = np.zeros_like(readings)
    for (won, lost), weight in _expansion(order, opponents).items():
        total += weight * falling(wins, won) * falling(losses, lost) / falling(readings, won + lost)
    return total


@cache
def _expansion(order: int, opponents: int | None) -> dict[tuple[int, int], float]:
    """((W - L) / M)^order as a sum over (a, b) of weight * (W)_a (L)_b / (M)_(a+b)."""
    terms: dict[tuple[int, int], float] = {}
    for up in range(order + 1):
        down = order - up
        binomial = comb(order, up) * (-1) ** down
        if opponents is None:
            terms[up, down] = binomial
            continue
        for won in range(up + 1):
            for lost in range(down + 1):
                ways = int(special.stirling2(up, won, exact=True) * special.stirling2(down, lost, exact=True))
                share = perm(opponents, won + lost) / opponents**order
                terms[won, lost] = terms.get((won, lost), 0) + binomial * ways * share
    return {key: weight for key, weight in terms.items() if weight}


def ordered_products(power_sums: list[Floats]) -> Floats:
    """The sum over ordered n-tuples of different terms of their product, from the terms' power sums 1 to n.

    For independent draws that hit with chances p, this is E[(hits)_n]. It follows Newton's identities.
    """
    elementary = [np.ones_like(power_sums[0])]
    for n in range(1, len(power_sums) + 1):
        terms = [(-1) ** i * elementary[n - 1 - i] * power_sums[i] for i in range(n)]
        elementary.append(np.sum(terms, axis=0) / n)
    return np.asarray(elementary[-1] * perm(len(power_sums)))
