"""What a type of question must provide. No code outside a type's module asks which type it has."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from itertools import combinations
from typing import Any, ClassVar, Final, NamedTuple

import numpy as np

from hustings.questions.readings import ReadingKind
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats
from hustings.stats.population.fit import FittedPopulation
from hustings.stats.population.utilities import win_rates
from hustings.stats.preferences import Preferences

Json = dict[str, Any]

Reply = dict[str, Any]
"""What was answered: the given fields of a `schemas.ballot.Answer`, with options named by their places."""

SKIP: Reply = {"choice": "skip"}

_MODEL_DRAWS = 8


class Reading(NamedTuple):
    """One thing that an answer says. `left` and `right` are places among the question's options, or -1."""

    kind: ReadingKind
    left: int = -1
    right: int = -1
    outcome: float = 0.0  # from -1 to 1, in favour of `left`
    value: float = math.nan  # the number that was given, if any


@dataclass(slots=True)
class Question(ABC):
    """What one annotator was asked, and how it was drawn. It never changes.

    Its fields are `Final` rather than frozen, since a frozen dataclass takes five times as long to make.
    """

    type: ClassVar[str]
    """Its name in the API, which is also the name of its module."""
    answer_fields: ClassVar[tuple[str, ...]]
    """The fields of an answer that it takes."""
    option_fields: ClassVar[tuple[str, ...]] = ()
    """Those of them that name options."""
    own_settings: ClassVar[tuple[str, ...]] = ()
    """The settings that mean something only for this type, and perhaps a few others."""
    fewest_options: ClassVar[int] = 2

    options: Final[tuple[int, ...]] = ()  # candidates' numbers in the catalog, in the order shown
    context: Final[int] = -1
    reads: Final[tuple[int, ...] | None] = None  # the places whose rivals were drawn evenly; None for all
    repeats: Final[int] = -1  # the `Paper.serial` of the same question, if this annotator was asked it before
    twins: Final[tuple[int, ...]] = ()  # if some read alike: for each option, the first place with its words
    audit: Final[int] = -1  # the audit that asks it
    against: Final[bool] = False  # the last option is not on offer, but there to be compared with
    attention: Final[int] = -1  # the attention check that it is, whose own options its `options` then name

    @property
    def visible(self) -> Sequence[int]:
        """The places of the options that are shown. Of several that read alike, the first stands for all."""
        return sorted(set(self.twins)) if self.twins else range(len(self.options))

    @property
    def is_shown(self) -> bool:
        """A draw whose answer is known already is recorded, but nobody is paid to answer it."""
        return self.repeats < 0 and len(self.visible if self.twins else self.options) >= self.fewest_options

    def validate(self, given: Json, settings: Settings, places: Callable[[], Mapping[str, int]]) -> Reply:
        """The reply in the `given` fields of an answer. `places` gives each option's place by its id.

        Raises `ValueError` with the cause.
        """
        if "reason" in given:
            if not settings.reasons:
                raise ValueError("this study does not take a `reason`")
            rest = {name: each for name, each in given.items() if name != "reason"}
            return self.validate(rest, settings, places) | {"reason": given["reason"]}
        if given == SKIP:
            return SKIP
        for name in given:
            if name not in self.answer_fields:
                raise ValueError(f"this type of question does not take `{name}`")
        try:
            reply = self._renamed(given, places()) if self.option_fields else given
        except KeyError as error:
            raise ValueError(f"{error} is not one of this question's options") from None
        self.check(reply, settings)
        return reply

    def restate(self, reply: Reply, ids: Sequence[str]) -> Json:
        """The answer as it was given, with these `ids` for the options."""
        return self._renamed(reply, ids)

    def _renamed(self, answer: Json, names: Any) -> Json:
        def rename(each: Any) -> Any:
            return [rename(part) for part in each] if isinstance(each, list) else names[each]

        return {
            field: rename(each) if field in self.option_fields else each for field, each in answer.items()
        }

    @abstractmethod
    def check(self, reply: Reply, settings: Settings) -> None:
        """Raise `ValueError` with the cause, unless the reply answers this question. It is not a skip."""

    @abstractmethod
    def show(self, options: list[Json]) -> Json:
        """The question's own fields in `schemas.ballot`, given its `visible` options."""

    def ballot_fields(self, settings: Settings) -> Json:
        """What a ballot of such questions carries besides them."""
        return {}

    def blind_ids(self, prefix: str) -> list[str]:
        """Ids for the options that say nothing about them."""
        return [f"{prefix}-{self.options.index(each) + 1}" for each in self.options]

    @abstractmethod
    def readings(self, reply: Reply, settings: Settings) -> Sequence[Reading]:
        """What the reply says. It is empty for a question that was not shown since its options read alike."""

    @abstractmethod
    def columns(self, answer: Json, options: list[Json]) -> Json:
        """The cells of a CSV export's row, given the restated answer and the `visible` options."""


