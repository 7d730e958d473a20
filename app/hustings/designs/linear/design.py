"""The ballots, audits and evidence of a study whose utilities are linear."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from hustings.designs.base import Design, Scope
from hustings.designs.catalog import Catalog
from hustings.designs.history import History
from hustings.designs.linear.checks import AssumptionCheck
from hustings.designs.linear.powers import PowerTally
from hustings.designs.linear.space import Space
from hustings.designs.linear.spread import MOST_DIMENSIONS, SpreadTally
from hustings.designs.linear.tally import SHOWN_ENTRIES, LinearTally
from hustings.designs.linear.welfare import WelfareTally
from hustings.questions.base import Json, Question
from hustings.questions.direction import Direction
from hustings.questions.paper import Paper
from hustings.questions.pick import Pick
from hustings.questions.readings import ReadingKind, Readings
from hustings.schemas.problem import not_found
from hustings.schemas.ranking import Estimator
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.directions import estimators
from hustings.stats.directions.forms import Forms, Tensors
from hustings.stats.directions.readings import ReadingShape
from hustings.stats.leaderboard.tally import Records
from hustings.stats.population.evidence import Evidence

ONE_ANSWER = "One plain answer from each person cannot tell how much people disagree."


class LinearDesign(Design):
    space: Space
    responses: ReadingShape
    features: Floats  # [N, width] of the catalog's candidates

    def __init__(self, settings: Settings, catalog: Catalog, features: Floats | None, frozen: bytes) -> None:
        super().__init__(settings, catalog, features, frozen)
        self.most_answers = settings.questions_per_ballot * (settings.ballots_per_annotator or math.inf)
        self._questions = (Direction(),) * settings.questions_per_ballot

    @classmethod
    def without_candidates(cls, settings: Settings) -> Self:
        nothing = np.zeros(0, np.int64)
        return cls(settings, Catalog([], nothing, nothing, nothing.astype(bool)), None, b"")

    def draw_after(self, rng: np.random.Generator, history: History, focus: Floats | None) -> Paper:
        return Paper(self._questions, self.space.draw(rng, len(self._questions)), history.papers)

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
        return self._scope(
            [self.catalog.ids[each] for each in active.tolist()], active, self.features[active]
        )

    @abstractmethod
    def _scope(self, ids: Sequence[str], numbers: Ints | None, features: Floats) -> Scope: ...

    @abstractmethod
    def _vectors(self, features: Floats) -> Floats:
        """[..., d] what a type is multiplied by, to give the utility of candidates with these features."""

    @cached_property
    def vectors(self) -> Floats:
        """Those of the catalog's candidates."""
        return self._vectors(self.features)

    def statistic(self, order: int, estimator: Estimator) -> estimators.Estimator:
        return estimators.KWise(self.responses, order)

    def _products(self, order: int, checks: Sequence[AssumptionCheck]) -> LinearTally:
        """An empty tally for the `k_wise` estimator."""
        if order == 1:
            return WelfareTally(self.space, self.responses, checks, self.most_answers)
        if order == 2 and self.space.dimension <= MOST_DIMENSIONS:
            return SpreadTally(self.space, self.responses, checks)
        return PowerTally(self.space, self._forms(order), estimators.KWise(self.responses, order), checks)

    def _forms(self, order: int) -> Forms:
        return Tensors(self.space.dimension)

    def _has_tensor(self, order: int) -> bool:
        return order <= 2 or self.space.dimension**order <= SHOWN_ENTRIES

    def draw_pick(self, rng: np.random.Generator, audit: int, members: Sequence[int]) -> Question:
        return Pick(tuple(rng.permutation(members).tolist()), audit=audit)

    def audit_scale(self, members: Ints) -> tuple[float, float]:
        largest = self.responses.length * self._longest(members)
        return largest or 1.0, self.responses.square / self.responses.length**2

    def _longest(self, candidates: Ints) -> float:
        return float(np.linalg.norm(self.vectors[candidates], axis=1).max())

    def audit_readings(self, readings: Readings, picks: Ints) -> Floats:
        """The mean reading of the picked vector over the questions on the pick's own ballot."""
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

    def _directions(self, readings: Readings) -> Floats:
        return self.space.directions(self.space.rows(readings))
