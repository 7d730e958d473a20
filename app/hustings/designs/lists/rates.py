"""How likely a list's ballots were to ask each question, so that results can make up for uneven chances.

A *match* is the least that an answer judges: two of its options where readings are comparisons, and otherwise
all of them. A ballot is *even* if all matches of its list were equally likely, and otherwise *aimed*. A draw
of an aimed ballot holds a match at a common rate, plus an extra for each of the match's members.

Contexts are always drawn evenly, from those that the list had at the ballot's stage: see `stages`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from hustings.questions.readings import FOR_LEFT, FOR_RIGHT, ReadingKind, Readings
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.runs import count_equal, equal_pairs, running_sums, runs, sums_by

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign

# A paper's `draw` is rows of this layout. A candidate's row has the rate of a match in which it alone has an
# extra. An even ballot has no common rate, and one from before any addition has no newest candidate.
_ROW = np.dtype([("candidate", "<i4"), ("rate", "<f4")])
_COMMON, _NEWEST = -1, -2


def write_even(newest: int) -> bytes:
    """`newest` is the latest turn so far: see `Catalog.joined`."""
    return np.array((_NEWEST, newest), _ROW).tobytes() if newest else b""


def write_aimed(newest: int, common: float, candidates: Ints, extras: Floats) -> bytes:
    rows = np.empty(len(candidates) + 1, _ROW)
    rows[0] = _COMMON, common
    rows["candidate"][1:], rows["rate"][1:] = candidates, common + extras
    return write_even(newest) + rows.tobytes()


def newest_of(draw: bytes) -> int:
    rows = np.frombuffer(draw[: _ROW.itemsize], _ROW)
    return int(rows["rate"][rows["candidate"] == _NEWEST].sum())


class Ballots:
    """The B ballots in some readings, with the stages and rates that they were drawn from."""

    def __init__(self, readings: Readings, design: "ListDesign") -> None:
        self._readings, self._design = readings, design
        stored, self.of_row = runs(readings.ballot)
        self._starts = np.flatnonzero(np.diff(readings.ballot, prepend=-1))
        self.annotator = readings.annotator[self._starts]  # [B]
        self.firsts = np.flatnonzero(np.diff(self.annotator, prepend=-1))  # [annotators] their first ballots

        # Many ballots in a row are drawn alike, and a draw may list every candidate. So each is read once.
        draws: dict[bytes, int] = {}
        self._draw = np.array(  # [B] a place among the D different draws
            [draws.setdefault(readings.draws[each], len(draws)) for each in stored.tolist()], np.int64
        )
        rows = np.frombuffer(b"".join(draws), _ROW)
        draw = np.repeat(np.arange(len(draws)), np.fromiter(map(len, draws), np.int64) // _ROW.itemsize)

        def stated(marker: int) -> Floats:
            has = rows["candidate"] == marker
            return sums_by(draw[has], rows["rate"][has], len(draws))

        self._stage = stage = design.stages.when(stated(_NEWEST))  # [D]
        is_even = ~np.isin(np.arange(len(draws)), draw[rows["candidate"] == _COMMON])
        self._common = np.where(is_even, design.even_rate(design.stages.size[stage]), stated(_COMMON))  # [D]
        self.stage, self.is_even = stage[self._draw], is_even[self._draw]  # [B]
        self.size = design.stages.size[self.stage]  # [B] of the list

        listed = np.flatnonzero(rows["candidate"] >= 0)
        listed = listed[~design.catalog.retired[rows["candidate"][listed]]]
        listed = listed[np.argsort(_slot(draw[listed], rows["candidate"][listed]))]
        self._listed_in, self._listed = draw[listed], rows["candidate"][listed].astype(np.int64)
        # Before late candidates joined the list proper, ballots aimed at them from outside it.
        is_inside = design.stages.of_candidate[self._listed] <= stage[self._listed_in]
        self._extras = np.maximum(rows["rate"][listed] - self._common[self._listed_in] * is_inside, 0)

    def total(self, values: Floats | Ints | Bools) -> Floats:
        """[B] the sums of a value for each row."""
        return np.add.reduceat(values, self._starts, dtype=float)

    def usable(self, order: int) -> Bools:
        """[B] whether its questions can still read a utility, now that the list is what it is."""
        design, rows = self._design, self._readings.rows
        is_long_enough = self.size >= design.dealer.fewest
        if design.ask.pairwise:
            return np.asarray(
                is_long_enough & ((order == 1) | (design.dealer.size(self.size) == design.options))
            )
        is_option = self._readings.are(ReadingKind.SCORE, ReadingKind.REPEAT) & (rows["place"] == 0)
        return np.asarray((self.size >= design.options) & (self.total(is_option) == design.options))

    @cached_property
    def reach(self) -> Ints:
        """[B] the first stage that holds all that it could have shown."""
        reach = self._stage.copy()
        np.maximum.at(reach, self._listed_in, self._design.stages.of_candidate[self._listed])
        return reach[self._draw]

    def begun_by(self, position: int) -> Bools:
        return self.total(self._readings.rows["position"] <= position) > 0

    def highest(self, values: Ints) -> Ints:
        """[annotators] the highest of a value for each ballot."""
        return np.maximum.reduceat(values, self.firsts)

    def exposure(self, group: Ints, draws: Floats, met: tuple[Ints, Ints] | None = None) -> "Exposure":
        """Of so many `draws` from each ballot, summed within each ballot's `group`.

        If it will be read only at some pairs of a group and a candidate, `met` names them, in order.
        """
        counted, different = draws > 0, len(self._stage)
        lots, lot = np.unique((group * different + self._draw)[counted], return_inverse=True)
        group, draw = np.divmod(lots, different)  # a lot is a group's ballots that were drawn alike
        stage = self._stage[draw]
        draws = sums_by(lot, draws[counted]) / self._design.stages.contexts[stage]
        lot, listed = self._listed_for(group, draw, met)
        return Exposure.of(
            np.r_[_slot(group, _COMMON), _slot(group[lot], self._listed[listed])],
            np.r_[stage, stage[lot]],
            np.r_[draws * self._common[draw], draws[lot] * self._extras[listed]],
        )

    def _listed_for(self, group: Ints, draw: Ints, met: tuple[Ints, Ints] | None) -> tuple[Ints, Ints]:
        """Places in `draw`, each with a place in `_listed`: all that it lists, or at least those `met`."""
        if met is None or count_equal(draw, self._listed_in) <= count_equal(group, met[0]):
            return equal_pairs(draw, self._listed_in)
        lot, own = equal_pairs(group, met[0])
        found, listed = equal_pairs(_slot(draw[lot], met[1][own]), _slot(self._listed_in, self._listed))
        return lot[found], listed


def is_even(readings: Readings) -> Bools:
    """[R] whether the row's question was drawn evenly. An aimed one is a reading for its target alone."""
    return np.asarray((readings.rows["reads"] == FOR_LEFT | FOR_RIGHT) & ~readings.are(ReadingKind.PICK))


