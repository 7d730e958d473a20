"""What a panel's welfare must lie within, whatever the answers that its members have not given."""

from typing import TYPE_CHECKING

import numpy as np

from hustings.designs.sums import options_shown
from hustings.questions.readings import ReadingKind, Readings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.runs import sums_by
from hustings.stats.tally import widened

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign


class Answered:
    """Sums over every question that was answered, however it was drawn. Nobody answers one twice."""

    def __init__(self, candidates: int) -> None:
        self._sums = np.zeros((2, candidates))  # of the matches with each candidate, and of their outcomes

    def widen(self, candidates: int) -> None:
        self._sums = widened(self._sums, candidates)

    def add(self, readings: Readings, design: "ListDesign", sign: int) -> None:
        retired = design.catalog.retired
        kept = readings.are(ReadingKind.COMPARISON, ReadingKind.SCORE) & ~readings.showing(retired)
        if design.dealer.most > 2 and (
            design.newest or retired.any()
        ):  # only those that could still be asked
            for among in ~retired, np.ones_like(retired):
                kept &= options_shown(readings, among) == design.options
        weights = readings.annotator_weights[readings.annotator]
        for side, towards in ("left", 1), ("right", -1):
            rows = kept & (readings.rows[side] >= 0)
            for sums, each in zip(self._sums, (weights, towards * weights * readings.outcome), strict=True):
                sums += sign * sums_by(readings.rows[side][rows], each[rows], len(sums))

    def limits(self, candidates: Ints, possible: float) -> tuple[Floats, Floats]:
        """From -1 to 1. `possible` is what a candidate's matches would weigh if everyone had answered all."""
        answered, outcomes = self._sums[:, candidates] / max(possible, 1e-300)
        unanswered = np.round(1 - answered, 12).clip(0)
        return outcomes - unanswered, outcomes + unanswered
