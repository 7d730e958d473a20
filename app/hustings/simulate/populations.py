"""How people answer a study's questions, and the exact values that the service should then estimate."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hustings.designs.directions.space import space_of
from hustings.designs.profiles import ProfilesDesign
from hustings.questions.base import question_type
from hustings.questions.pair import reply_on_scale
from hustings.schemas.ballot import Option, PickQuestion, Question
from hustings.schemas.study import ResponseModel, Settings
from hustings.simulate.answering import Manner
from hustings.simulate.effects import true_effects
from hustings.simulate.people import People
from hustings.stats.arrays import Floats, Ints
from hustings.stats.directions.sphere import Responses
from hustings.stats.preferences import Preferences

Json = dict[str, Any]

DECIMALS = 9  # scores that differ by rounding alone are a tie


@dataclass(frozen=True)
class Truth:
    """Each person's utility for some candidates, as the service defines it."""

    ids: Sequence[str]
    utilities: Floats  # [T, C] averaged over the person's noise
    inconsistency: Floats | float = 0  # [C] the variance that noise adds to one person's utility

    @property
    def welfare(self) -> Floats:
        return np.asarray(self.utilities.mean(axis=0))

    @property
    def spread(self) -> Floats:
        return np.asarray(np.sqrt(np.maximum(self.utilities.var(axis=0) + self.inconsistency, 0)))

    def risk_adjusted(self, risk_aversion: float = 1) -> Floats:
        return self.welfare - risk_aversion * self.spread


class Population(ABC):
    """People who answer by their scores for the options, plus noise. Picks have no noise."""

    def __init__(
        self, settings: Settings, people: People, ids: Sequence[str], noise: ResponseModel | None
    ) -> None:
        self.settings, self.people, self.noise = settings, people, noise
        self.numbers = {name: number for number, name in enumerate(ids)}

    @abstractmethod
    def truth(self, ids: Sequence[str], reference: Sequence[str]) -> Truth:
        """For these candidates. Lists and features studies measure them against the `reference` ones."""

    @abstractmethod
    def _score(self, person: int, candidate: str, context: str | None) -> float: ...

    @abstractmethod
    def _answer_own_question(self, person: int, question: Any, rng: np.random.Generator) -> Json:
        """To any question but an audit's."""

    def answer(self, person: int, question: Question, rng: np.random.Generator) -> Json:
        if not isinstance(question, PickQuestion):
            return self._answer_own_question(person, question, rng)
        context = question.context.id if question.context else None
        pick = self._favourite(person, question, context)
        if question.against is None or question.against.id == pick:
            return {"pick": pick}
        margin = self._score(person, pick, context) - self._score(person, question.against.id, context)
        return {"pick": pick} | self._mark(margin, 1, rng)

    def _favourite(self, person: int, question: PickQuestion, context: str | None) -> str:
        return max(question.options, key=lambda option: self._score(person, option.id, context)).id

    def _mark(self, margin: float, threshold: float, rng: np.random.Generator) -> Json:
        """An answer on the study's scale. A margin beyond the threshold is a strong one."""
        margin = round(margin, DECIMALS)
        if self.noise:
            margin += self.noise.scale * (rng.logistic() if self.noise.link == "logistic" else rng.normal())
        return reply_on_scale(margin, threshold, self.settings)


def _logistic(noise: float) -> ResponseModel | None:
    return ResponseModel(link="logistic", scale=noise) if noise else None


class DirectionPopulation(Population):
    """Unit types. `vectors` [N, d] are the candidates less the baseline, in the questions' coordinates.

    A study that declares a response model is answered by that model.
    """

    def __init__(
        self, settings: Settings, people: People, ids: Sequence[str], vectors: Floats, noise: float = 0
    ) -> None:
        super().__init__(settings, people, ids, settings.response_model or _logistic(noise))
        self.vectors, self.space = (
            vectors,
            space_of(settings.model_copy(update={"dimension": vectors.shape[1]})),
        )

    def _score(self, person: int, candidate: str, context: str | None) -> float:
        return float(self.people.types[person] @ self.vectors[self.numbers[candidate]])

    def _answer_own_question(self, person: int, question: Any, rng: np.random.Generator) -> Json:
        threshold = self.settings.threshold or len(question.direction) ** -0.5
        direction = question.direction
        if question.left:  # people read the profiles
            left, right = (np.array(_values(each)) for each in (question.left, question.right))
            direction = self.space.place(left) - self.space.place(right)
        return self._mark(float(self.people.types[person] @ direction), threshold, rng)

    def truth(self, ids: Sequence[str], reference: Sequence[str] = ()) -> Truth:
        """Noise that the study does not declare shrinks every utility by one factor."""
        utilities = self.people.types @ self.vectors[[self.numbers[name] for name in ids]].T
        if self.noise and not self.settings.response_model:
            dimension = self.vectors.shape[1]
            utilities *= Responses(dimension).length / Responses(dimension, **dict(self.noise)).length
        return Truth(ids, utilities)


