"""What a features study asks, shows and can tell."""

from collections.abc import Sequence

import numpy as np

from hustings.designs.answers import Answers
from hustings.designs.base import Design, MomentTally, Scope
from hustings.designs.catalog import Catalog
from hustings.designs.features.circuit import Circuit
from hustings.designs.features.space import DEFAULT_DIMENSION, Space, feature_map
from hustings.designs.features.tally import FeaturesTally
from hustings.designs.paper import Form, Paper, Slot
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import Problem, invalid, not_identifiable
from hustings.schemas.ranking import Estimator
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats


class FeaturesDesign(Design):
    real_pairs = True

    def __init__(self, settings: Settings, catalog: Catalog, features: Floats | None, frozen: bytes) -> None:
        super().__init__(settings, catalog, features, frozen)
        self._circuit = Circuit(catalog, settings.questions_per_ballot)
        if features is None or not len(catalog):
            features = np.zeros((len(catalog), 1))
        if frozen:
            self._map = np.frombuffer(frozen, "<f8").reshape(features.shape[1], -1)
        else:
            dimension = settings.dimension or DEFAULT_DIMENSION
            self._map = feature_map(features, self._circuit.group, catalog.is_reference, dimension)
        self._space = Space.of(features @ self._map, catalog, self._circuit)

    def freeze(self) -> bytes:
        return self._map.astype("<f8").tobytes()

    def check_ready(self) -> None:
        if not self._circuit.pairs:
            detail = "A features study needs a context with at least two candidates, and would have none."
            raise Problem(409, "too_few_candidates", detail)

    def check_retirement(self, number: int) -> None:
        context = int(self.catalog.context[number])
        if (
            self._circuit.reference(context).tolist() == [number]
            and np.sum(self.catalog.context == context) > 1
        ):
            detail = "One of the candidates that a context started with must stay, for later ones to meet."
            raise Problem(409, "too_few_candidates", detail)

    def draw(self, rng: np.random.Generator, history: Sequence[Paper], focus: Floats | None) -> Paper | None:
        return self._circuit.draw(rng, history)

    def draw_pick(self, rng: np.random.Generator, audit: int, members: Sequence[int]) -> Slot:
        context = int(self.catalog.context[members[0]])
        against = int(rng.choice(self._circuit.reference(context)))
        return Slot(Form.PICK, right=against, context=context, audit=audit)

    def scope(self, context: str | None = None) -> Scope:
        contexts = self.catalog.context_ids
        if context is None and len(contexts) > 1:
            raise invalid(
                f"This study has {len(contexts)} contexts, each with its own candidates."
                f" Name one as `context`, such as {contexts[0]!r}."
            )
        number = len(contexts) - 1 if context is None else self.catalog.context_number(context)
        members = self._circuit.members(number)
        ids = [self.catalog.ids[each] for each in members.tolist()]
        return Scope(ids, members, self._space.reach[members], self._space.vectors(members), number)

    def unseen(self, candidates: Sequence[Candidate]) -> Scope:
        self.check_ready()
        vectors = np.array([candidate.features for candidate in candidates], float) @ self._map
        reach = np.full(len(candidates), 1 - 1 / len(candidates))
        return Scope([candidate.id for candidate in candidates], None, reach, vectors - vectors.mean(axis=0))

    def estimator(self, order: int, asked: Estimator = "auto") -> Estimator:
        if asked not in ("auto", "k_wise"):
            raise not_identifiable(f"The {asked} estimator needs a directions study. Use `auto`.")
        if ballots := self.settings.ballots_per_annotator:
            needed = self._circuit.most_needed(order)
            if needed > ballots * self.settings.questions_per_ballot:
                raise not_identifiable(
                    f"A moment of order {order} needs {needed} answers from one annotator, which this study"
                    " never asks. Raise `questions_per_ballot` or `ballots_per_annotator`."
                )
        return "k_wise"

    def tally(self, order: int, estimator: Estimator) -> MomentTally:
        return FeaturesTally(self.catalog, self._circuit, self._space, order)

    def assumes(self) -> list[str]:
        return [
            "Utility is an annotator's net win rate against the reference candidates of the same context,"
            " from -1 to 1.",
            "People who answer after a candidate or context is added are like those who answered before.",
        ]

    def question_vectors(self, answers: Answers) -> Floats:
        return self._space.vectors(answers.slots["left"]) - self._space.vectors(answers.slots["right"])
