"""An annotator's chance of having met a stop, when the ring changed while they were answering.

Adding or retiring candidates makes a new ring, which a returning annotator joins at random again. So their
ballots fall into legs, each on one ring. Legs are independent, and only those since a stop was added count
towards the chance of meeting it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hustings.questions.readings import Readings
from hustings.stats.arrays import Floats, Ints

DRAW = np.dtype(
    [
        ("position", "<i4"),  # on the ring, where the next paper goes on
        ("lap", "<i4"),  # how many positions still had a question for them when they joined the ring
        ("spacing", "<i4"),  # between the positions to join at
        ("ring", "<i4"),  # its length
        ("candidates", "<i4"),  # the catalog's size
    ]
)
"""A paper's `draw`. This is a storage format. Papers from the first release have only three fields."""
_SHORT_DRAW = 12  # bytes


def unpack(draws: Sequence[bytes]) -> NDArray[Any]:
    """As records of `DRAW`, with 0 in the fields that a paper lacks."""
    if not set(map(len, draws)) <= {_SHORT_DRAW, DRAW.itemsize}:
        raise ValueError("a draw has the wrong length")
    return np.frombuffer(b"".join([each.ljust(DRAW.itemsize, b"\0") for each in draws]), DRAW)


@dataclass(frozen=True)
class Legs:
    """By annotator, and then in the order answered."""

    annotator: Ints
    questions: Ints
    lap: Ints
    spacing: Ints
    ring: Ints
    candidates: Ints

    @classmethod
    def of(cls, readings: Readings, candidates_for: Callable[[Ints], Ints]) -> Self:
        """`candidates_for` tells the catalog's size from the ring's length, for papers that do not say."""
        first_rows = np.flatnonzero(np.diff(readings.ballot, prepend=-1))
        draws = unpack([readings.draws[each] for each in readings.ballot[first_rows].tolist()])
        ring = np.where(draws["ring"], draws["ring"], draws["lap"])
        candidates = np.where(draws["candidates"], draws["candidates"], candidates_for(ring))
        ballots = np.array([readings.annotator[first_rows], draws["lap"], draws["spacing"], ring, candidates])
        starts = np.flatnonzero(np.diff(ballots, prepend=-1).any(axis=0))
        questions = np.add.reduceat(readings.rows["first"].astype(np.int64), first_rows[starts])
        annotator, *fields = ballots[:, starts]
        return cls(annotator, questions, *fields)

    def exposure(self, annotator: Ints, added: Ints, length: Ints, needed: Ints) -> Floats:
        """For each annotator and stop: their chance of `needed` questions there, times their first ring.

        The stop has that `length`, and exists from when the catalog had `added` candidates. The first ring
        is the first that they were on since then. Without that factor, the few who meet a stop on a long ring
        would outweigh the many who met it on a short one.
        """
        width = max(self.candidates.max(), added.max(initial=0)) + 1
        keys = np.maximum.accumulate(self.annotator * width + self.candidates)
        end = np.searchsorted(self.annotator, annotator, "right")
        start = np.minimum(np.searchsorted(keys, annotator * width + added), end - 1)

        chance = np.empty(len(annotator))
        kinds = length * (needed.max(initial=0) + 1) + needed
        for example in np.unique(kinds, return_index=True)[1].tolist():
            alike = kinds == kinds[example]
            misses = np.append(1 - self._chances(length[example], needed[example]), 1)
            starts, first, which = np.unique(start[alike], return_index=True, return_inverse=True)
            spans = np.column_stack([starts, end[alike][first]]).ravel()
            chance[alike] = 1 - np.multiply.reduceat(misses, spans)[::2][which]
        # Legs that are each too short can add up to enough questions, by about the least of chances.
        chance = np.where(chance > 0, chance, (self.spacing / self.lap)[end - 1])
        return np.asarray(chance * self.ring[start])

    def _chances(self, length: int, needed: int) -> Floats:
        """For each leg, the share of the positions to join at that give `needed` questions of a stop."""
        spacing, spare = self.spacing, self.questions - needed
        places = spacing * (spare // spacing + (length - needed) // spacing + 1) * (spare >= 0)
        is_certain = (needed > length) | ((spare >= self.lap - length) & (spare >= 0))
        return np.where(is_certain, 1, np.minimum(places / self.lap, 1))
