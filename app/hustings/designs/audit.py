"""The tally of an audit: readings of the welfare of the member that each annotator picks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hustings.designs.base import Design, Tally
from hustings.questions.readings import Readings
from hustings.stats.betting import BINS, add_to_histogram, betting_bounds
from hustings.stats.bounds import Guarantee, Intervals, hoeffding, most_share, radius

_BETTING_SHARE = 0.1  # of the error rate; betting is the tighter bound for a few hundred annotators or fewer


class AuditTally(Tally):
    """Sums over the picks in `audits`, which are all of one committee. Each annotator counts once."""

    def __init__(self, design: Design, audits: Sequence[int], members: Sequence[int]) -> None:
        self._audits, self._members = audits, np.array(members)
        # Readings are kept as parts of the largest possible one.
        self._largest, self._padding = design.audit_scale(self._members)
        self.asked = self.measured = 0
        self._sums = np.zeros(2)
        self._histogram = np.zeros((1, BINS))
        self._picks = np.zeros(len(members))

    def _add(self, readings: Readings, design: Design, sign: int) -> None:
        rows = np.flatnonzero(np.isin(readings.rows["audit"], self._audits))
        against, picked = readings.rows["right"][rows], readings.rows["left"]
        rows = rows[(against < 0) | ~design.catalog.retired[against]]
        self.asked += sign * len(np.unique(readings.number[rows]))
        if not len(rows := rows[picked[rows] >= 0]):
            return
        _, annotator, picks = np.unique(readings.number[rows], return_inverse=True, return_counts=True)
        means = np.bincount(annotator, design.audit_readings(readings, rows) / self._largest) / picks
        self.measured += sign * len(means)
        self._sums += sign * np.array([means.sum(), means @ means])
        add_to_histogram(self._histogram, np.zeros(len(means), np.int64), (means + 1) / 2, sign)
        self._picks += sign * (picked[rows] == self._members[:, None]) @ (1 / picks[annotator])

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
        found = found.times(np.array(self._largest)).leaving_out(skipped, -reach, reach).within(-reach, reach)
        return self.shortfall.widen(found, -reach, reach) if self.shortfall else found
