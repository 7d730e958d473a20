"""Many annotators' answers as arrays: what tallies and fits are fed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hustings.designs.paper import SLOT, Form, Mark
from hustings.stats.arrays import Bools, Floats, Ints

_SIGN = np.zeros(len(Mark))
_SIGN[[Mark.LEFT, Mark.RIGHT]] = 1, -1


@dataclass(frozen=True)
class Answers:
    """S answered slots from B ballots, by annotator and then in the order asked.

    It holds all that each of its annotators had answered at some position of the log, or nothing of theirs.
    """

    slots: NDArray[Any]  # [S] of SLOT
    ballot: Ints  # [S] which of the ballots
    place: Ints  # [S] which slot of that ballot
    owners: Ints  # [B] the annotator's number in the study
    sizes: Ints  # [B] how many slots it has, answered or not
    draws: Sequence[bytes]  # [B] each paper's `draw`

    @classmethod
    def gather(cls, owners: Sequence[int], slots: Sequence[bytes], draws: Sequence[bytes]) -> Self:
        """From stored ballots, sorted by annotator and then by their order."""
        issued = cls.issued(owners, slots, draws)
        return issued.select(issued.slots["position"] > 0)

    @classmethod
    def issued(cls, owners: Sequence[int], slots: Sequence[bytes], draws: Sequence[bytes]) -> Self:
        """The same with the blank slots too."""
        sizes = np.fromiter(map(len, slots), np.int64, len(slots)) // SLOT.itemsize
        ballot = np.repeat(np.arange(len(slots)), sizes)
        place = np.arange(len(ballot)) - (np.cumsum(sizes) - sizes)[ballot]
        return cls(
            np.frombuffer(b"".join(slots), SLOT), ballot, place, np.array(owners, np.int64), sizes, draws
        )

    def select(self, kept: Bools) -> Self:
        if kept.all():
            return self
        return replace(
            self, slots=self.slots.compress(kept), ballot=self.ballot[kept], place=self.place[kept]
        )

    def until(self, position: int) -> Self:
        """As they stood at that position of the log."""
        return self.select(self.slots["position"] <= position)

    def of(self, form: Form) -> Self:
        return self.select(self.slots["form"] == form)

    def __len__(self) -> int:
        return len(self.slots)

    @cached_property
    def number(self) -> Ints:
        """[S] the annotator's number in the study."""
        return self.owners[self.ballot]

    @cached_property
    def annotator(self) -> Ints:
        """[S] the annotator, counted from 0 within these answers."""
        return np.cumsum(np.diff(self.number, prepend=self.number[:1]) != 0)

    @property
    def annotators(self) -> int:
        return int(self.annotator[-1]) + 1 if len(self) else 0

    @property
    def given(self) -> int:
        """How many answers people gave, which leaves out echoes."""
        return int(np.count_nonzero(self.slots["form"] != Form.ECHO))

    @cached_property
    def sign(self) -> Floats:
        """[S] +1 where left won, -1 where right won, and 0 otherwise."""
        return np.asarray(_SIGN[self.slots["mark"]])
