"""How often each candidate of a list has been shown, which is what late ones catch up on."""

import numpy as np

from hustings.designs.base import Design, Tally
from hustings.questions.readings import ReadingKind, Readings
from hustings.stats.arrays import Floats
from hustings.stats.focus import catch_up_shares
from hustings.stats.tally import widened


class Showings(Tally):
    def __init__(self, design: Design) -> None:
        self._counts = np.zeros(len(design.catalog))

    def _add(self, readings: Readings, design: Design, sign: int) -> None:
        readings, size = readings.of(ReadingKind.COMPARISON, ReadingKind.SCORE), len(self._counts)
        sides = np.array([readings.rows["left"], readings.rows["right"]])
        shown = np.unique((readings.question * size + sides)[sides >= 0]) % size
        self._counts += sign * np.bincount(shown, minlength=size)

    def follow(self, design: Design) -> bool:
        self._counts = widened(self._counts, max(len(design.catalog), len(self._counts)))
        return True

    def shares(self, design: Design) -> Floats:
        """Each live candidate's share of the questions, so that late ones are soon as well known as any."""
        active, length = design.catalog.active, design.settings.questions_per_ballot
        return catch_up_shares(self._counts[active], design.catalog.late[active], length)
