"""What a features study asks and can tell."""

from collections.abc import Sequence

import numpy as np

from hustings.designs.base import MomentTally, Scope
from hustings.designs.catalog import Catalog
from hustings.designs.evidence import modelled
from hustings.designs.features import plan
from hustings.designs.features.circuit import Circuit, Journey
from hustings.designs.features.rules import FeaturesRules
from hustings.designs.features.space import DEFAULT_DIMENSION, FeatureSpace, feature_map
from hustings.designs.features.tally import FeaturesScope, FeaturesTally
from hustings.designs.real_options import RealOptionsDesign
from hustings.questions.paper import Paper
from hustings.questions.readings import Readings
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import Problem, invalid
from hustings.schemas.ranking import Estimator
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.leaderboard.tally import Records
from hustings.stats.plan import Outlook
from hustings.stats.population.evidence import Evidence

MOST_WITH_OWN_COLUMN = 4_000
"""In a population fit, up to this many candidates also get a column each, for what the features miss."""


class FeaturesDesign(RealOptionsDesign):
    rules = FeaturesRules()
    history_type = Journey
    weighs_by_readings = True

    def __init__(self, settings: Settings, catalog: Catalog, features: Floats | None, frozen: bytes) -> None:
        super().__init__(settings, catalog, features, frozen)
        self.circuit = Circuit(self.asker, settings.questions_per_ballot)
        if features is None or not len(catalog):
            features = np.zeros((len(catalog), 1))
        # Where options are judged by themselves, differences between contexts matter as much as those within.
        group = self.circuit.group * self.ask.relative
        if frozen:
            self._map = np.frombuffer(frozen, "<f8").reshape(features.shape[1], -1)
        else:
            dimension = settings.dimension or DEFAULT_DIMENSION
            self._map = feature_map(features, group, catalog.is_reference, dimension)
        self.space = FeatureSpace.of(features @ self._map, catalog, self.circuit, self.ask.relative)

    def freeze(self) -> bytes:
        return self._map.astype("<f8").tobytes()

    def check_ready(self) -> None:
        if not self.circuit.askable:
            detail = "A features study needs a context with at least two candidates that differ."
            raise Problem(409, "too_few_candidates", detail)

    def check_retirement(self, number: int) -> None:
        context = int(self.catalog.context[number])
        if (
            self.circuit.reference(context).tolist() == [number]
            and np.sum(self.catalog.context == context) > 1
        ):
            detail = "One of the candidates that a context started with must stay, for later ones to meet."
            raise Problem(409, "too_few_candidates", detail)

    def draw_after(self, rng: np.random.Generator, history: Journey, focus: Floats | None) -> Paper | None:
        return self.circuit.draw(rng, history)

    @property
    def blinds(self) -> bool:
        return True

    def reference(self, context: int) -> Ints:
        return self.circuit.reference(context)

    def scope(self, context: str | None = None) -> Scope:
        contexts = self.catalog.context_ids
        if context is None and len(contexts) > 1:
            raise invalid(
                f"This study has {len(contexts)} contexts, each with its own candidates."
                f" Name one as `context`, such as {contexts[0]!r}."
            )
        number = len(contexts) - 1 if context is None else self.catalog.context_number(context)
        members = self.circuit.members(number)
        ids = [self.catalog.ids[each] for each in members.tolist()]
        reach = self.ask.reach(self.circuit.opponents[members] + 0.0, max(self.circuit.pools[number + 1], 1))
        return FeaturesScope(ids, members, reach, self.space.vectors(members), space=self.space)

    def unseen(self, candidates: Sequence[Candidate]) -> Scope:
        self.check_ready()
        vectors = np.array([candidate.features for candidate in candidates], float) @ self._map
        reach = self.ask.reach(np.full(len(candidates), len(candidates) - 1.0), len(candidates))
        ids = [candidate.id for candidate in candidates]
        return FeaturesScope(ids, None, reach, self.space.centred(vectors), space=self.space)

    def answers_needed(self, order: int) -> int:
        return self.circuit.most_needed(order)

    def tally(self, order: int, estimator: Estimator) -> MomentTally:
        return FeaturesTally(len(self.catalog), self.space.dimension, order)

    def assumes(self) -> list[str]:
        late = ["Candidates are measured against those that their context started with."]
        return [
            *(late if self.catalog.late.any() else ()),
            f"Utility is an annotator's {self.ask.utility(self.settings)}, from -1 to 1, in one context.",
            "People who answer after the candidates or contexts change are like those who answered before.",
        ]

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
        count = candidates if isinstance(candidates, int) else len(candidates)
        return plan.outlook(settings, count, max(contexts, 1), answers, orders)

    @property
    def model_width(self) -> int:
        return self.space.dimension

    def evidence(self, readings: Readings, imported: Records) -> Evidence:
        columns = len(self.catalog) if len(self.catalog) <= MOST_WITH_OWN_COLUMN else 0
        rows = modelled(readings, self.catalog.retired, columns > 0)
        return rows.evidence(self.space.differences(rows.left, rows.right), columns)
