"""What list and features studies share: questions that show the candidates themselves."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import ClassVar

import numpy as np

from hustings.designs.base import Design, Scope
from hustings.designs.catalog import Catalog
from hustings.designs.dealing import Dealer, Options, dealer_for
from hustings.questions.base import Ask, Question, question_type
from hustings.questions.paper import Paper
from hustings.questions.pick import Pick
from hustings.questions.readings import Readings
from hustings.schemas.problem import not_identifiable
from hustings.schemas.ranking import Estimator
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.population.fit import FittedPopulation
from hustings.stats.preferences import Preferences

MOST_OPPONENTS = 2_000  # that a fitted type's utility is taken against


@dataclass(frozen=True)
class Asker:
    """Makes a study's questions, and looks back on those that one annotator has had."""

    ask: type[Ask]
    dealer: Dealer
    catalog: Catalog

    def question(self, options: Options, context: int, reads: tuple[int, ...] | None = None) -> Question:
        return self.ask(options, context, reads, twins=self.catalog.twins_among(options, context))

    def around(
        self,
        rng: np.random.Generator,
        target: int,
        reference: Ints,
        contexts: Sequence[int],
    ) -> Question:
        """The target at a random place among opponents drawn evenly. It is a reading for the target."""
        size, options = min(max(len(reference), self.dealer.fewest), self.dealer.most), list[int]()
        while len(options) < size - 1:
            if (opponent := int(reference[rng.integers(len(reference))])) not in (target, *options):
                options.append(opponent)
        context = contexts[int(rng.integers(len(contexts)))]
        options.insert(place := int(rng.random() * size), target)
        return self.question(tuple(options), context, (place,))

    def still_askable(self, paper: Paper) -> Iterator[tuple[int, Question]]:
        """The serials and questions of an earlier paper that could still be asked."""
        for place, each in enumerate(paper.questions):
            if each.options and each.audit < 0 and self._retired.isdisjoint(each.options):
                yield paper.serial(place), each

    @cached_property
    def _retired(self) -> set[int]:
        return set(np.flatnonzero(self.catalog.retired).tolist())

    def all_alike(self, context: int, pool: int) -> int:
        """How many of a context's possible questions have options that all read alike, and are not shown."""
        if self.dealer.fewest < 2:
            return 0
        catalog, size, twins = self.catalog, int(self.dealer.size(pool)), self.catalog.twins.get(context, {})
        alike = Counter(first for each, first in twins.items() if catalog.is_reference[each])
        late = [first for each, first in twins.items() if catalog.late[each] and not catalog.retired[each]]
        return sum(comb(count, size) for count in alike.values()) + sum(
            comb(alike[each], size - 1) for each in late
        )


class RealOptionsDesign(Design):
    weighs_by_readings: ClassVar[bool] = False
    """See `Dealer.by_readings`."""

    def __init__(self, settings: Settings, catalog: Catalog, features: Floats | None, frozen: bytes) -> None:
        super().__init__(settings, catalog, features, frozen)
        self.ask: type[Ask] = question_type(settings.ask)
        self.dealer = dealer_for(settings, self.weighs_by_readings)
        self.asker = Asker(self.ask, self.dealer, catalog)

    @abstractmethod
    def reference(self, context: int) -> Ints:
        """The candidates that those of this context are measured against."""

    @property
    def compares_candidates(self) -> bool:
        return self.dealer.fewest > 1

    def can_ask(self, question: Question) -> bool:
        distinct = len(set(question.options)) == len(question.options) <= self.dealer.most
        return question.type == self.ask.type and distinct

    def estimator(self, order: int, asked: Estimator = "auto") -> Estimator:
        if asked not in ("auto", "k_wise"):
            raise not_identifiable(f"The {asked} estimator needs a directions study. Use `auto`.")
        needed, ballots = self.answers_needed(order), self.settings.ballots_per_annotator
        if ballots and needed > ballots * self.settings.questions_per_ballot:
            raise not_identifiable(
                f"Measuring how people differ, to order {order}, needs {needed} answers from each person, and"
                " this study asks for fewer. Ask more questions on a ballot, or allow more ballots."
            )
        return "k_wise"

    @abstractmethod
    def answers_needed(self, order: int) -> int:
        """How many answers one annotator must give to count towards that moment."""

    def check_auditable(self) -> None:
        if not self.ask.audited:
            raise not_identifiable(
                f"A study of {self.ask.type} questions cannot be audited, since an audit measures a net win"
                " rate. Use the committee's unaudited bounds, or a study of pairs or orders."
            )

    def draw_pick(self, rng: np.random.Generator, audit: int, members: Sequence[int]) -> Question:
        context, options = int(self.catalog.context[members[0]]), rng.permutation(members).tolist()
        options.append(int(rng.choice(self.reference(context))))
        if options[-1] not in members and (twins := self.catalog.twins_among(options, context)):
            options[-1] = options[twins[-1]]  # a member that reads like the opponent stands in for it
        return Pick(tuple(options), context, audit=audit, against=True)

    def audit_scale(self, members: Ints) -> tuple[float, float]:
        """More than a reading's variance, which suits large counts. Betting serves small ones."""
        return 1.0, 4.0

    def audit_readings(self, readings: Readings, picks: Ints) -> Floats:
        return readings.outcome[picks]

    @property
    def model_rows(self) -> int:
        return max(2 * self.dealer.most - 3, 1)

    def model_knows_candidates(self, population: FittedPopulation, scope: Scope) -> bool:
        return scope.numbers is not None and population.likings.size > 0

    def one_answer_tells_all(self, scope: Scope) -> bool:
        return len(scope.ids) <= self.dealer.most

    def model_utilities(self, population: FittedPopulation, scope: Scope, places: Ints) -> Floats:
        reference = np.arange(len(scope.ids))
        if scope.numbers is not None and (kept := self.asker.catalog.is_reference[scope.numbers]).any():
            reference = reference[kept]
        size = int(self.dealer.size(len(reference)))
        reference = reference[:: -(-len(reference) // MOST_OPPONENTS)]
        among = np.full(len(scope.ids), -1)
        among[reference] = np.arange(len(reference))
        scores, rivals = (_scores(population, scope, each) for each in (places, reference))
        return self.ask.model_utilities(
            population, Preferences(scores, rivals, among[places]), size, self.settings
        )


def _scores(population: FittedPopulation, scope: Scope, places: Ints) -> Floats:
    """[T, places] each fitted type's scores, whose differences decide its comparisons."""
    likings = population.likings
    scores = np.zeros((len(likings), len(places)))
    if scope.vectors is not None:
        scores += population.weights @ scope.vectors[places].T / population.vector_scale
    if scope.numbers is not None and likings.size:
        scores += likings[:, scope.numbers[places]]
    elif likings.size:  # what the features miss of a new candidate is like what they miss of the others
        missed = np.random.default_rng(0).permutation(likings.ravel())
        scores += missed[(np.arange(len(likings))[:, None] + len(likings) * places) % len(missed)]
    return scores
