"""A directions study's ballots, and which estimator serves each order."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from hustings.designs.base import MomentTally, Scope
from hustings.designs.catalog import Catalog
from hustings.designs.directions.checks import Consistency, Linearity, Strength, Ties
from hustings.designs.directions.rules import DirectionsRules, too_coarse
from hustings.designs.directions.space import Ranges, Steps, space_of
from hustings.designs.directions.stepped import SteppedTally
from hustings.designs.directions.threshold import RecoveredThresholdTally, blind_spot
from hustings.designs.linear import plan
from hustings.designs.linear.checks import AssumptionCheck
from hustings.designs.linear.design import ONE_ANSWER, LinearDesign
from hustings.designs.linear.powers import PowerTally
from hustings.designs.linear.tally import LinearTally, Units, vectors_of
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import not_identifiable
from hustings.schemas.ranking import Estimator
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.directions import estimators, sphere
from hustings.stats.directions.estimators import Graded, KWise, TwoQuery
from hustings.stats.directions.forms import Forms, Values
from hustings.stats.directions.rounding import BiasLimit
from hustings.stats.plan import FOLLOWED, Outlook
from hustings.stats.population.fit import FittedPopulation
from hustings.stats.population.utilities import linear_utilities

MOST_CANDIDATES_WITHOUT_TENSOR = 10_000


class DirectionsDesign(LinearDesign):
    rules = DirectionsRules()
    responses: sphere.Responses

    def __init__(self, settings: Settings, catalog: Catalog, features: Floats | None, frozen: bytes) -> None:
        super().__init__(settings, catalog, features, frozen)
        self.space, model = space_of(settings), settings.response_model
        dimension = self.space.dimension
        self.responses = sphere.Responses(dimension, **(model.model_dump() if model else {}))
        self.baseline = (
            self.space.place(np.array(settings.baseline)) if settings.baseline else np.zeros(dimension)
        )
        self.features = np.empty((0, dimension)) if features is None else features.reshape(-1, dimension)

    def _vectors(self, features: Floats) -> Floats:
        return self.space.place(features) - self.baseline

    def _scope(self, ids: Sequence[str], numbers: Ints | None, features: Floats) -> Scope:
        vectors = self._vectors(features)
        return Scope(ids, numbers, np.linalg.norm(vectors, axis=1), vectors, linear=True)

    def unseen(self, candidates: Sequence[Candidate]) -> Scope:
        return self._scope(
            [each.id for each in candidates], None, np.array([each.features for each in candidates])
        )

    def attribute_scope(self) -> Scope:
        """Each attribute's move from its middle to its maximum, whose utility is its weight."""
        names = [each.name for each in self.settings.attributes or ()]
        return Scope(names, None, np.ones(len(names)), np.eye(len(names)), linear=True)

    def assumes(self) -> list[str]:
        model = self.settings.response_model
        stepped = ", ".join(repr(each.name) for each in self.settings.attributes or () if each.step)
        steps = (
            f"People see {stepped} only in steps, which can hide small differences in taste. The bounds "
            "allow for that, and more answers do not remove the allowance."
        )
        return [
            "Each annotator's utility is linear in the features, and 0 at the baseline.",
            f"Answers follow the {model.link} response model at scale {model.scale:g}. Further noise, ties "
            "and skips shrink utility toward 0."
            if model
            else "Utility is as annotators express it: noise, ties and skips shrink it toward 0.",
            *[steps] * bool(stepped),
        ]

    def estimator(self, order: int, asked: Estimator = "auto") -> Estimator:
        if not self._has_tensor(order) and len(self.catalog) > MOST_CANDIDATES_WITHOUT_TENSOR:
            raise not_identifiable(
                f"Order {order} in {self.space.dimension} dimensions is kept candidate by candidate, for at "
                f"most {MOST_CANDIDATES_WITHOUT_TENSOR:,}. Ask for a lower order."
            )
        per_ballot, ballots = self.settings.questions_per_ballot, self.settings.ballots_per_annotator
        choices: list[Estimator] = [asked]
        if asked == "auto":
            choices = ["k_wise", "graded", "two_query"] if per_ballot == 1 else ["k_wise", "two_query"]
        # Where people may give any number of ballots, prefer an estimator that does not need them back.
        for answers in per_ballot * (ballots or 1), self.most_answers:
            for choice in choices:
                if not (obstacle := self._obstacle(order, choice, answers)):
                    return choice
        if asked == "auto":
            obstacle = ONE_ANSWER
            if self.settings.scale == "graded":
                obstacle = self._obstacle(order, "graded", answers)
            obstacle += " Ask each annotator two questions or more, or one on the graded scale."
        raise not_identifiable(obstacle)

    def _obstacle(self, order: int, estimator: Estimator, answers: float) -> str:
        """Why annotators with this many answers do not suit the estimator, or nothing if they do."""
        threshold, dimension = self.settings.threshold, self.space.dimension
        if estimator != "graded":
            needed = order if estimator == "k_wise" else 2 - order % 2
            if answers >= needed:
                return ""
            return (
                f"The {estimator} estimator of order {order} needs {needed} answers from each annotator, "
                f"and this study asks for {answers}. Raise `questions_per_ballot`, or use `auto`."
            )
        if self.settings.scale != "graded":
            return "The graded estimator needs strong and weak answers. Use a study with `scale: graded`."
        if self.settings.response_model:
            return "The graded estimator needs answers without noise. Leave out `response_model`."
        if cause := too_coarse(self.settings):
            return f"The graded estimator {cause}"
        if threshold and not 1e-9 < sphere.strong_share(dimension, threshold) < 1 - 1e-9:
            return (
                f"At the threshold {threshold:g} answers are all strong or all weak. "
                f"Choose one near {_usual_threshold(dimension):.2f}."
            )
        if threshold and blind_spot(dimension, order, threshold, threshold):
            return (
                f"The threshold {threshold:g} is a blind spot of order {order} in {dimension} dimensions: "
                "there, strength says nothing about that moment. Choose another threshold."
            )
        return ""

    def statistic(self, order: int, estimator: Estimator) -> estimators.Estimator:
        if estimator == "graded":
            threshold = self.settings.threshold or _usual_threshold(self.space.dimension)
            return Graded(self.responses, order, threshold)
        if estimator == "two_query" and order > 2:
            return TwoQuery(self.responses, order)
        return super().statistic(order, estimator)

    @cached_property
    def bias_limit(self) -> BiasLimit | None:
        """None unless some attribute is shown only in steps."""
        return self.space.bias_limit(self.responses) if isinstance(self.space, Steps) else None

    def audit_bias(self, members: Ints) -> float:
        return self.bias_limit.worst * self._longest(members) if self.bias_limit else 0

    def tally(self, order: int, estimator: Estimator) -> MomentTally:
        tally = self._tally_as_expressed(order, estimator)
        return SteppedTally(tally, self.bias_limit) if self.bias_limit else tally

    def _tally_as_expressed(self, order: int, estimator: Estimator) -> LinearTally:
        space, statistic = self.space, self.statistic(order, estimator)
        plain = isinstance(statistic, KWise)
        checks: list[AssumptionCheck] = [Linearity(space)] if isinstance(space, Ranges) else []
        if self.responses.link or not plain:
            checks.append(Consistency(self.responses, noisier_allowed=plain))
        if plain:
            return self._products(order, checks)
        checks.append(Ties())
        forms = self._forms(order)
        if isinstance(statistic, Graded):
            checks.append(strength := Strength(space.dimension, self.settings.threshold))
            if self.settings.threshold is None:
                return RecoveredThresholdTally(space, forms, statistic, checks, strength)
        return PowerTally(space, forms, statistic, checks)

    def _forms(self, order: int) -> Forms:
        if self._has_tensor(order):
            return super()._forms(order)
        return Values(Units.of(self.vectors).vectors)

    @classmethod
    def outlook(
        cls,
        settings: Settings,
        candidates: int | Sequence[Candidate],
        contexts: int,
        answers: int,
        orders: int,
        rng: np.random.Generator,
    ) -> Outlook:
        design = cls.without_candidates(settings)
        if isinstance(candidates, int):
            drawn = rng.standard_normal((min(candidates, FOLLOWED), design.space.dimension))
            count, vectors = candidates, Units.of(drawn).vectors
        else:
            count, vectors = len(candidates), vectors_of(design.unseen(candidates))
        found = plan.outlook(design, count, vectors, answers, orders)
        if limit := design.bias_limit:
            bias = limit.given(np.full(design.space.dimension, 1 / design.space.dimension))
            proviso = (
                f"Steps add about {bias * found.reach.max():.2g} either way to a range of welfare, however"
                " many answer. The plan leaves that out, so close races take longer or stay undecided."
            )
            return replace(found, proviso=proviso)
        return found

    def model_utilities(self, population: FittedPopulation, scope: Scope, places: Ints) -> Floats:
        assert scope.vectors is not None
        return linear_utilities(
            population, scope.vectors[places], expressed=self.settings.response_model is None
        )

    def one_answer_tells_all(self, scope: Scope) -> bool:
        return self.estimators(2).get(2) == "graded"


def _usual_threshold(dimension: int) -> float:
    """About 40% of answers are then strong, which suits any population and avoids the blind spots."""
    return 0.9 / math.sqrt(dimension)
