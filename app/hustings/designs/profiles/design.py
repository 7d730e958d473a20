"""A profiles study: its scopes of levels and profiles, its tallies and its plan."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from hustings.designs.base import MomentTally, Scope
from hustings.designs.catalog import Catalog
from hustings.designs.linear import plan
from hustings.designs.linear.design import ONE_ANSWER, LinearDesign
from hustings.designs.linear.tally import vectors_of
from hustings.designs.profiles.interactions import InteractionCheck
from hustings.designs.profiles.rules import ProfilesRules
from hustings.designs.profiles.space import ProfileSpace, level_name
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import not_identifiable
from hustings.schemas.ranking import Estimator
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.levels import Levels
from hustings.stats.plan import FOLLOWED, Outlook
from hustings.stats.population.fit import FittedPopulation

MOST_LISTED = 10_000
"""With more possible profiles than this, results search for the best instead of going through all."""

_USUAL_SQUARE = 0.45  # the squared length of a type: about 0.65 without noise, and less with it


class ProfilesDesign(LinearDesign):
    rules = ProfilesRules()
    space: ProfileSpace

    def __init__(self, settings: Settings, catalog: Catalog, features: Floats | None, frozen: bytes) -> None:
        super().__init__(settings, catalog, features, frozen)
        self.space = ProfileSpace(settings.attributes or (), settings.language)
        self.responses, width = self.levels, len(self.levels.counts)
        self.features = np.empty((0, width)) if features is None else features.reshape(-1, width)

    @property
    def levels(self) -> Levels:
        return self.space.levels

    def _vectors(self, features: Floats) -> Floats:
        return self.space.place(features)

    def _scope(self, ids: Sequence[str], numbers: Ints | None, features: Floats) -> Scope:
        reach, profiles = np.full(len(ids), self.levels.reach), features.astype(np.int64)
        return Scope(ids, numbers, reach, self._vectors(features), linear=True, levels=profiles)

    def unseen(self, candidates: Sequence[Candidate]) -> Scope:
        features = np.array([self.rules.features(self.settings, each) for each in candidates], float)
        return self._scope([each.id for each in candidates], None, features)

    def unlisted(self, profiles: Ints) -> Scope:
        """These [N, A] possible profiles. Unless they are all, they are taken to be picked by the answers."""
        scope = self._scope([self.space.name(each) for each in profiles], None, profiles.astype(float))
        return replace(scope, picked_from=self.levels.possible if self.is_searched else None)

    @property
    def is_searched(self) -> bool:
        return self.levels.possible > MOST_LISTED

    @cached_property
    def every_profile(self) -> Scope:
        assert not self.is_searched
        return self.unlisted(self.levels.every_profile())

    def level_scope(self, span: slice = slice(None)) -> Scope:
        """Each level as a candidate whose utility is its effect: all of them, or one attribute's `span`."""
        ids = [level_name(line) for line in self.space.level_lines]
        return Scope(ids[span], None, 1 - 1 / self.levels.sizes[span], self.levels.codes[span], linear=True)

    def assumes(self) -> list[str]:
        return [
            "A level's effect is the net win rate of a random profile that has it, so it depends on which"
            " other levels the study has. A profile's utility is the sum of its levels' effects."
        ]

    def estimator(self, order: int, asked: Estimator = "auto") -> Estimator:
        if asked not in ("auto", "k_wise"):
            raise not_identifiable(f"The {asked} estimator needs a directions study. Use `auto`.")
        if order > self.most_answers:
            cause = ONE_ANSWER if order == 2 else f"That takes {order} answers from each person."
            raise not_identifiable(f"{cause} Ask more questions on a ballot, or allow more ballots.")
        if not self._has_tensor(order):
            raise not_identifiable(f"Order {order} is too large to keep for so many levels.")
        return "k_wise"

    def tally(self, order: int, estimator: Estimator) -> MomentTally:
        return self._products(order, [InteractionCheck(self.space)])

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
        levels = design.levels
        if isinstance(candidates, int):
            count = min(candidates, levels.possible)
            if design.is_searched:
                profiles = levels.draw(rng, min(count, FOLLOWED))[:, 0]
            else:
                profiles = rng.permutation(levels.every_profile())[:count]
            vectors = levels.vectors(profiles)
        else:
            count, vectors = len(candidates), vectors_of(design.unseen(candidates))
        found = plan.outlook(design, count, vectors, answers, orders, _USUAL_SQUARE)
        return replace(found, levels=levels, is_searched=design.is_searched and count == levels.possible)

    def model_worths(self, population: FittedPopulation) -> Floats:
        """[T, L] what each level adds to a profile's score, for each fitted type."""
        return population.weights @ self.levels.codes.T / (self.levels.farthest * population.vector_scale)

    def model_utilities(self, population: FittedPopulation, scope: Scope, places: Ints) -> Floats:
        types = self.levels.types(self.model_worths(population), population.noise, population.ties.band)
        return types @ vectors_of(scope)[places].T
