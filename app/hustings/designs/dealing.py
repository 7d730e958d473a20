"""Dealing one annotator questions about a pool of candidates, none twice, and weighing what they read.

Every candidate is treated alike, so the questions that show one are a uniform subset of all that could.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import comb
from typing import Any, ClassVar

import numpy as np
from scipy import special

from hustings.designs.sums import Sums
from hustings.questions.base import question_type
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats, Ints

Options = tuple[int, ...]
Dealt = tuple[Options, int]
"""A question's options in the order shown, and its context."""

NO_CONTEXT = (-1,)
_MOST_APART = 0.5


@dataclass(frozen=True)
class Dealer(ABC):
    """Pools, and the numbers that follow from them, may be single numbers or arrays."""

    chained: ClassVar[bool] = False

    most: int  # options in a question
    fewest: int
    by_readings: bool  # the candidates share an annotator's weight by their readings, rather than equally

    def size(self, pool: Any) -> Any:
        """How many options a question has."""
        return np.clip(pool, self.fewest, self.most)

    def questions(self, pool: Any) -> Any:
        """How many different ones there are about the pool, in one context."""
        return np.rint(special.comb(pool, self.size(pool)))

    def showing_one(self, pool: Any, late: Any = False) -> Any:
        """How many of those show one given candidate, or could show a `late` one that is not in the pool."""
        return np.rint(special.comb(pool - 1 + late, self.size(pool) - 1))

    @abstractmethod
    def deal(
        self,
        rng: np.random.Generator,
        pool: Ints,
        contexts: Sequence[int],
        seen: Sequence[Dealt],
        length: int,
    ) -> list[Dealt]:
        """Up to `length` questions that are not among those `seen`, which are in the order asked."""

    @abstractmethod
    def needed(self, pool: Any, readings: Any) -> Any:
        """After how many questions an annotator can have that many readings of one candidate."""

    def share_apart(self, pool: int, settings: Settings) -> float:
        """The share of a list's ballots on which no candidate comes twice."""
        return 0

    def weights(
        self, found: Sums, visit: Ints, pool: Any, contexts: Any, needed: Any
    ) -> tuple[Floats, Floats]:
        """Each entry's weight, and the least that it could have been short of 0. The weight is 0 with fewer
        than `needed` readings, and on average 1 over the pool, however many questions were dealt.

        `visit` numbers the entries that were dealt together: one annotator's, about one pool.
        This shares a visit's weight between those that have enough, which is right if some always have.
        """
        share = (found.readings >= needed) * (found.readings if self.by_readings else 1.0)
        weight = pool * share / np.maximum(np.bincount(visit, share)[visit], 1)
        return weight, weight