_BITS = 20  # for a candidate's number, and for a stage


def _slot(group: Ints | int, candidate: Ints | int) -> Ints:
    return np.asarray((group << _BITS) + candidate + 1)


@dataclass(frozen=True)
class Exposure:
    """How often groups of ballots were expected to hold each match in one given context."""

    keys: Ints  # sorted: a group, then a candidate or the common rate, and then a stage
    rates: Floats

    @classmethod
    def of(cls, slots: Ints, stages: Ints, rates: Floats) -> Self:
        return cls._merged(slots << _BITS | stages, rates)

    @classmethod
    def nothing(cls) -> Self:
        return cls(np.zeros(0, np.int64), np.zeros(0))

    @classmethod
    def _merged(cls, keys: Ints, rates: Floats) -> Self:
        keys, place = np.unique(keys, return_inverse=True)
        return cls(keys, sums_by(place, rates, len(keys)))

    def __add__(self, other: "Exposure") -> "Exposure":
        return self._merged(np.r_[self.keys, other.keys], np.r_[self.rates, other.rates])

    @cached_property
    def _onward(self) -> tuple[Ints, Floats]:
        """Each key's slot, and its rate with those of the slot's later stages. The last is for no key."""
        slots = self.keys >> _BITS
        return np.append(slots, -1), np.append(running_sums(self.rates[::-1], slots[::-1])[::-1], 0)

    def _since(self, slot: Ints, stage: Ints | int) -> Floats:
        slots, rates = self._onward
        place = np.searchsorted(self.keys, slot << _BITS | stage)
        return np.where(slots[place] == slot, rates[place], 0)

    def at(self, group: Ints | int, members: Ints, stages: Ints, since: Ints | int = 0) -> Floats:
        """[matches] for `members` [width, matches], in a context that the list has had `since` that stage.

        `stages` is `Stages.of_candidate`.
        """
        own = stages[members]
        ordered = np.sort(np.vstack([np.zeros_like(own[0]), own]), axis=0)
        opponents = np.where(own == ordered[-1], ordered[-2], ordered[-1])  # the newest of the others
        common = self._since(_slot(group, _COMMON), np.maximum(ordered[-1], since))
        return np.asarray(
            common + self._since(_slot(group, members), np.maximum(opponents, since)).sum(axis=0)
        )

    def own(self, group: Ints | int, candidates: Ints, stages: Ints) -> Floats:
        """[candidates] that of a match with older candidates at which nothing was aimed."""
        return self.at(group, candidates[None], stages)
