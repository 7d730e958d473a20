"""What a kind of study must provide. Everything outside this package is written against these classes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from hustings.designs.catalog import Catalog
from hustings.designs.history import History
from hustings.designs.rules import Rules
from hustings.questions.base import Json, Question
from hustings.questions.paper import Paper
from hustings.questions.readings import Readings
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import Problem, not_identifiable
from hustings.schemas.ranking import Estimator
from hustings.schemas.study import Settings
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.joint import Joint
from hustings.stats.leaderboard.tally import Records
from hustings.stats.plan import Outlook
from hustings.stats.population.evidence import Evidence
from hustings.stats.population.fit import FittedPopulation
from hustings.stats.raking import Shortfall


@dataclass(frozen=True)
class Scope:
    """The N candidates that a result is about."""

    ids: Sequence[str]
    numbers: Ints | None  # [N] in the catalog, or None for candidates that nobody has seen
    reach: Floats  # [N] the largest |utility| that each can have
    vectors: Floats | None = None  # [N, d] in the space of the questions, from the baseline or context mean
    linear: bool = False  # everyone's utility is a vector no longer than 1 times these
    levels: Ints | None = None  # [N, attributes] of profiles, each counted from 0
    picked_from: int | None = None  # how many there are, if these were picked by the answers

    def for_all(self, guarantee: Guarantee) -> Guarantee:
        """What their bounds must keep, to hold together with those of all that they were picked from."""
        return guarantee.split(self.picked_from / len(self.ids)) if self.picked_from else guarantee


class Tally(ABC):
    """Sums over annotators. A returning annotator is subtracted as they were, then added as they are.

    It is plain state, and may outlive its study's design in memory, so it keeps no part of that.
    """

    annotators = 0
    answers = 0
    weighs_by_all_answers: ClassVar[bool] = False
    """It is also given the answers that are not `Design.wanted`, and leaves those out by itself."""
    shortfall = Shortfall()  # what its annotators' weights miss. `View` sets it for whoever reads the tally.

    def add(self, readings: Readings, design: "Design", sign: int = 1) -> None:
        """Add whole annotators, or with `sign` -1 take them out again."""
        wanted = design.wanted(readings)
        self.annotators += sign * wanted.annotators
        self.answers += sign * int(np.count_nonzero(wanted.is_answer))
        if len(readings := readings if self.weighs_by_all_answers else wanted):
            self._add(readings, design, sign)

    @abstractmethod
    def _add(self, readings: Readings, design: Any, sign: int) -> None:
        """`design` is of the kind that made this tally."""

    def survey(self, design: Any) -> "Tally | None":
        """If its weights depend on the answers: an empty tally of what they depend on."""
        return None

    def weigh(self, survey: Any, design: Any, position: int) -> None:  # noqa: B027
        """Before anything is added: fix the weights, from the `survey` at that checkpoint."""

    def follow(self, design: Any) -> bool:
        """Take in candidates that have been added, if it can become what a rebuilt tally would be.

        A survey is asked only if its tally could.
        """
        return False


class MomentTally(Tally):
    """A tally for E[u^order]."""

    @abstractmethod
    def moment(self, scope: Scope, guarantee: Guarantee) -> Intervals:
        """Intervals that hold for all of the scope together, for all who answered, clipped to the range."""

    def unpredicted_moment(self, scope: Scope, guarantee: Guarantee) -> Intervals | None:
        """If `moment` draws on a prediction: the intervals from each candidate's own answers alone."""
        return None

    def advantage(self, scope: Scope, leader: int, guarantee: Guarantee) -> Floats | None:
        """[N] upper bounds on each moment minus that of the scope's `leader`, if tighter ones are known.

        They need to hold only for the truly best candidate, whichever the leader is: N - 1 differences.
        """
        return None

    def correlation(self, scope: Scope, places: Ints) -> Floats:
        """[places, places] of the errors in those estimates, as far as it is known."""
        return np.eye(len(places))

    def joint(self, first: "MomentTally", scope: Scope, guarantee: Guarantee) -> Joint | None:
        """For a tally of order 2: its confidence region together with the `first`, if that is known."""
        return None

    def catching_up(self, scope: Scope) -> Bools:
        """[N] the late candidates that too few have met for the others' estimates to count them."""
        return np.zeros(len(scope.ids), bool)

    def assumes(self) -> list[str]:
        """What this estimator assumes beyond its design."""
        return []

    def warnings(self) -> list[str]:
        return []

    def refuted(self) -> bool:
        """Whether the answers contradict an assumption, so that no winner may be called decided."""
        return False

    def details(self, guarantee: Guarantee) -> Json:
        """Further fields of the `moments` result."""
        return {}

    def ranking_details(self, scope: Scope) -> Json:
        """Further fields of the `ranking` result."""
        return {}


