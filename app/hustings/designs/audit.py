"""The tally of an audit: readings of the welfare of the member that each annotator picks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hustings.designs.answers import Answers
from hustings.designs.base import Design, Tally
from hustings.designs.directions import DirectionsDesign
from hustings.designs.paper import Form
from hustings.stats.arrays import Floats, Ints
from hustings.stats.betting import BINS, add_to_histogram, betting_bounds
from hustings.stats.bounds import Guarantee, Intervals, hoeffding, most_share, radius

_BETTING_SHARE = 0.1  # of the error rate; betting is the tighter bound for a few hundred annotators or fewer


class AuditTally(Tally):
    """Sums over the picks in `audits`, which are all of one committee. Each annotator counts once."""

    def __init__(self, design: Design, audits: Sequence[int], members: Sequence[int]) -> None:
        self._design, self._audits, self._members = design, audits, np.array(members)
        # Readings are kept as parts of the largest possible one. `_padding` is at least one's variance, and
        # more with real pairs, which tunes their bound for large counts since betting serves the small ones.
        self._largest, self._padding = 1.0, 4.0
        if isinstance(design, DirectionsDesign):
            longest = float(np.linalg.norm(design.vectors[self._members], axis=1).max())
            self._largest = design.responses.length * longest or 1.0
            self._padding = 1 / design.space.dimension
        self.asked = self.measured = 0
        self._sums = np.zeros(2)
        self._histogram = np.zeros((1, BINS))
        self._picks = np.zeros(len(members))

    def _add(self, answers: Answers, sign: int) -> None:
        slots = answers.slots
        rows = np.flatnonzero((slots["form"] == Form.PICK) & np.isin(slots["audit"], self._audits))
        against = slots["right"][rows]
        rows = rows[(against < 0) | ~self._design.catalog.retired[against]]
        self.asked += sign * len(np.unique(answers.number[rows]))
        if not len(rows := rows[slots["left"][rows] >= 0]):
            return
        _, annotator, picks = np.unique(answers.number[rows], return_inverse=True, return_counts=True)
        means = np.bincount(annotator, self._readings(answers, rows)) / picks
        self.measured += sign * len(means)
        self._sums += sign * np.array([means.sum(), means @ means])
        add_to_histogram(self._histogram, np.zeros(len(means), np.int64), (means + 1) / 2, sign)
        self._picks += sign * (slots["left"][rows] == self._members[:, None]) @ (1 / picks[annotator])

    def _readings(self, answers: Answers, rows: Ints) -> Floats:
        pick = answers.slots["left"][rows]
        if not isinstance(design := self._design, DirectionsDesign):
            return np.where(pick == answers.slots["right"][rows], 0, answers.sign[rows])
        # The mean of z over the pick's own ballot, which ends with the pick, times the picked vector.
        asked = answers.select(np.isin(answers.ballot, answers.ballot[rows])).of(Form.DIRECTION)
        ballot = np.searchsorted(answers.ballot[rows], asked.ballot)
        readings = asked.sign * np.vecdot(design.question_vectors(asked), design.vectors[pick[ballot]])
        return np.bincount(ballot, readings) / np.bincount(ballot) * (design.responses.length / self._largest)

    def picked(self) -> dict[int, float]:
        """Each member's share of those who picked one."""
        shares = np.abs(self._picks.round(9)) / max(self.measured, 1)
        return dict(zip(self._members.tolist(), shares.tolist(), strict=True)) if self.measured else {}

    def welfare(self, reach: float, guarantee: Guarantee) -> Intervals | None:
        """[1] the mean utility of the picked member, within `reach`. Whoever skipped may have any utility."""
        if not self.measured:
            return None
        if self.asked > self.measured:
            guarantee = guarantee.split(2)
        skipped = most_share(self.asked - self.measured, self.asked, guarantee)
        count = np.array([float(self.measured)])
        mean = self._sums[0] / count
        variance = np.maximum(self._sums[1] - count * mean**2, 0) / count**2
        unit = self._padding / count**2
        if guarantee.kind == "worst_case":
            found = Intervals.around(
                mean, hoeffding(1 / count**2, count, guarantee), np.sqrt(variance + unit)
            )
        else:
            width = radius(variance, unit, count, guarantee.split(1 / (1 - _BETTING_SHARE)))
            found = Intervals.around(mean, width, np.sqrt(variance + unit))
            least, most = betting_bounds(self._histogram, guarantee.error * _BETTING_SHARE)
            lower, upper = np.maximum(found.lower, 2 * least - 1), np.minimum(found.upper, 2 * most - 1)
            found = replace(found, lower=lower, upper=upper)
        return found.times(np.array(self._largest)).leaving_out(skipped, -reach, reach).within(-reach, reach)
