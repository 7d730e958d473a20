"""Readings: what answers say, in one packed layout for every type of question.

They are derived from a ballot's questions and answers whenever it gains an answer, and stored beside them,
so that tallies can read millions at once. A change to the layout takes a migration that derives them again.
"""

import json
import struct
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.disclosure import Cell
from hustings.stats.leaderboard.tally import RECORD, ZERO, Records

Derived = TypeVar("Derived")


class ReadingKind(IntEnum):
    COMPARISON = 0  # `left` against `right`. An option's mean outcome in a question reads its utility.
    SCORE = 1  # the outcome reads the utility of `left`
    IMPLIED = 2  # a comparison that models may use, but that reads nobody's utility
    DIRECTION = 3
    PICK = 4  # `left` is a favourite, which the annotator chose, and `right` its opponent
    REPEAT = 5  # `left` was drawn again in the question `origin`, whose answer counts once more
    NOTHING = 6  # a draw that found nothing to ask


CHOICES = None, "left", "right", "tie", "both_bad", "skip"
SKIPPED = CHOICES.index("skip")
FOR_LEFT, FOR_RIGHT = 1, 2
STANDING = 2**63 - 1
MOST_QUESTIONS = 256
"""On one paper, with those that are not shown. A row has one byte for the place."""

_FIELDS = {
    "kind": "B",
    "left": "i",  # candidates' numbers in the catalog, or -1
    "right": "i",
    "outcome": "d",  # from -1 to 1, in favour of `left`
    "value": "d",  # the number that was given, or NaN
    "reads": "B",  # FOR_LEFT and FOR_RIGHT: the sides whose rivals were drawn evenly
    "first": "?",  # the first row of its question. The fields below are the same for all of them.
    "shown": "?",  # somebody answered the question
    "last": "?",  # it ends its ballot
    "place": "B",  # of the question in its ballot
    "origin": "i",  # the `Paper.serial` of the question whose answer this is
    "context": "i",
    "audit": "i",
    "choice": "B",  # a place in CHOICES
    "strong": "?",
    "seconds": "f",
    "position": "q",  # in the study's log, from which on the row counts
    "until": "q",  # the position of the answer that superseded it, or STANDING
}
ROW = np.dtype([(name, "<" + code) for name, code in _FIELDS.items()])
OWN_PART, SHARED_PART = (
    struct.Struct("<" + "".join(_FIELDS.values())[part]) for part in (slice(7), slice(7, None))
)


SEPARATOR = "\n"
"""An entry of `Readings.people` is the annotator's client, this, and their fields as JSON."""


def cell_of(person: str, fields: int) -> Cell:
    """The categories of so many declared `fields`, from an entry of `Readings.people` or its end."""
    return tuple(json.loads(person.rpartition(SEPARATOR)[2]) or [None] * fields)


@dataclass(frozen=True)
class Readings:
    """R rows from B ballots, by annotator and then in the order asked.

    It holds all that each of its annotators had answered at some position of the log, or nothing of theirs.
    """

    rows: NDArray[Any]  # [R] of ROW
    ballot: Ints  # [R] which of the ballots
    owners: Ints  # [B] the annotator's number in the study
    draws: Sequence[bytes]  # [B] each paper's `draw`
    people: Sequence[str] = ()  # [B] what is known of the annotator: see `cell_of`
    weights: Floats | None = None  # [B] how much the annotator counts, if the study has `targets`

    @classmethod
    def gather(
        cls,
        owners: Sequence[int] = (),
        packed: Sequence[bytes] = (),
        draws: Sequence[bytes] = (),
        people: Sequence[str] = (),
    ) -> Self:
        """From stored ballots, sorted by annotator and then by their order, with superseded rows too."""
        sizes = np.fromiter(map(len, packed), np.int64, len(packed)) // ROW.itemsize
        rows, ballot = np.frombuffer(b"".join(packed), ROW), np.repeat(np.arange(len(packed)), sizes)
        return cls(rows, ballot, np.array(owners, np.int64), draws, people)

    def select(self, kept: Bools) -> Self:
        return self if kept.all() else replace(self, rows=self.rows.compress(kept), ballot=self.ballot[kept])

    def at(self, position: int) -> Self:
        """As they stood at that position of the log."""
        return self.select((self.rows["position"] <= position) & (position < self.rows["until"]))

    def are(self, *kinds: ReadingKind) -> Bools:
        wanted = np.zeros(len(ReadingKind), bool)
        wanted[list(kinds)] = True
        return np.asarray(wanted[self.rows["kind"]])

    def of(self, *kinds: ReadingKind) -> Self:
        return self.select(self.are(*kinds))

    def showing(self, candidates: Bools) -> Bools:
        """[R] whether either side is one of those candidates."""
        among = np.append(candidates, False)  # for a side of -1
        return np.asarray(among[self.rows["left"]] | among[self.rows["right"]])

    def once(self, key: Hashable, derive: Callable[[], Derived]) -> Derived:
        """For what several tallies derive from the same readings. None of them may change it."""
        derived: dict[Hashable, Derived] = vars(self).setdefault("_derived", {})
        if key not in derived:
            derived[key] = derive()
        return derived[key]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def number(self) -> Ints:
        """[R] the annotator's number in the study."""
        return self.owners[self.ballot]

    @cached_property
    def annotator(self) -> Ints:
        """[R] the annotator, counted from 0 within these readings."""
        return np.cumsum(np.diff(self.number, prepend=self.number[:1]) != 0)

    @property
    def annotators(self) -> int:
        return int(self.annotator[-1]) + 1 if len(self) else 0

    @cached_property
    def annotator_weights(self) -> Floats:
        """[annotators] how much each counts: 1 unless they are weighted to a population."""
        if self.weights is None:
            return np.ones(self.annotators)
        return self.weights[self.ballot[np.diff(self.annotator, prepend=-1) > 0]]

    @cached_property
    def question(self) -> Ints:
        """[R] the question, counted from 0 within these readings."""
        asked = self.ballot * MOST_QUESTIONS + self.rows["place"]
        return np.cumsum(np.diff(asked, prepend=asked[:1]) != 0)

    @cached_property
    def is_question(self) -> Bools:
        """[R] true for one row of each question that the design drew, shown or not. An audit's is not one."""
        return np.asarray(self.rows["first"] & ~self.are(ReadingKind.PICK))

    @cached_property
    def is_answer(self) -> Bools:
        """[R] true for one row of each answer that a person gave."""
        return np.asarray(self.rows["first"] & self.rows["shown"])

    @cached_property
    def outcome(self) -> Floats:
        return np.ascontiguousarray(self.rows["outcome"])

    @property
    def grades(self) -> Ints:
        """[R] for comparisons and directions: 1 for left, -1 for right, 0 for neither, doubled if strong."""
        return np.asarray(self.outcome.astype(np.int64) * (1 + self.rows["strong"]))

    def for_models(self) -> Self:
        """The comparisons and ratings that were not skipped."""
        rated = self.are(ReadingKind.SCORE) & ~np.isnan(self.rows["value"])
        return self.select(
            (rated | self.are(ReadingKind.COMPARISON, ReadingKind.IMPLIED)) & (self.rows["choice"] != SKIPPED)
        )

    def records(self) -> Records:
        """In the plain form that models are fitted to, which is also how imported answers are stored."""
        rows, records = self.rows, np.empty(len(self), RECORD)
        records["annotator"], records["choice"], records["value"] = (
            self.number,
            np.sign(self.outcome),
            rows["value"],
        )
        records["left"], records["right"] = rows["left"], np.where(rows["right"] < 0, ZERO, rows["right"])
        return records