def _values(option: Option) -> list[float | str]:
    return [line.value for line in option.profile or ()]


class ProfilePopulation(Population):
    """A person's type gives each level a worth, and they add those up. `profiles` is [N, A]."""

    def __init__(
        self, design: ProfilesDesign, people: People, ids: Sequence[str], profiles: Ints, noise: float = 0
    ) -> None:
        super().__init__(design.settings, people, ids, _logistic(noise))
        self.design, self.profiles = design, profiles
        self.worths = people.types @ design.levels.codes.T

    def _profile(self, name: str) -> Ints:
        """A listed candidate, or a possible profile."""
        return self.profiles[self.numbers[name]] if name in self.numbers else self.design.space.profile(name)

    def _score(self, person: int, candidate: str, context: str | None) -> float:
        return float(self.worths[person, self._profile(candidate) + self.design.levels.starts].sum())

    def _answer_own_question(self, person: int, question: Any, rng: np.random.Generator) -> Json:
        left, right = (self._places(each) for each in (question.left, question.right))
        return self._mark(float(self.worths[person, left].sum() - self.worths[person, right].sum()), 1, rng)

    def _places(self, option: Option) -> Ints:
        """Of its levels, among all."""
        both = zip(self.settings.attributes or (), _values(option), strict=True)
        return np.add([(each.levels or []).index(value) for each, value in both], self.design.levels.starts)

    @cached_property
    def effects(self) -> Floats:
        """[T, L] each person's true effects."""
        return true_effects(self.design.levels, self.worths, self.noise.scale if self.noise else 0)

    def truth(self, ids: Sequence[str], reference: Sequence[str] = ()) -> Truth:
        profiles = np.array([self._profile(name) for name in ids])
        return Truth(ids, self.effects @ self.design.levels.indicators(profiles).T)


class OptionsPopulation(Population):
    """For questions that show the candidates. `vectors` is [N, G, d]: each candidate under each of G topics.

    Where every candidate responds to every context, `topics` gives each context's. Otherwise G is 1.
    `firsts` [N] gives each candidate's first that reads alike, which people cannot tell it from.
    """

    def __init__(
        self,
        settings: Settings,
        people: People,
        ids: Sequence[str],
        vectors: Floats,
        firsts: Sequence[int],
        noise: float = 0,
        topics: Mapping[str, int] | None = None,
    ) -> None:
        super().__init__(settings, people, ids, _logistic(noise))
        self.firsts, self.topics = np.array(firsts), topics or {}
        self.vectors = vectors[self.firsts]
        self.manner = Manner(question_type(settings.ask), settings, noise)

    def _score(self, person: int, candidate: str, context: str | None) -> float:
        topic = self.topics.get(context or "", 0)
        return float(self.people.types[person] @ self.vectors[self.numbers[candidate], topic])

    def _answer_own_question(self, person: int, question: Any, rng: np.random.Generator) -> Json:
        ids, context = _option_ids(question), question.context and question.context.id
        scores = np.round([self._score(person, each, context) for each in ids], DECIMALS)
        return self.manner.ask().restate(self.manner.reply(scores, rng), ids)

    def truth(self, ids: Sequence[str], reference: Sequence[str]) -> Truth:
        own, others = (np.array([self.numbers[name] for name in each]) for each in (ids, reference))
        among = {name: place for place, name in enumerate(reference)}
        places = np.array([among.get(name, -1) for name in ids])
        contents = np.unique(self.firsts[np.r_[own, others]], return_inverse=True)[1]
        contexts = Counter(self.topics.values() or [0])
        utilities, variances = np.zeros((len(self.people.types), len(ids))), np.zeros(len(ids))
        for topic, count in contexts.items():
            scores, rivals = (
                np.round(self.people.types @ self.vectors[each, topic].T, DECIMALS) for each in (own, others)
            )
            expected, variance = self.manner.utilities(Preferences(scores, rivals, places, contents))
            utilities += count * expected
            variances += count * variance
        return Truth(ids, utilities / contexts.total(), variances / contexts.total() ** 2)


def _option_ids(question: Question) -> list[str]:
    """In the order shown, whichever of the question's fields hold them."""
    values = (each for _, field in question for each in (field if isinstance(field, list) else [field]))
    return [each.id for each in values if isinstance(each, Option)]
