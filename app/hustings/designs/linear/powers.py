"""The tally for a moment of any order, by any estimator."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hustings.designs.base import Scope
from hustings.designs.linear.checks import AssumptionCheck
from hustings.designs.linear.space import Space
from hustings.designs.linear.tally import SHOWN_ENTRIES, LinearTally, Units, split_for_nuisance
from hustings.questions.base import Json
from hustings.schemas.problem import not_identifiable
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.directions import spectral
from hustings.stats.directions.estimators import Block, Estimator, Graded, KWise, TwoQuery
from hustings.stats.directions.forms import Forms, Tensors

_MOST_NUMBERS = 21_000_000
"""The most numbers to hold for one annotator. Only the widest tensors leave some of their answers unused."""


class ChosenEstimator(NamedTuple):
    """The best guess, and the others that the bounds allow for when the answers had to choose it."""

    estimator: Estimator
    plausible: Sequence[Estimator]  # one of these is unbiased; empty if there is no telling
    guarantee: Guarantee  # what is left after choosing them


class PowerTally(LinearTally):
    def __init__(
        self, space: Space, forms: Forms, estimator: Estimator, checks: Sequence[AssumptionCheck]
    ) -> None:
        super().__init__(space, estimator, checks, forms.width((estimator.order + 1) // 2))
        self.forms = forms
        self.sums = [np.zeros(forms.width(degree)) for degree in estimator.degrees]
        self.types = np.zeros(space.dimension)
        self.second = None  # which bounds the variance of the other orders
        if estimator.order != 2:
            self.second = PowerTally(space, Tensors(space.dimension), KWise(estimator.responses, 2), [])

    def add_block(self, block: Block, sign: int) -> None:
        if len(block.signs) > (most := _MOST_NUMBERS // self.width):
            block = Block(block.directions[:most], block.signs[:most], block.strong[:most], block.weight)
        super().add_block(block, sign)

    def _add_block(self, block: Block, sign: int) -> None:
        for total, term in zip(self.sums, self.estimator.terms(self.forms, block), strict=True):
            total += sign * block.weight * term
        if self.second:
            self.second.add_block(block, sign)
        else:
            signs, directions = block.signs.ravel(), block.directions.reshape(-1, self.space.dimension)
            factor = sign * block.weight * self.estimator.responses.length / len(block.signs)
            self.types += signs @ directions * factor

    def _choose(self, guarantee: Guarantee) -> ChosenEstimator | None:
        return ChosenEstimator(self.estimator, [self.estimator], guarantee)

    def moment(self, scope: Scope, guarantee: Guarantee) -> Intervals:
        if scope.numbers is None and not isinstance(self.forms, Tensors):
            raise not_identifiable(
                f"Order {self.estimator.order} in {self.space.dimension} dimensions is too large to keep for "
                "every vector. Add the candidates to the study, which needs no further answers."
            )
        return super().moment(scope, guarantee)

    def _terms(self, vectors: Floats, numbers: Ints | None) -> Floats:
        """[terms, N] the annotators' mean of each term."""
        sums = zip(self.sums, self.estimator.degrees, strict=True)
        return (
            np.array([self.forms.at(total, degree, vectors, numbers) for total, degree in sums])
            / self.sample.weight
        )

    def _measure(self, units: Units, guarantee: Guarantee) -> Intervals | None:
        vectors, numbers = units.vectors, units.numbers
        if (choice := self._choose(guarantee)) is None:
            return None
        (estimator, plausible, guarantee), terms, second = choice, self._terms(vectors, numbers), None
        if self.second and guarantee.kind != "worst_case":
            side, guarantee = split_for_nuisance(guarantee)
            second = self.second.at_units(units, side)

        ends = [self._ends(each, each.weights @ terms, second, guarantee) for each in plausible]
        lower, upper = (np.min(ends, axis=(0, 1)), np.max(ends, axis=(0, 1))) if ends else (-np.inf, np.inf)
        estimate = estimator.weights @ terms
        if estimator.order == 2:
            estimate = self.forms.at(self._denoised(estimator).ravel(), 2, vectors, None)
        estimate = np.clip(estimate, lower, upper)

        moment = np.clip(estimate, self.lowest, 1)
        square = np.fmax(np.abs(moment) ** (2 / estimator.order), second.estimate if second else 0)
        variance = self.sample.noise_of(estimator, guarantee.panel).variance(square, moment)
        error = np.sqrt(variance / self.sample.count)
        return Intervals(estimate, np.minimum(lower, estimate), np.maximum(upper, estimate), error)

    def _ends(
        self, estimator: Estimator, mean: Floats, second: Intervals | None, guarantee: Guarantee
    ) -> list[Floats]:
        """The lower and upper bounds, if this estimator is unbiased."""
        if guarantee.kind == "worst_case":
            bound = self.sample.error_bound(estimator, guarantee)
            return [mean - bound, mean + bound]
        noise, each = self.sample.noise_of(estimator, guarantee.panel), guarantee.split(len(mean))
        return noise.bounds(estimator.order, mean, self.sample.count, second, each)

    def _tensor(self, estimator: Estimator) -> Floats:
        assert isinstance(self.forms, Tensors)
        terms = zip(estimator.weights, self.sums, estimator.degrees, strict=True)
        form = sum(
            self.forms.raised(weight * total, degree, estimator.order) for weight, total, degree in terms
        )
        return self.forms.symmetric(np.asarray(form) / self.sample.weight, estimator.order)

    def _denoised(self, estimator: Estimator) -> Floats:
        square = self.sample.noise_of(estimator).square(1 / self.space.dimension)
        entry_error = float(np.sqrt(square / (2 * self.sample.count)))
        second = self._tensor(estimator)
        trace = estimator.responses.types_square(float(second.trace()))
        return spectral.denoised(self.types / self.sample.weight, second, entry_error, trace)

    def details(self, guarantee: Guarantee) -> Json:
        left_out, guarantee = self.sample.most_left_out(guarantee)
        if not self.sample.count or (choice := self._choose(guarantee)) is None:
            return {}
        (estimator, plausible, guarantee), left_out = choice, left_out * (1 - self.lowest)
        bounds = [self.sample.error_bound(each, guarantee) for each in plausible]
        if self.space.dimension**estimator.order > SHOWN_ENTRIES:
            return {"error_bound": bounds[0] + left_out} if plausible == [estimator] else {}
        shown = (self._denoised if estimator.order == 2 else self._tensor)(estimator)
        bounds = [
            bound + _norm(shown - self._tensor(each)) for bound, each in zip(bounds, plausible, strict=True)
        ]
        return {"tensor": shown, "error_bound": min(max(bounds, default=np.inf) + left_out, 1 + _norm(shown))}

    def assumes(self) -> list[str]:
        if not isinstance(self.estimator, TwoQuery | Graded):
            return []
        model = "follow the declared response model" if self.estimator.responses.link else "have no noise"
        assumed = [f"Answers {model}, and nobody ties or skips."]
        if isinstance(self.estimator, Graded):
            assumed.append("Every annotator calls a preference strong at the same threshold.")
        return assumed


def _norm(tensor: Floats) -> float:
    """The spectral norm of a symmetric matrix, or for a tensor of another order a bound on it."""
    return float(np.abs(np.linalg.eigvalsh(tensor)).max() if tensor.ndim == 2 else np.linalg.norm(tensor))
