"""Planning for profiles: how well effects are measured, and when a search of all profiles is decided."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, radius
from hustings.stats.levels import Levels
from hustings.stats.plan.imagined import MOST_ANNOTATORS, Findings
from hustings.stats.plan.outlook import Outlook
from hustings.stats.plan.poll import Goal

_STUDIES = 101
_GROWTH = 1.1  # from one poll to the next


def _half_width(
    outlook: Outlook, promise: Guarantee, annotators: float, ways: float, reach: float = 1
) -> float:
    """At a unit vector, for one of so many `ways`, at which utility has that `reach`."""
    moment, count = outlook.moments[0], np.asarray(float(annotators))
    if promise.kind == "worst_case":
        return moment.finite(annotators, promise)
    unit = min(1 / outlook.answers + reach**2 * (1 - 1 / outlook.answers), 1)
    return float(radius(moment.variance / count, unit / count**2, count, promise.split(ways)))


def effect_half_width(outlook: Outlook, promise: Guarantee, annotators: float) -> float:
    assert outlook.levels
    count = max(outlook.levels.counts)
    length, reach = np.sqrt((count - 1) / 2), 1 - 1 / count
    found = length * _half_width(outlook, promise, annotators, len(outlook.levels.sizes), reach / length)
    return float(min(found, reach))


@dataclass(frozen=True)
class ImaginedSearches:
    """As `ImaginedStudies`, for a winner by welfare whose regret is bounded attribute by attribute."""

    outlook: Outlook
    goal: Goal
    scatter: float  # the standard deviation of each coordinate of the mean type

    @property
    def _levels(self) -> Levels:
        assert self.outlook.levels
        return self.outlook.levels

    @cached_property
    def _normals(self) -> Floats:
        """[2, studies, L] for the true effects, and for the errors in them."""
        shape = 2, _STUDIES, self._levels.dimension
        return np.random.default_rng(0).standard_normal(shape) @ self._levels.codes.T

    def _look(self, annotators: float) -> tuple[Floats, Floats]:
        """[studies] the regret bound, and the true regret."""
        truth, levels = self.scatter * self._normals[0], self._levels
        seen = truth + self._normals[1] * np.sqrt(self.outlook.moments[0].variance / annotators)
        promise = self.goal.guarantee.split(2 * len(levels.counts))
        bound, regret = np.zeros((2, _STUDIES))
        for span, count in zip(levels.spans, levels.counts, strict=True):
            width = np.sqrt(count) * _half_width(self.outlook, promise, annotators, (count - 1) / 2)
            second, first = np.sort(seen[:, span])[:, -2:].T
            bound += np.maximum(second - first + width, 0)
            regret += (
                truth[:, span].max(axis=1) - truth[:, span][np.arange(_STUDIES), seen[:, span].argmax(axis=1)]
            )
        return np.minimum(bound, 2 * levels.reach), regret

    def annotators_needed(self, share: float) -> Floats:
        needed, annotators = np.full(_STUDIES, np.inf), 10.0
        while np.isfinite(needed).mean() <= share and annotators < MOST_ANNOTATORS:
            needed = np.minimum(
                needed, np.where(self._look(annotators)[0] <= self.goal.margin, annotators, np.inf)
            )
            annotators *= _GROWTH
        return np.asarray(np.ceil(needed))

    def findings(self, annotators: int) -> Findings:
        bound, regret = self._look(annotators)
        return Findings(
            chance_decided=float(np.mean(bound <= self.goal.margin)),
            regret_bound=float(np.median(bound)),
            chance_best=float(np.mean(regret == 0)),
            chance_within_margin=float(np.mean(regret <= self.goal.margin)),
            truly_top=float(np.mean(regret == 0)),
            expected_regret=float(regret.mean()),
            ruled_out=None,
            half_width=self.widest(annotators),
        )

    def widest(self, annotators: float) -> float:
        length, reach = float(self.outlook.reach.max()), self._levels.reach
        each = _half_width(
            self.outlook, self.goal.guarantee, annotators, self._levels.possible, reach / length
        )
        return min(length * each, reach)