@dataclass(slots=True)
class Ask(Question):
    """A type that a study's `ask` can name. Its readings define an annotator's utility."""

    usual_wording: ClassVar[str | None] = None
    """The study's `question` if it gives none, where the setting's own default would not fit."""
    chained: ClassVar[bool] = False
    """One annotator's questions form a chain, A-B, B-C, C-D. Otherwise each is a random set."""
    leaderboard_model: ClassVar[str] = "bradley_terry"
    """The model that scores its answers unless another is asked for."""
    leaderboard_assumes: ClassVar[tuple[str, ...]] = ()
    audited: ClassVar[bool] = False
    """Its utility is the net win rate, which is what an audit measures."""
    relative: ClassVar[bool] = True
    """Options are judged against each other, so one person's utilities add up to 0. Otherwise each is judged
    by itself, and its score is on the scale of utility."""
    pairwise: ClassVar[bool] = False
    """Its readings are comparisons, each of which still holds when a third option is retired."""
    allows_ties: ClassVar[bool] = True
    """An answer can say that two options are equally good."""

    @classmethod
    def size(cls, settings: Settings) -> int:
        """How many options a question has, where there are enough."""
        return settings.options_per_question

    @classmethod
    @abstractmethod
    def utility(cls, settings: Settings) -> str:
        """What an annotator's utility is, as a phrase."""

    @classmethod
    def reach(cls, opponents: Any, pool: Any) -> Any:
        """The utility of a candidate whose every reading is 1, with so many opponents in such a pool."""
        return 1 + 0 * opponents

    @classmethod
    @abstractmethod
    def variance_of_guesses(cls, settings: Settings, size: int) -> float:
        """The variance of an option's reading in a question of this size, if it is answered at random."""

    @classmethod
    @abstractmethod
    def reply(cls, scores: Floats, settings: Settings) -> Reply:
        """How someone answers who gives the options these scores. Only with `allows_ties` are any equal."""

    @classmethod
    @abstractmethod
    def utilities(cls, people: Preferences, size: int, settings: Settings) -> Floats:
        """[T, C] the utilities of people who `reply` by their scores, to questions of `size` options.

        The simulator takes its truth from this, and the plan its variances.
        """

    @classmethod
    def noisy_utilities(cls, people: Preferences, scale: float) -> tuple[Floats, Floats] | None:
        """A formula for `simulate.answering.Manner.utilities` under noise of that scale, if there is one."""
        return None

    @classmethod
    def model_utilities(
        cls, population: FittedPopulation, types: Preferences, size: int, settings: Settings
    ) -> Floats:
        """[T, C] the utilities of a fitted population's types, with its ties and averaged over its noise."""
        # Candidates that are not rivals share one error, so it does not matter which are asked for.
        own, rivals = types.labels()
        types = replace(types, contents=np.r_[np.minimum(own, len(rivals)), rivals])
        rng, deviation = np.random.default_rng(0), population.noise / math.sqrt(2)

        def errors(shape: tuple[int, int]) -> Floats:
            return rng.normal(0, deviation, (len(rivals) + 1, shape[0])).T

        middle = types.rivals.mean(axis=1, keepdims=True) - population.leniencies[:, None]
        levels = middle + population.ties.bottom, middle + population.ties.top
        draws = (types.perceived(errors).clipped(*levels) for _ in range(_MODEL_DRAWS))
        return np.asarray(sum(cls.utilities(each, size, settings) for each in draws) / _MODEL_DRAWS)


@dataclass(slots=True)
class WinRateAsk(Ask):
    """A type whose answer compares every two of its options, so that utility is the net win rate."""

    audited = pairwise = True

    @classmethod
    def utility(cls, settings: Settings) -> str:
        return "net win rate against the other candidates"

    @classmethod
    def reach(cls, opponents: Any, pool: Any) -> Any:
        """A candidate that is in the pool ties with itself."""
        return opponents / pool

    @classmethod
    def variance_of_guesses(cls, settings: Settings, size: int) -> float:
        return (size + 1) / (3 * (size - 1))

    @classmethod
    def utilities(cls, people: Preferences, size: int, settings: Settings) -> Floats:
        beaten, tied = people.beaten_and_tied()
        return np.asarray((2 * beaten + tied - people.opponents) / people.rivals.shape[1])

    @classmethod
    def model_utilities(
        cls, population: FittedPopulation, types: Preferences, size: int, settings: Settings
    ) -> Floats:
        return win_rates(population, types.scores, types.rivals)


@cache
def question_type(name: str) -> Any:
    """The class for a `type` of the API: `best_worst` is `BestWorst` in the module `best_worst`."""
    return getattr(import_module(f"hustings.questions.{name}"), name.title().replace("_", ""))


def is_skip(reply: Reply) -> bool:
    """With or without a reason."""
    return reply.get("choice") == "skip"


def comparisons(kind: ReadingKind, tiers: Sequence[int]) -> Iterator[Reading]:
    """Every two options, given each one's tier from the best down."""
    for (left, one), (right, other) in combinations(enumerate(tiers), 2):
        yield Reading(kind, left, right, (one < other) - (one > other))


def label(option: Json) -> str:
    """The words that stand for an option in a table or a training pair."""
    if "profile" in option and "text" not in option:
        return "; ".join(f"{each['name']} {each['text']}" for each in option["profile"])
    words: str = option["text" if "text" in option else "image_url" if "image_url" in option else "id"]
    return words


def listing(options: list[Json]) -> Json:
    """The CSV cells for the options of a question that has many."""
    return {"options": [each["id"] for each in options], "option_texts": list(map(label, options))}