class Design(ABC):
    """Draws a study's ballots and turns their answers into readings. Immutable, and shared by threads."""

    rules: ClassVar[Rules]
    history_type: ClassVar[type[History]] = History
    _whole: "Design | None" = None

    def __init__(self, settings: Settings, catalog: Catalog, features: Floats | None, frozen: bytes) -> None:
        """`features` is [N, width] as given. `frozen` is what `freeze` returned, or empty before then."""
        self.settings, self.catalog = settings, catalog

    def about(self, contexts: Bools) -> Self:
        """The design for results about just those contexts. It draws no ballots."""
        raise not_identifiable(
            "Only a list study has results by tag, since its candidates respond to every context."
        )

    @property
    def whole(self) -> "Design":
        """The one that `about` made this from, or else itself."""
        return self._whole or self

    def wanted(self, readings: Readings) -> Readings:
        """Those in the contexts that results are about."""
        if (contexts := self.catalog.wanted) is None:
            return readings
        return readings.select(np.append(contexts, False)[readings.rows["context"]])

    def freeze(self) -> bytes:
        """Whatever must stay as it is from the first ballot on."""
        return b""

    def check_ready(self) -> None:  # noqa: B027
        """Raise a `Problem` if there is nothing to ask about."""

    def check_retirement(self, number: int) -> None:  # noqa: B027
        """Raise a `Problem` if a study that has started cannot go on without this candidate."""

    @property
    def steered(self) -> bool:
        """Whether its ballots ask more about some candidates than others, by the answers so far."""
        return False

    def history(self, papers: Iterable[Paper] = ()) -> Any:
        """The `history_type` of someone who has had these papers."""
        history = self.history_type()
        for paper in papers:
            history.add(paper, self)
        return history

    @abstractmethod
    def draw_after(self, rng: np.random.Generator, history: Any, focus: Floats | None) -> Paper | None:
        """The next ballot for someone who has completed that `history`, or None if nothing is left to ask.

        It leaves the history as it is. `focus` is each catalog candidate's share of the questions, if the
        design is `steered`.
        """

    def draw(self, rng: np.random.Generator, papers: Iterable[Paper], focus: Floats | None) -> Paper | None:
        """`draw_after` for someone who has completed these papers."""
        return self.draw_after(rng, self.history(papers), focus)

    @abstractmethod
    def can_ask(self, question: Question) -> bool:
        """Whether `draw` could have made the question, as far as it shows by itself."""

    def describe_draw(self, draw: bytes, place: int) -> Json:
        """Further fields of the question at that place, from its paper's `draw`."""
        return {}

    def describe_option(self, number: int) -> Json:
        """Further fields of an option that shows this candidate."""
        return {}

    @property
    def compares_candidates(self) -> bool:
        """Whether its answers hold comparisons of the candidates themselves."""
        return False

    @property
    def blinds(self) -> bool:
        """Whether annotators are kept from candidates' ids, which may say who wrote a response."""
        return False

    @abstractmethod
    def scope(self, context: str | None = None) -> Scope:
        """The candidates that are not retired: those of one context, where each context has its own."""

    @abstractmethod
    def unseen(self, candidates: Sequence[Candidate]) -> Scope:
        """The scope of posted candidates, whose fields have been checked."""

    @abstractmethod
    def estimator(self, order: int, asked: Estimator = "auto") -> Estimator:
        """The estimator to use for that order. Raises `not_identifiable`, with the remedy, if none can."""

    def estimators(self, highest: int) -> dict[int, Estimator]:
        """By order, from 1 for as far as the design identifies moments."""
        known = {1: self.estimator(1)}
        with suppress(Problem):
            for order in range(2, highest + 1):
                known[order] = self.estimator(order)
        return known

    @abstractmethod
    def tally(self, order: int, estimator: Estimator) -> MomentTally:
        """An empty tally, for an estimator that `estimator` returned."""

    @abstractmethod
    def assumes(self) -> list[str]:
        """What every result of this design assumes, in plain sentences."""

    @classmethod
    @abstractmethod
    def outlook(
        cls,
        settings: Settings,
        candidates: int | Sequence[Candidate],
        contexts: int,
        answers: int,
        orders: int,
        rng: np.random.Generator,
    ) -> Outlook:
        """For planning: how well so many `answers` a person would measure the first `orders` moments."""

    # Audits

    def check_auditable(self) -> None:  # noqa: B027
        """Raise a `Problem` if committees cannot be audited."""

    @abstractmethod
    def draw_pick(self, rng: np.random.Generator, audit: int, members: Sequence[int]) -> Question:
        """The question that audits a committee."""

    @abstractmethod
    def audit_scale(self, members: Ints) -> tuple[float, float]:
        """The largest reading of a pick, and at least a reading's variance as a part of that squared."""

    @abstractmethod
    def audit_readings(self, readings: Readings, picks: Ints) -> Floats:
        """For each of those rows, an unbiased reading of the picked member's utility."""

    def audit_bias(self, members: Ints) -> float:
        """The most by which the mean of `audit_readings` can miss the picked members' utility."""
        return 0

    def audit_coverage(self, readings: Readings, picks: Ints) -> Floats:
        """For each of those rows, the share of today's opponents from which its own was drawn."""
        return np.ones(len(picks))

    # The population model, which committees and segments come from

    @property
    @abstractmethod
    def model_width(self) -> int:
        """How many numbers one comparison takes in a fit."""

    @property
    def model_rows(self) -> int:
        """The most comparisons that a fit takes from one answer."""
        return 1

    def model_imports(self, imported: Records) -> Records:
        """The imported answers that a fit can take."""
        return imported[:0].copy()

    @abstractmethod
    def evidence(self, readings: Readings, imported: Records) -> Evidence:
        """For a fit, from live answers and `model_imports`."""

    @abstractmethod
    def model_utilities(self, population: FittedPopulation, scope: Scope, places: Ints) -> Floats:
        """[T, places] each fitted type's utility for those of the scope, on the scale of the readings."""

    def model_knows_candidates(self, population: FittedPopulation, scope: Scope) -> bool:
        """Whether the model can match each candidate's welfare, rather than only what features predict."""
        return True

    def one_answer_tells_all(self, scope: Scope) -> bool:
        """Whether a single answer from each person shows how people differ over the scope."""
        return False
