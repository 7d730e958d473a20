"""The tally of an audit: readings of the welfare of the member that each annotator picks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hustings.designs.base import Design, Tally
from hustings.questions.readings import Readings
from hustings.stats.betting import BINS, add_to_histogram, betting_bounds
from hustings.stats.bounds import Guarantee, Intervals, hoeffding, most_share, radius
from hustings.stats.prediction.blend import DirectMeans
from hustings.stats.tally import Cells

_BETTING_SHARE = 0.1  # of the error rate; betting is the tighter bound for a few hundred annotators or fewer
_OUTDATED = 0.9  # a pick from when a list had less than this share of its candidates says too little now
_ONLY = np.zeros(1, np.int64)


class AuditTally(Tally):
    """Sums over the picks in `audits`, which are all of one committee. Each annotator counts once.

    A panel gets a population's bounds: with a pick or two each, hardly any of the error is in who answered.
    """

    def __init__(self, design: Design, audits: Sequence[int], members: Sequence[int]) -> None:
        self._audits, self._members = audits, np.array(members)
        # Readings are kept as parts of the largest possible one.
        self._largest, self._padding = design.audit_scale(self._members)
        self._bias = design.audit_bias(self._members)
        self.asked = self.measured = 0
        self._weights = np.zeros(2)  # of those asked, and its squares
        self._means = DirectMeans(1)
        self._histogram = np.zeros((1, BINS))
        self._picks = np.zeros(len(members))
        self._unmet = 0.0  # the annotators' weights, times the share of opponents that had not yet joined
        self._is_weighted = False

    def _add(self, readings: Readings, design: Design, sign: int) -> None:
        rows = np.flatnonzero(np.isin(readings.rows["audit"], self._audits))
        against, picked = readings.rows["right"][rows], readings.rows["left"]
        rows = rows[(against < 0) | ~design.catalog.retired[against]]
        coverage = design.audit_coverage(readings, rows)
        rows, coverage = rows[coverage >= _OUTDATED], coverage[coverage >= _OUTDATED]
        asked = readings.annotator_weights[np.unique(readings.annotator[rows])]
        self.asked += sign * len(asked)
        self._weights += sign * np.array([asked.sum(), asked @ asked])
        has_pick = picked[rows] >= 0
        if not len(rows := rows[has_pick]):
            return
        people, annotator, picks = np.unique(
            readings.annotator[rows], return_inverse=True, return_counts=True
        )
        means = np.bincount(annotator, design.audit_readings(readings, rows) / self._largest) / picks
        weights, nothing = readings.annotator_weights[people], np.zeros(len(means), np.int64)
        self._unmet += sign * (1 - coverage[has_pick]) @ (weights / picks)[annotator]
        self.measured += sign * len(means)
        self._is_weighted = readings.weights is not None
        self._means.add(Cells(people, nothing, means, weights, weights), sign)
        add_to_histogram(self._histogram, nothing, (means + 1) / 2, sign)
        self._picks += sign * (picked[rows] == self._members[:, None]) @ (weights / picks)[annotator]

    def picked(self) -> dict[int, float]:
        """Each member's share of those who picked one."""
        shares = np.abs(self._picks.round(9)) / self._means.total_weight(_ONLY)
        return dict(zip(self._members.tolist(), shares.tolist(), strict=True)) if self.measured else {}

    def welfare(self, reach: float, guarantee: Guarantee) -> Intervals | None:
        """[1] the mean utility of the picked member, within `reach`. Whoever skipped may have any utility."""
        if not self.measured:
            return None
        if self.asked > self.measured:
            guarantee = guarantee.split(2)
        (asked, squares), means = self._weights, self._means.read(_ONLY)
        skipped, effective = 1 - self._means.total_weight(_ONLY)[0] / asked, asked**2 / squares
        skipped = most_share(skipped * effective * (self.asked > self.measured), effective, guarantee)
        if guarantee.kind == "worst_case":
            width = hoeffding(self._means.direct(_ONLY).concentration, np.ones(1), guarantee)
        else:
            rest = guarantee if self._is_weighted else guarantee.split(1 / (1 - _BETTING_SHARE))
            width = radius(means.variance, self._padding * means.unit, means.count, rest)
        found = Intervals.around(means.mean, width, np.sqrt(means.variance + self._padding * means.unit))
        if guarantee.kind != "worst_case" and not self._is_weighted:
            least, most = betting_bounds(self._histogram, guarantee.error * _BETTING_SHARE)
            lower, upper = np.maximum(found.lower, 2 * least - 1), np.minimum(found.upper, 2 * most - 1)
            found = replace(found, lower=lower, upper=upper)
        unmet = round(self._unmet / self._means.total_weight(_ONLY)[0], 9)
        found = found.times(np.array(self._largest))
        found = replace(found, lower=found.lower - self._bias, upper=found.upper + self._bias)
        found = found.leaving_out(unmet, -reach, reach)
        found = found.leaving_out(skipped, -reach, reach).within(-reach, reach)
        return self.shortfall.widen(found, -reach, reach) if self.shortfall else found
