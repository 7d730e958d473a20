"""Moments of any order. Their variance follows from the design, so no sums of twice the order are kept."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hustings.designs.base import Json, Scope
from hustings.designs.directions.checks import Check, Strength
from hustings.designs.directions.space import Space
from hustings.designs.directions.tally import SHOWN_ENTRIES, DirectionsTally, Sample
from hustings.schemas.problem import not_identifiable
from hustings.stats import spectral, sphere
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals, radius
from hustings.stats.estimators import Block, Estimator, Graded, KWise
from hustings.stats.forms import Forms, Tensors

_MOST_NUMBERS = 21_000_000
"""The most numbers to hold for one annotator. Only the widest tensors leave some of their answers unused."""

_SIDE_ERROR = 10
"""A bound that only feeds another gets one part in this many of the error."""


class PowerTally(DirectionsTally):
    def __init__(self, space: Space, forms: Forms, estimator: Estimator, checks: Sequence[Check]) -> None:
        super().__init__(space, estimator, checks, forms.width((estimator.order + 1) // 2))
        self.forms = forms
        self.sums = [np.zeros(forms.width(degree)) for degree in estimator.degrees]
        self.types = np.zeros(space.dimension)
        # The second moment bounds the variance of the higher ones.
        self.second = None
        if estimator.order > 2:
            self.second = PowerTally(space, Tensors(space.dimension), KWise(estimator.responses, 2), [])

    def add_block(self, block: Block, sign: int) -> None:
        if len(block.signs) > (most := _MOST_NUMBERS // self.width):
            block = Block(block.directions[:most], block.signs[:most], block.strong[:most])
        super().add_block(block, sign)

    def _add_block(self, block: Block, sign: int) -> None:
        if self.second:
            self.second.add_block(block, sign)
        for total, term in zip(self.sums, self.estimator.terms(self.forms, block), strict=True):
            total += sign * term
        k, _, dimension = block.signed.shape
        signs, directions = block.signs.ravel(), block.directions.reshape(-1, dimension)
        self.types += signs @ directions * (sign * self.estimator.responses.length / k)

    def _plausible(self, guarantee: Guarantee) -> tuple[Estimator | None, Sequence[Estimator], Guarantee]:
        """The estimator; those of which one is unbiased, if any is known to be; and the guarantee left."""
        return self.estimator, [self.estimator], guarantee

    def moment(self, scope: Scope, guarantee: Guarantee) -> Intervals:
        if scope.numbers is None and not isinstance(self.forms, Tensors):
            raise not_identifiable(
                f"Order {self.estimator.order} in {self.space.dimension} dimensions is too large to keep for "
                "every vector. Add the candidates to the study, which needs no further answers."
            )
        return super().moment(scope, guarantee)

    def _measure(
        self, sample: Sample, vectors: Floats, numbers: Ints | None, guarantee: Guarantee
    ) -> Intervals | None:
        estimator, plausible, guarantee = self._plausible(guarantee)
        if estimator is None:
            return None
        sums = zip(self.sums, estimator.degrees, strict=True)
        terms = np.array([self.forms.at(total, degree, vectors, numbers) for total, degree in sums])
        terms /= sample.count
        second = None
        if self.second and guarantee.kind != "worst_case":
            second = self.second.at_units(vectors, None, guarantee.split(_SIDE_ERROR))
            guarantee = guarantee.split(_SIDE_ERROR / (_SIDE_ERROR - 1))

        ends = [self._ends(each, sample, each.weights @ terms, second, guarantee) for each in plausible]
        lower, upper = (np.min(ends, axis=(0, 1)), np.max(ends, axis=(0, 1))) if ends else (-np.inf, np.inf)
        estimate = estimator.weights @ terms
        if estimator.order == 2:
            estimate = self.forms.at(self._tensor(estimator, sample)[1].ravel(), 2, vectors, None)
        estimate = np.clip(estimate, lower, upper)

        noise, moment = estimator.noise(sample.answers, sample.shares), np.clip(estimate, self.lowest, 1)
        square = np.abs(moment) ** (2 / estimator.order)
        if second is not None:
            square = np.fmax(second.estimate, square)
        error = np.sqrt(np.maximum(noise.floor + noise.slope * square - moment**2, 0) / sample.count)
        return Intervals(estimate, np.minimum(lower, estimate), np.maximum(upper, estimate), error)

    def _ends(
        self,
        estimator: Estimator,
        sample: Sample,
        mean: Floats,
        second: Intervals | None,
        guarantee: Guarantee,
    ) -> list[Floats]:
        """The lower and upper bounds, if this estimator is unbiased."""
        if guarantee.kind == "worst_case":
            bound = spectral.error_bound(estimator, sample.answers, sample.annotators, guarantee)
            return [mean - bound, mean + bound]
        noise = estimator.noise(sample.answers, sample.shares)
        # The mean square is at most floor + slope * the moment, which takes a slope only at order 2.
        floor, slope = np.asarray(noise.floor), noise.slope * (estimator.order == 2)
        if second is not None:
            floor = floor + np.maximum(noise.slope * second.lower, noise.slope * second.upper)
        elif estimator.order != 2:
            floor = np.asarray(noise.most)

        def largest_variance(low: Floats | float, high: Floats | float) -> Floats:
            moment = np.clip(slope / 2, low, high)
            return np.asarray(np.maximum(floor + slope * moment - moment**2, 0))

        unit = largest_variance(self.lowest, 1) / sample.count**2
        count, guarantee, near = (
            np.asarray(sample.count),
            guarantee.split(len(mean)),
            mean.clip(self.lowest, 1),
        )

        def end(edge: int, side: int) -> Floats:
            # The variance depends on the moment, so take the largest that the interval so far allows. The
            # share left out is itself a sample, which adds to it.
            far = np.full_like(mean, edge)
            for _ in range(3):
                variance = largest_variance(np.minimum(near, far), np.maximum(near, far))
                variance += sample.left_out * (edge - near) ** 2
                far = np.clip(mean + side * radius(variance / count, unit, count, guarantee), self.lowest, 1)
            return far

        return [end(self.lowest, -1), end(1, 1)]

    def _tensor(self, estimator: Estimator, sample: Sample) -> tuple[Floats, Floats]:
        """The unbiased tensor, and the one to report."""
        assert isinstance(self.forms, Tensors)
        terms = zip(estimator.weights, self.sums, estimator.degrees, strict=True)
        form = sum(
            self.forms.raised(weight * total, degree, estimator.order) for weight, total, degree in terms
        )
        tensor = self.forms.symmetric(np.asarray(form) / sample.count, estimator.order)
        if estimator.order != 2:
            return tensor, tensor
        noise = estimator.noise(sample.answers, sample.shares)
        entry_error = np.sqrt((noise.floor + noise.slope / self.space.dimension) / (2 * sample.count))
        return tensor, spectral.denoised(self.types / sample.count, tensor, entry_error)

    def details(self, guarantee: Guarantee) -> Json:
        sample = self.sample()
        if not sample.count:
            return {}
        estimator, plausible, guarantee = self._plausible(guarantee)
        if estimator is None:
            return {}
        bounds = [
            spectral.error_bound(each, sample.answers, sample.annotators, guarantee) for each in plausible
        ]
        left_out = sample.left_out * (1 - self.lowest)
        if self.space.dimension**estimator.order > SHOWN_ENTRIES:
            return {"error_bound": bounds[0] + left_out} if plausible == [estimator] else {}
        shown = self._tensor(estimator, sample)[1]
        bounds = [
            bound + _norm(shown - self._tensor(each, sample)[0])
            for bound, each in zip(bounds, plausible, strict=True)
        ]
        bound = min(max(bounds, default=np.inf) + left_out, 1 + _norm(shown))
        return {"tensor": shown.tolist(), "error_bound": bound}

    def assumes(self) -> list[str]:
        if isinstance(self.estimator, KWise):
            return []
        model = "follow the declared response model" if self.estimator.responses.link else "have no noise"
        assumed = [f"Answers {model}, and nobody ties or skips."]
        if isinstance(self.estimator, Graded):
            assumed.append("Every annotator calls a preference strong at the same threshold.")
        return assumed


class RecoveredThresholdTally(PowerTally):
    """The graded estimator at every threshold that the share of strong answers leaves possible."""

    def __init__(
        self, space: Space, forms: Forms, estimator: Graded, checks: Sequence[Check], strength: Strength
    ) -> None:
        super().__init__(space, forms, estimator, checks)
        self.graded, self.strength = estimator, strength

    def _plausible(self, guarantee: Guarantee) -> tuple[Estimator | None, Sequence[Estimator], Guarantee]:
        dimension, order = self.space.dimension, self.estimator.order
        shares = self.strength.shares(guarantee.split(_SIDE_ERROR))
        threshold, high, low = (sphere.threshold_for(dimension, share) for share in shares)
        guarantee = guarantee.split(_SIDE_ERROR / (_SIDE_ERROR - 1))
        if shares[0] in (0, 1) or blind_spot(dimension, order, threshold, threshold):
            return None, [], guarantee
        bounded = shares[1] > 0 and shares[2] < 1 and not blind_spot(dimension, order, low, high)
        plausible = [replace(self.graded, threshold=each) for each in np.linspace(low, high, 7 * bounded)]
        return replace(self.graded, threshold=threshold), plausible, guarantee

    def details(self, guarantee: Guarantee) -> Json:
        recovered = self._plausible(guarantee)[0] if self.strength.answers else None
        return super().details(guarantee) | {"threshold": getattr(recovered, "threshold", None)}

    def warnings(self) -> list[str]:
        if not self.strength.answers:
            return super().warnings()
        dimension = self.space.dimension
        share, low, high = self.strength.shares(Guarantee("anytime", 0.005))
        thresholds = sphere.threshold_for(dimension, high), sphere.threshold_for(dimension, low)
        if share in (0, 1):
            note = [f"{share:.0%} of answers are strong, so the threshold cannot be recovered."]
        elif spot := blind_spot(dimension, self.estimator.order, *thresholds):
            note = [f"The threshold may be {spot:.3f}, a blind spot of this order, so the bounds are wide."]
        else:
            note = []
        return super().warnings() + note


def blind_spot(dimension: int, order: int, low: float, high: float) -> float | None:
    """A threshold from low to high at which graded answers say nothing about this order, if there is one."""
    degrees = () if order % 2 else range(4, order + 1, 2)
    spots = (float(spot) for degree in degrees for spot in sphere.blind_spots(dimension, degree))
    return next((spot for spot in spots if low - 1e-6 <= spot <= high + 1e-6), None)


def _norm(tensor: Floats) -> float:
    """The spectral norm of a symmetric matrix, or for a tensor of another order a bound on it."""
    return float(np.abs(np.linalg.eigvalsh(tensor)).max() if tensor.ndim == 2 else np.linalg.norm(tensor))