class ChainDealer(Dealer):
    """Pairs A-B, B-C, C-D in one context, so that inner candidates get two readings."""

    chained = True

    def deal(
        self,
        rng: np.random.Generator,
        pool: Ints,
        contexts: Sequence[int],
        seen: Sequence[Dealt],
        length: int,
    ) -> list[Dealt]:
        return [(pair, contexts[0]) for pair in chain(rng, pool, [options for options, _ in seen], length)]

    def needed(self, pool: Any, readings: Any) -> Any:
        """A chain meets a candidate twice in each lap of the pool."""
        return np.where(readings > 2, pool * (readings - 1) // 2 + 1, readings)


class SetDealer(Dealer):
    """Each question is drawn evenly from those that the annotator has not seen."""

    def deal(
        self,
        rng: np.random.Generator,
        pool: Ints,
        contexts: Sequence[int],
        seen: Sequence[Dealt],
        length: int,
    ) -> list[Dealt]:
        size = min(max(len(pool), self.fewest), self.most)
        taken, dealt = {identity(*each) for each in seen}, list[Dealt]()
        length = min(length, comb(len(pool), size) * len(contexts) - len(taken))
        while len(dealt) < length:
            options = tuple(rng.choice(pool, size, replace=False).tolist())
            if (key := identity(options, contexts[int(rng.integers(len(contexts)))])) not in taken:
                taken.add(key)
                dealt.append((options, key[1]))
        return dealt

    def needed(self, pool: Any, readings: Any) -> Any:
        return readings

    def share_apart(self, pool: int, settings: Settings) -> float:
        """A second reading of a candidate tells less about welfare than a first of another, but spread needs
        it. So some ballots do without, as long as one second reading for each annotator remains on average.

        Those add nothing to the higher moments, and leave the others' sets as random as ever. That favours
        nobody, provided that nobody can make up for it with a further ballot.
        """
        length, size = settings.questions_per_ballot, int(self.size(pool))
        if settings.ballots_per_annotator != 1 or length < 2 or length * size > pool:
            return 0
        second_readings = comb(length, 2) * size**2 / pool
        return min(max(1 - 1 / second_readings, 0), _MOST_APART)

    def weights(
        self, found: Sums, visit: Ints, pool: Any, contexts: Any, needed: Any
    ) -> tuple[Floats, Floats]:
        """It is chance whether any candidate gets two readings. Where several are `needed`, the weight is
        the number of ways to take that many of the entry's readings in turn, over the number to expect.
        """
        dealt = np.bincount(visit, found.readings)[visit] / self.size(pool)
        weight, least = self.by_expected_readings(found.readings, dealt, pool, contexts, contexts, needed)
        shared = super().weights(found, visit, pool, contexts, needed)[0]
        return np.where(needed > 1, weight, shared), np.where(needed > 1, least, shared)

    def by_expected_readings(
        self, readings: Floats, dealt: Floats, pool: Any, contexts: Any, wanted: Any, needed: Any
    ) -> tuple[Floats, Floats]:
        """Such weights for the readings in so many `wanted` contexts, of questions `dealt` from all."""
        questions, showing = self.questions(pool) * contexts, self.showing_one(pool) * wanted
        weight, least = np.ones(len(readings)), np.ones(len(readings))
        for step in range(int(np.max(needed, initial=0))):
            expected = np.maximum((dealt - step) * (showing - step), 1e-9) / np.maximum(questions - step, 1)
            weight *= np.where(step < needed, np.maximum(readings - step, 0) / expected, 1)
            least *= np.where(step < needed, (step + 1) / expected, 1)
        return weight, least


def dealer_for(settings: Settings, by_readings: bool = False, across_contexts: bool = False) -> Dealer:
    """For the study's type of question. A chain stays in one context, so it cannot go `across_contexts`."""
    ask = question_type(settings.ask)
    dealer = ChainDealer if ask.chained and not across_contexts else SetDealer
    return dealer(ask.size(settings), ask.fewest_options, by_readings)


def deal_apart(
    rng: np.random.Generator, pool: Ints, contexts: Sequence[int], size: int, length: int
) -> list[Dealt]:
    """Random sets that have no candidate in common."""
    sets = rng.choice(pool, (length, size), replace=False).tolist()
    return [(tuple(options), contexts[int(rng.integers(len(contexts)))]) for options in sets]


def identity(options: Options, context: int) -> Dealt:
    """The same for a question whatever the order of its options."""
    return tuple(sorted(options)), context


def unordered(one: int, other: int) -> Options:
    return (one, other) if one < other else (other, one)


def chain(rng: np.random.Generator, pool: Ints, seen: Sequence[Options], length: int) -> list[Options]:
    """Up to `length` pairs A-B, B-C, C-D from `pool`, none of them in `seen`, with sides shuffled.

    `seen` holds pairs within the pool, in the order asked, and the chain goes on from the last. The walk
    treats all candidates alike, so each one's opponents are a uniform subset of the others.
    """
    taken = {unordered(*pair) for pair in seen}
    length = min(length, len(pool) * (len(pool) - 1) // 2 - len(taken))
    waiting: list[int] = rng.choice(pool, min(len(pool), length + 2 + len(taken)), replace=False).tolist()
    current = min(seen[-1], key=lambda end: sum(end in pair for pair in seen)) if seen else waiting[0]

    def links(start: int) -> Iterator[Options]:
        return ((start, end) for end in waiting if end != start and unordered(start, end) not in taken)

    pairs: list[Options] = []
    for flip in rng.random(length).tolist():
        link = next(links(current), None) or next(link for start in waiting for link in links(start))
        taken.add(unordered(*link))
        pairs.append(link if flip < 0.5 else (link[1], link[0]))
        for candidate in link:  # the longest wait goes first
            if candidate in waiting:
                waiting.remove(candidate)
                waiting.append(candidate)
        current = link[1]
    return pairs
