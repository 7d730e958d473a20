"""A directions study's ballots, and which estimator serves each order."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from hustings.designs.base import Design, MomentTally, Scope
from hustings.designs.catalog import Catalog
from hustings.designs.directions import plan
from hustings.designs.directions.checks import AssumptionCheck, Consistency, Linearity, Strength, Ties
from hustings.designs.directions.powers import PowerTally
from hustings.designs.directions.rules import DirectionsRules
from hustings.designs.directions.space import Profiles, Space
from hustings.designs.directions.spread import MOST_DIMENSIONS, SpreadTally
from hustings.designs.directions.tally import SHOWN_ENTRIES, units
from hustings.designs.directions.threshold import RecoveredThresholdTally, blind_spot
from hustings.designs.directions.welfare import WelfareTally
from hustings.questions.base import Json, Question
from hustings.questions.direction import Direction
from hustings.questions.paper import Paper
from hustings.questions.pick import Pick
from hustings.questions.readings import ReadingKind, Readings
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import not_found, not_identifiable
from hustings.schemas.ranking import Estimator
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.directions import estimators, sphere
from hustings.stats.directions.estimators import Graded, KWise, TwoQuery
from hustings.stats.directions.forms import Forms, Tensors, Values
from hustings.stats.leaderboard.tally import Records
from hustings.stats.plan import Outlook
from hustings.stats.population.evidence import Evidence
from hustings.stats.population.fit import FittedPopulation
from hustings.stats.population.utilities import linear_utilities

MOST_CANDIDATES_WITHOUT_TENSOR = 10_000


class DirectionsDesign(Design):
    rules = DirectionsRules()

    def __init__(self, settings: Settings, catalog: Catalog, features: Floats | None, frozen: bytes) -> None:
        super().__init__(settings, catalog, features, frozen)
        assert settings.dimension is not None
        dimension, model = settings.dimension, settings.response_model
        self.space = Profiles(settings.attributes) if settings.attributes else Space(dimension)
        self.responses = sphere.Responses(dimension, **(model.model_dump() if model else {}))
        self.baseline = (
            self.space.place(np.array(settings.baseline)) if settings.baseline else np.zeros(dimension)
        )
        self.features = np.empty((0, dimension)) if features is None else features.reshape(-1, dimension)
        self.vectors = self.space.place(self.features) - self.baseline
        self.most_answers = settings.questions_per_ballot * (settings.ballots_per_annotator or math.inf)
        self._questions = (Direction(),) * settings.questions_per_ballot

    def draw(self, rng: np.random.Generator, history: Sequence[Paper], focus: Floats | None) -> Paper:
        return Paper(self._questions, self.space.draw(rng, len(self._questions)), len(history))

    def can_ask(self, question: Question) -> bool:
        return question == Direction()

    def describe_draw(self, draw: bytes, place: int) -> Json:
        return self.space.question(draw, place) if place < len(self._questions) else {}

    def describe_option(self, number: int) -> Json:
        return self.space.describe(self.features[number])

    def scope(self, context: str | None = None) -> Scope:
        if context is not None:
            raise not_found("context", context)
        active = self.catalog.active
        return _scope([self.catalog.ids[number] for number in active.tolist()], active, self.vectors[active])

    def unseen(self, candidates: Sequence[Candidate]) -> Scope:
        vectors = self.space.place(np.array([each.features for each in candidates])) - self.baseline
        return _scope([each.id for each in candidates], None, vectors)

    def assumes(self) -> list[str]:
        model = self.settings.response_model
        return [
            "Each annotator's utility is linear in the features, and 0 at the baseline.",
            f"Answers follow the {model.link} response model at scale {model.scale:g}."
            if model
            else "Utility is as annotators express it: noise, ties and skips shrink it toward 0.",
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
            obstacle = "One plain answer per annotator cannot tell how much people disagree."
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
        return (TwoQuery if estimator == "two_query" and order > 2 else KWise)(self.responses, order)

    def tally(self, order: int, estimator: Estimator) -> MomentTally:
        space, statistic = self.space, self.statistic(order, estimator)
        plain = isinstance(statistic, KWise)
        checks: list[AssumptionCheck] = [Linearity(space)] if isinstance(space, Profiles) else []
        if self.responses.link or not plain:
            checks.append(Consistency(self.responses, noisier_allowed=plain))
        if plain and order == 1:
            return WelfareTally(space, self.responses, checks, self.most_answers)
        if plain and order == 2 and space.dimension <= MOST_DIMENSIONS:
            return SpreadTally(space, self.responses, checks)
        if not plain:
            checks.append(Ties())
        forms: Forms = Tensors(space.dimension)
        if not self._has_tensor(order):
            forms = Values(units(self.vectors, np.linalg.norm(self.vectors, axis=1)))
        if isinstance(statistic, Graded):
            checks.append(strength := Strength(space.dimension, self.settings.threshold))
            if self.settings.threshold is None:
                return RecoveredThresholdTally(space, forms, statistic, checks, strength)
        return PowerTally(space, forms, statistic, checks)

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
        nobody = np.zeros(0, bool)
        empty = cls(settings, Catalog([], np.zeros(0, np.int64), np.zeros(0, np.int64), nobody), None, b"")
        return plan.outlook(empty, candidates, answers, orders, rng)

    def draw_pick(self, rng: np.random.Generator, audit: int, members: Sequence[int]) -> Question:
        return Pick(tuple(rng.permutation(members).tolist()), audit=audit)

    def audit_scale(self, members: Ints) -> tuple[float, float]:
        longest = float(np.linalg.norm(self.vectors[members], axis=1).max())
        return self.responses.length * longest or 1.0, 1 / self.space.dimension

    def audit_readings(self, readings: Readings, picks: Ints) -> Floats:
        """The mean reading of the picked vector over the directions on the pick's own ballot."""
        asked = readings.select(np.isin(readings.ballot, readings.ballot[picks])).of(ReadingKind.DIRECTION)
        ballot = np.searchsorted(readings.ballot[picks], asked.ballot)
        picked = self.vectors[readings.rows["left"][picks][ballot]]
        each = asked.outcome * np.vecdot(self._directions(asked), picked)
        return np.asarray(np.bincount(ballot, each) / np.bincount(ballot) * self.responses.length)

    @property
    def model_width(self) -> int:
        return self.space.dimension

    def evidence(self, readings: Readings, imported: Records) -> Evidence:
        readings = readings.of(ReadingKind.DIRECTION)
        no_pairs = sparse.csr_array((len(readings), 0))
        return Evidence(readings.number, readings.grades, self._directions(readings), no_pairs)

    def model_utilities(self, population: FittedPopulation, scope: Scope, places: Ints) -> Floats:
        assert scope.vectors is not None
        return linear_utilities(
            population, scope.vectors[places], expressed=self.settings.response_model is None
        )

    def one_answer_tells_all(self, scope: Scope) -> bool:
        return self.estimators(2).get(2) == "graded"

    def _directions(self, readings: Readings) -> Floats:
        return self.space.rows(readings)[:, : self.space.dimension]

    def _has_tensor(self, order: int) -> bool:
        return order <= 2 or self.space.dimension**order <= SHOWN_ENTRIES


def _scope(ids: Sequence[str], numbers: Ints | None, vectors: Floats) -> Scope:
    return Scope(ids, numbers, np.linalg.norm(vectors, axis=1), vectors, linear=True)


def _usual_threshold(dimension: int) -> float:
    """About 40% of answers are then strong, which suits any population and avoids the blind spots."""
    return 0.9 / math.sqrt(dimension)
