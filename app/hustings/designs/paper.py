"""A ballot paper as it is stored: one slot per question, filled in when it is answered.

Slots are packed little-endian records. The writer handles them one by one, as `Slot`; tallies read
millions at once, as an array of `SLOT`. This layout is a storage format: changing it takes a migration.
"""

import struct
from enum import IntEnum
from typing import NamedTuple

import numpy as np


class Form(IntEnum):
    PAIR = 0
    DIRECTION = 1
    PICK = 2
    ECHO = 3  # a pair drawn again for the same annotator: not shown, since their first answer stands


class Reads(IntEnum):
    """The sides for which a pair's answer is a reading: those whose opponent was drawn uniformly."""

    NEITHER = 0
    LEFT = 1
    RIGHT = 2
    BOTH = 3


class Mark(IntEnum):
    BLANK = 0
    LEFT = 1
    RIGHT = 2
    TIE = 3
    BOTH_BAD = 4
    SKIP = 5


class Slot(NamedTuple):
    """Candidates and contexts are their numbers in the catalog, or -1.

    In a pick, `right` is the candidate to compare with and `left` becomes the favourite. A pick of the
    very candidate to compare with may be answered with no mark.
    """

    form: int
    left: int = -1
    right: int = -1
    context: int = -1
    reads: int = Reads.NEITHER
    audit: int = -1
    mark: int = Mark.BLANK  # on the difference scale, the sign of `value`
    strong: bool = False
    value: float = 0.0
    seconds: float = 0.0
    position: int = 0  # where in the study's log it was answered; 0 until then


_CODES = "BiiiBiB?dfq"
_RECORD = struct.Struct("<" + _CODES)
SLOT = np.dtype([(name, "<" + code) for name, code in zip(Slot._fields, _CODES, strict=True)])


def pack(slots: list[Slot]) -> bytes:
    return b"".join([_RECORD.pack(*slot) for slot in slots])


class Paper(NamedTuple):
    slots: list[Slot]
    draw: bytes = b""  # whatever else the design drew or drew with, in its own layout
    committee: tuple[int, ...] = ()  # the options of its pick

    @classmethod
    def stored(cls, slots: bytes, draw: bytes, committee: list[int] | None) -> "Paper":
        return cls(list(map(Slot._make, _RECORD.iter_unpack(slots))), draw, tuple(committee or ()))

    @property
    def shown(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.form != Form.ECHO]

    @property
    def answered(self) -> int:
        return sum([slot.position > 0 and slot.form != Form.ECHO for slot in self.slots]) if self.begun else 0

    @property
    def begun(self) -> bool:
        return self.slots[0].position > 0

    @property
    def complete(self) -> bool:
        return self.slots[-1].position > 0
