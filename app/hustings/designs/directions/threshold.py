"""The graded estimator without a declared threshold: at each one that the share of strong answers allows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hustings.designs.directions.checks import Strength
from hustings.designs.linear.checks import AssumptionCheck
from hustings.designs.linear.powers import ChosenEstimator, PowerTally
from hustings.designs.linear.space import Space
from hustings.designs.linear.tally import split_for_nuisance
from hustings.questions.base import Json
from hustings.stats.bounds import Guarantee
from hustings.stats.directions import sphere
from hustings.stats.directions.estimators import Graded
from hustings.stats.directions.forms import Forms

_TRIED = 7  # thresholds across their interval, over which the estimate is smooth


def blind_spot(dimension: int, order: int, low: float, high: float) -> float | None:
    """A threshold from low to high at which graded answers say nothing about this order, if there is one."""
    degrees = () if order % 2 else range(4, order + 1, 2)
    spots = (float(spot) for degree in degrees for spot in sphere.blind_spots(dimension, degree))
    return next((spot for spot in spots if low - 1e-6 <= spot <= high + 1e-6), None)


class RecoveredThresholdTally(PowerTally):
    def __init__(
        self,
        space: Space,
        forms: Forms,
        estimator: Graded,
        checks: Sequence[AssumptionCheck],
        strength: Strength,
    ) -> None:
        super().__init__(space, forms, estimator, checks)
        self.graded, self.strength = estimator, strength

    def _thresholds(self, guarantee: Guarantee) -> tuple[float, float, float]:
        """The estimate and its bounds, of which 1 goes with no strong answers and 0 with no weak ones."""
        threshold, high, low = (
            sphere.threshold_for(self.space.dimension, share) for share in self.strength.shares(guarantee)
        )
        return threshold, low, high

    def _usable(self, low: float, high: float) -> bool:
        return low > 0 and high < 1 and not blind_spot(self.space.dimension, self.graded.order, low, high)

    def _choose(self, guarantee: Guarantee) -> ChosenEstimator | None:
        side, rest = split_for_nuisance(guarantee)
        threshold, low, high = self._thresholds(side)
        if not self._usable(threshold, threshold):
            return None
        tried = np.linspace(low, high, _TRIED if self._usable(low, high) else 0)
        return ChosenEstimator(
            replace(self.graded, threshold=threshold),
            [replace(self.graded, threshold=each) for each in tried],
            rest,
        )

    def details(self, guarantee: Guarantee) -> Json:
        if not 0 < self.strength.strong < self.strength.answers:
            return {}
        return super().details(guarantee) | {"threshold": self._thresholds(guarantee)[0]}

    def warnings(self) -> list[str]:
        warnings = super().warnings()
        if self.strength.answers:
            threshold, low, high = self._thresholds(split_for_nuisance(Guarantee("anytime", 0.05))[0])
            if threshold in (0, 1):
                warnings.append("Answers are all strong or all weak, so the threshold cannot be recovered.")
            elif spot := blind_spot(self.space.dimension, self.graded.order, low, high):
                warnings.append(
                    f"The threshold may be {spot:.3f}, a blind spot where answers do not show this order."
                )
        return warnings
