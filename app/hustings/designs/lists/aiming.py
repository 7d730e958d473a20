"""Aimed ballots, which ask most about the candidates that most is wanted of.

Questions are taken by systematic sampling: all are laid end to end, each as long as its chance, and picked at
equal steps from a random start. So a ballot holds no pair twice, and gives each candidate close to its due.
"""

from bisect import bisect
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from hustings.designs.dealing import Options
from hustings.designs.lists.rates import write_aimed
from hustings.stats.arrays import Floats, Ints
from hustings.stats.focus import ALIKE

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign

EVEN = 0.1  # at least this share of ballots is even, since only those measure spread
SPARE = 10  # sets of several options are aimed if there are this many times as many as a ballot holds


@dataclass(frozen=True)
class Aim:
    """A question's chance is proportional to the sum of its options' shares."""

    candidates: Ints  # the live ones, by falling share
    shares: Floats
    even: float  # the chance of an even ballot instead
    rates: bytes

    @classmethod
    def of(cls, design: "ListDesign", wanted: Floats, least_even: float = EVEN) -> Self | None:
        """From each catalog candidate's wanted share, or None if even ballots serve as well."""
        pool, options, length = design.pool, design.options, design.drawer.length
        candidates = design.catalog.active[np.argsort(-wanted[design.catalog.active], kind="stable")]
        shares = wanted[candidates] / wanted[candidates].sum()
        alike = ALIKE * shares[-1]
        even, shares = max(alike * pool, least_even) * (least_even > 0), (shares - alike) / (1 - alike * pool)

        showing, questions = design.dealer.showing_one(pool), design.dealer.questions(pool)
        most = design.contexts * showing / (options * length)  # beyond which a question would come twice
        if most * pool <= 1 or (options > 2 and questions * design.contexts < SPARE * length):
            return None
        shares = _capped(shares, most)
        if options == pool or shares[0] < 1.01 * shares[-1]:
            return None

        width = design.match_size
        # How often a match is in a question whose target is one of its members, and in any other.
        aimed = design.matches_with_option / design.matches_of_one(pool, 1)
        other = aimed * (options - 2) / (pool - 2) if options > width else 0
        listed = shares > shares[-1]
        extras = (aimed - other) * (shares[listed] - shares[-1])
        common = other + (aimed - other) * width * shares[-1]
        return cls(candidates, shares, even, write_aimed(design.newest, common, candidates[listed], extras))

    def draw(self, rng: np.random.Generator, options: int, length: int) -> list[Options]:
        """Each question's options with the target first, in a random order of questions."""
        points = (rng.permutation(length) + rng.random()) / length
        drawn = self._pairs(points) if options == 2 else self._sets(rng, points, options)
        return [tuple(self.candidates[places].tolist()) for places in drawn]

    @cached_property
    def _sums(self) -> Floats:
        return np.cumsum(self.shares)

    @cached_property
    def _blocks(self) -> Floats:
        """The pairs lie in blocks, each of a candidate against those with a smaller share. Their edges."""
        shares, sums = self.shares, self._sums
        lengths = np.arange(len(shares) - 1, 0, -1) * shares[:-1] + sums[-1] - sums[:-1]
        return np.append(0, np.cumsum(lengths))

    def _pairs(self, points: Floats) -> list[list[int]]:
        shares, sums, count = self.shares, self._sums, len(self.shares)
        points = points * self._blocks[-1]
        firsts = np.minimum(np.searchsorted(self._blocks[1:], points, side="right"), count - 2)
        offsets = points - self._blocks[firsts]

        def second(first: int, offset: float) -> int:
            def end(other: int) -> float:
                return float((other - first) * shares[first] + sums[other] - sums[first])

            return bisect(range(count), offset, first + 1, count - 1, key=end)

        return [
            [first, second(first, offset)] for first, offset in zip(firsts.tolist(), offsets, strict=True)
        ]

    def _sets(self, rng: np.random.Generator, points: Floats, options: int) -> list[list[int]]:
        """Each target meets opponents that are drawn evenly."""
        count = len(self.shares)
        targets = np.searchsorted(self._sums[:-1], points, side="right").tolist()
        return [
            [target, *((target + 1 + rng.choice(count - 1, options - 1, replace=False)) % count)]
            for target in targets
        ]


def _capped(shares: Floats, most: float) -> Floats:
    """Falling shares that add up to 1, with what lies above `most` given to the rest in proportion."""
    if shares[0] <= most:
        return shares
    rest = np.cumsum(shares[::-1])[::-1]
    factors = (1 - most * np.arange(len(shares))) / rest
    return np.asarray(np.minimum(shares * factors[np.argmax(shares * factors <= most)], most))
