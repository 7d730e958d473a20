"""Dealing one annotator questions about a pool of candidates, none twice, and weighing what they read.

Every candidate is treated alike, so the questions that show one are a uniform subset of all that could.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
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
_MANY = 1_000  # questions in a hand, below which finding a new one by trial is quick enough


def identity(options: Options, context: int) -> Dealt:
    """The same for a question whatever the order of its options."""
    return tuple(sorted(options)), context


class Hand:
    """Questions about one pool of candidates that an annotator has been dealt."""

    def __init__(self) -> None:
        self.serials: dict[Dealt, int] = {}  # by `identity`: see `Paper.serial`
        self.showings: dict[int, int] = {}  # by candidate, how many of the questions show it
        self.last: Options = ()
        self._lacking: list[Dealt] | None = None  # at least all those that it lacks, once they are few

    def add(self, options: Options, context: int, serial: int = -1) -> None:
        self.serials[identity(options, context)], self.last = serial, options
        for each in options:
            self.showings[each] = self.showings.get(each, 0) + 1

    def plus(self, dealt: Iterable[Dealt]) -> "Hand":
        """A copy that has these too."""
        hand = Hand()
        hand.serials, hand.showings, hand.last = self.serials.copy(), self.showings.copy(), self.last
        for each in dealt:
            hand.add(*each)
        return hand

    def draw_scarce(
        self, rng: np.random.Generator, pool: Ints, contexts: Sequence[int], size: int
    ) -> Dealt | None:
        """If it holds most of a large pool's questions: one of the others, drawn evenly. There must be one.

        Otherwise None. Drawing from all the questions until one is new is then quick.
        """
        held = len(self.serials)
        if held < _MANY or (lacks := comb(len(pool), size) * len(contexts) - held) > held:
            return None
        if self._lacking is None or len(self._lacking) > 2 * lacks:
            among = self._lacking or product(combinations(sorted(pool.tolist()), size), contexts)
            self._lacking = [each for each in among if each not in self.serials]
        while (drawn := self._lacking[int(rng.integers(len(self._lacking)))]) in self.serials:
            pass
        return tuple(rng.permutation(drawn[0]).tolist()), drawn[1]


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
        self, rng: np.random.Generator, pool: Ints, contexts: Sequence[int], hand: Hand, length: int
    ) -> list[Dealt]:
        """Up to `length` questions that are not in the `hand`, which stays as it is."""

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
        self, rng: np.random.Generator, pool: Ints, contexts: Sequence[int], hand: Hand, length: int
    ) -> list[Dealt]:
        """The chain goes on from the hand's last pair, and sides are shuffled. The walk treats all candidates
        alike, so each one's opponents are a uniform subset of the others.
        """
        context, earlier, showings = contexts[0], hand.serials, hand.showings
        length = min(length, comb(len(pool), 2) - len(earlier))
        enough = min(len(pool), length + 2 + len(earlier))
        waiting: list[int] = rng.choice(pool, enough, replace=False).tolist()
        start = min(hand.last, key=showings.__getitem__) if earlier else waiting[0]
        taken: set[Options] = set()

        def link(start: int) -> Options | None:
            """Take the new pair with whoever has waited longest, if there is one."""
            for end in waiting:
                pair = (start, end) if start < end else (end, start)
                if end != start and pair not in taken and (pair, context) not in earlier:
                    taken.add(pair)
                    return start, end
            return None

        def has_met_all(candidate: int) -> bool:
            return showings.get(candidate, 0) >= len(pool) - 1

        dealt = []
        for flip in rng.random(length).tolist():
            pair = link(start) or next(filter(None, map(link, sorted(waiting, key=has_met_all))))
            dealt.append((pair if flip < 0.5 else pair[::-1], context))
            for start in pair:  # both go to the back, and the second starts the next link
                if start in waiting:
                    waiting.remove(start)
                    waiting.append(start)
        return dealt

    def needed(self, pool: Any, readings: Any) -> Any:
        """A chain meets a candidate twice in each lap of the pool."""
        return np.where(readings > 2, pool * (readings - 1) // 2 + 1, readings)


class SetDealer(Dealer):
    """Each question is drawn evenly from those that the annotator has not seen."""

    def deal(
        self, rng: np.random.Generator, pool: Ints, contexts: Sequence[int], hand: Hand, length: int
    ) -> list[Dealt]:
        size = min(max(len(pool), self.fewest), self.most)
        length = min(length, comb(len(pool), size) * len(contexts) - len(hand.serials))
        dealt: dict[Dealt, Dealt] = {}  # by identity
        while len(dealt) < length:
            drawn = hand.draw_scarce(rng, pool, contexts, size) or (
                tuple(rng.choice(pool, size, replace=False).tolist()),
                contexts[int(rng.integers(len(contexts)))],
            )
            if (key := identity(*drawn)) not in hand.serials:
                dealt.setdefault(key, drawn)
        return list(dealt.values())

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
