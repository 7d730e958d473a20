"""Profiles that are made of levels, as vectors in which a sum of effects is a linear utility.

Both sides of a question have every level drawn evenly and independently. Each level has a code, and a
profile's vector is the sum of its levels' codes. The codes are scaled so that the difference y of two random
profiles has E[y y'] = I. With s the sign of the answer, an annotator's type is E[s y], which is no longer
than 1, and a level's effect is exactly that type times the level's code.
"""

import math
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, pairwise
from typing import Self

import numpy as np
from scipy import special

from hustings.stats.arrays import Floats, Ints
from hustings.stats.directions.readings import ReadingShape

_CHOICES = 16  # that each type makes
_OPPONENTS = 8  # levels that stand for all of an attribute's in a model's effects


@dataclass(frozen=True)
class Levels(ReadingShape):
    """A attributes with L levels in all. A profile is [A] levels, each counted from 0 in its attribute."""

    counts: tuple[int, ...]

    @classmethod
    def of(cls, *counts: int) -> Self:
        return cls(sum(counts) - len(counts), counts)

    @property
    def possible(self) -> int:
        """How many profiles there are."""
        return math.prod(self.counts)

    @cached_property
    def spans(self) -> list[slice]:
        """Where each attribute lies among all levels."""
        return [slice(*ends) for ends in pairwise(accumulate(self.counts, initial=0))]

    @cached_property
    def starts(self) -> Ints:
        return np.array([each.start for each in self.spans])

    @cached_property
    def sizes(self) -> Ints:
        """[L] how many levels each level's attribute has."""
        return np.repeat(self.counts, self.counts)

    @cached_property
    def codes(self) -> Floats:
        """[L, d] Helmert's contrasts: each sets one level against those before it in its attribute."""
        codes = np.zeros((len(self.sizes), self.dimension))
        contrasts = ((span.start, level) for span in self.spans for level in range(span.start + 1, span.stop))
        for column, (first, level) in zip(codes.T, contrasts, strict=True):
            column[first:level], column[level] = 1, first - level
        return np.asarray(codes / np.linalg.norm(codes, axis=0) * np.sqrt(self.sizes / 2)[:, None])

    def indicators(self, profiles: Floats | Ints) -> Floats:
        """[..., L] 1 for the levels that each has."""
        if np.any(profiles >= self.counts):
            raise ValueError("a profile has a level that its attribute lacks")
        found = np.zeros((*profiles.shape[:-1], len(self.sizes)))
        np.put_along_axis(found, profiles.astype(np.int64) + self.starts, 1, -1)
        return found

    def vectors(self, profiles: Floats | Ints) -> Floats:
        return self.indicators(profiles) @ self.codes

    def every_profile(self) -> Ints:
        return np.indices(self.counts).reshape(len(self.counts), -1).T

    def draw(self, rng: np.random.Generator, questions: int) -> Ints:
        """[questions, 2, A] two different profiles for each."""
        pairs = rng.integers(self.counts, size=(questions, 2, len(self.counts)))
        if (same := (pairs[:, 0] == pairs[:, 1]).all(axis=1)).any():
            pairs[same] = self.draw(rng, int(same.sum()))
        return pairs

    @property
    def farthest(self) -> float:
        """The distance between two profiles that share no level."""
        return math.sqrt(sum(self.counts))

    @property
    def square(self) -> float:
        """The share of random pairs that differ. The others are never asked, since they are sure to tie."""
        return 1 - 1 / self.possible

    @property
    def length(self) -> float:
        return self.square * self.farthest

    @property
    def kurtosis(self) -> float:
        return max(max(self.counts) ** 2 / (2 * max(self.counts) - 2), 3)

    def types_square(self, observed: float) -> float:
        return min(max(observed, 0), 1)

    @cached_property
    def reach(self) -> float:
        """The largest |utility| of a profile, which is the mean size of a reading of it."""

        def chances(count: int) -> Floats:
            """Of twice one attribute's part in a reading, from -count to count."""
            one_side = (count - 1) / count**2
            return np.asarray(
                np.bincount([0, count, 2 * count], [one_side, 1 - 2 * one_side, one_side]), float
            )

        total = reduce(np.convolve, map(chances, self.counts))
        return float(total @ np.abs(np.arange(len(total)) - sum(self.counts)) / 2)

    def types(self, worths: Floats, noise: float, band: float) -> Floats:
        """[T, d] of people who add up these `worths` [T, L], with normal noise, and tie within the `band`.

        It takes what the other attributes add to a margin to be normal.
        """
        own = [worths[:, span] for span in self.spans]
        variances = 2 * np.array([each.var(axis=1) for each in own])
        others = np.sqrt(np.maximum(variances.sum(axis=0) - variances, 0) + noise**2 + 1e-24)
        effects = []
        for each, deviation, count in zip(own, others[..., None, None], self.counts, strict=True):
            taken = min(count, _OPPONENTS)
            opponents = np.sort(each)[:, (2 * np.arange(taken) + 1) * count // (2 * taken)]
            margins = each[:, :, None] - opponents[:, None]
            wins, losses = (special.ndtr((side * margins - band) / deviation) for side in (1, -1))
            effects.append((wins - losses).mean(axis=2))
        return np.asarray(np.hstack(effects) * (2 / self.sizes) @ self.codes)


def best_sums(values: list[Floats], count: int) -> tuple[Ints, Floats]:
    """The profiles [count, A] whose levels' `values` have the highest sums, best first, and those sums.

    It is exact and lists no others: each of the best begins with one of the best over the first attributes.
    """
    profiles, sums = np.zeros((1, 0), np.int64), np.zeros(1)
    for each in values:
        longer = (sums[:, None] + each).ravel()
        kept = np.argsort(-longer, kind="stable")[:count]
        profiles, sums = np.column_stack([profiles[kept // len(each)], kept % len(each)]), longer[kept]
    return profiles, sums


def neighbours(profiles: Ints, counts: tuple[int, ...]) -> Ints:
    """Those profiles, and all that differ from one of them in a single level."""
    attribute, level = np.repeat(np.arange(len(counts)), counts), np.concatenate([*map(np.arange, counts)])
    changed = np.repeat(profiles[:, None], len(level), axis=1)
    changed[:, np.arange(len(level)), attribute] = level
    return np.unique(changed.reshape(-1, len(counts)), axis=0)


def choice_shares(scores: Floats, noise: float, rng: np.random.Generator) -> Floats:
    """[N] how often each of the columns is highest, if a margin between two has normal `noise`."""
    draws = (scores + rng.normal(0, noise / math.sqrt(2), scores.shape) for _ in range(_CHOICES))
    chosen = np.concatenate([each.argmax(axis=1) for each in draws])
    return np.bincount(chosen, minlength=scores.shape[1]) / len(chosen)
