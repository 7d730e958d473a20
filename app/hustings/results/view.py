"""What a result is computed from: one study, its design, and the answers of one group and tag."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self, cast

import numpy as np

from hustings.designs import kinds
from hustings.designs.base import Design, MomentTally, Scope
from hustings.designs.checkpoints import Basis, basis
from hustings.questions.base import Json
from hustings.questions.readings import Readings
from hustings.results.census import Census
from hustings.results.figures import small_team_warning
from hustings.results.weighting import Weighting, Widened, counts_to_rake, targets_of
from hustings.runtime.cache import Cached
from hustings.runtime.service import Service
from hustings.runtime.tallies import Kept, Name
from hustings.schemas.candidate import Candidate
from hustings.schemas.common import normal_id
from hustings.schemas.fields import check_fields
from hustings.schemas.problem import invalid
from hustings.schemas.ranking import Estimator
from hustings.schemas.results import ResultQuery
from hustings.stats.arrays import Floats, Ints
from hustings.stats.disclosure import Cell
from hustings.stats.leaderboard.tally import Records
from hustings.stats.raking import Counts, Weights
from hustings.store import imported, imports, log, studies, texts
from hustings.store.log import Group
from hustings.store.studies import StudyRecord
from hustings.store.texts import Words

_ONLY_IMPORTS = (
    "The study has only imported comparisons. They were not drawn at random, so they bound no welfare."
    " The leaderboard scores them."
)
_PANEL = "The result is about exactly the people who answered, and says nothing of anyone else."
_UNVERIFIED = " They are unverified: anyone with the link could answer."
_ANNOTATORS = {  # by whether they are a panel, and whether they were invited
    (False, True): "Annotators are a fair sample of the people whom the result is meant to speak for.",
    (False, False): "Annotators are a fair sample." + _UNVERIFIED,
    (True, True): _PANEL,
    (True, False): _PANEL + _UNVERIFIED,
}
_CENSUS = "census"
ALWAYS_RAKED = 20_000  # answers, up to which weights follow every one. A rebuild then costs little.
_COUNTS = Cached[Counts](("revision",))  # at a checkpoint or a step
_TO_RAKE = Cached[Counts](("version",))  # by `Basis`
_CELL_BYTES = 400
_STARTS = Cached[dict[int, Words]](("version",))


@dataclass
class View:
    """Its methods block, so use it on a pool's thread."""

    service: Service
    study: StudyRecord
    design: Design
    group: Group = ()
    tag: str | None = None  # a normal id. Only the answers about contexts that have it are read.
    weighted: bool = True  # to the study's targets, if it has any
    guarded: bool = False  # it is a viewer's, so its weights may not single anyone out
    will_do: Callable[[Any], bool] = lambda tally: False
    """Whether a tally with older weights is good enough. That may steer ballots, but never make a result."""
    position: int | None = None  # in the log, at which it last read tallies
    _address_warning: str | None = None
    _weightings: dict[int, Weighting] = field(default_factory=dict, init=False)  # by position

    @classmethod
    async def of(
        cls, service: Service, study: StudyRecord, where: Sequence[str] = (), tag: str | None = None
    ) -> Self:
        design = await service.directory.design(study, for_results=True)
        if tag is not None:
            design = await service.directory.tagged(study, design, tag := normal_id(tag))
        return cls(service, study, design, group_of(study, where), tag)

    def everyone(self) -> "View":
        """Of all annotators and all contexts."""
        return View(self.service, self.study, self.design.whole)

    @classmethod
    async def whole(cls, service: Service, study: StudyRecord) -> Self:
        """With the candidates that were added since the study closed. It is not for results or tallies."""
        return cls(service, study, await service.directory.design(study))

    @property
    def selection(self) -> tuple[Group, str | None]:
        """Which answers it reads. A cache of anything made from them must tell selections apart."""
        return self.group, self.tag

    def scope(self, context: str | None, unseen: Sequence[Candidate] | None = None) -> Scope:
        if unseen is None:
            return self.design.scope(context)
        if context is not None:
            raise invalid("Posted candidates form their own context, so leave `context` out.")
        kinds.check_candidates(self.study.settings, unseen, self.study.width)
        return self.design.unseen(unseen)

    @contextmanager
    def tallies(
        self, wanted: Mapping[Name, Callable[[], Kept]], weighted: bool = True
    ) -> Iterator[dict[Name, Kept]]:
        """See `TallyKeeper.current`. Ask for all that you need at once: blocks may not nest."""
        with self._with_census(wanted, weighted) as found:
            yield {name: found[name] for name in wanted}

    @contextmanager
    def census(self) -> Iterator[Census]:
        with self._with_census({}, weighted=False) as found:
            yield found[_CENSUS]

    @contextmanager
    def _with_census(self, wanted: Mapping[Any, Any], weighted: bool) -> Iterator[dict[Any, Any]]:
        """Every result says who it rests on, so the census is brought up to date in the same reading."""

        def weighting(position: int | None = None) -> Weighting:
            return self.weighting(position) if weighted else Weighting()

        current = self.service.tallies.current(
            self.study,
            self.design,
            self.group,
            {**wanted, _CENSUS: Census},
            wanted if weighting().weights else (),
            lambda position: weighting(position).weights,
            self._weights_on,
            self.will_do,
        )
        with current as (found, self.position):
            self._address_warning = found[_CENSUS].address_warning()
            for name in wanted:
                found[name].shortfall = weighting(self.position).shortfall
            yield found

    @contextmanager
    def moments(self, estimators: Mapping[int, Estimator]) -> Iterator[dict[int, MomentTally]]:
        """The tallies of those orders, each by an estimator that the design has named."""
        with self.tallies({key: partial(self.design.tally, *key) for key in estimators.items()}) as tallies:
            yield {
                order: cast(MomentTally, Widened(tally, order)) if tally.shortfall else tally
                for (order, _), tally in tallies.items()
            }

    def weighting(self, position: int | None = None) -> Weighting:
        """At that position in the log, by default the study's.

        A cache of anything weighted must tell `weighted` and `guarded` apart, and depend on the `version`.
        """
        targets = targets_of(self.study.settings)
        if not (targets and self.weighted):
            return Weighting()
        position = self.study.counted if position is None else position
        if position not in self._weightings:
            now, answers = self._everyone(position)
            then = self._to_rake(basis(position)) if answers > ALWAYS_RAKED else now
            self._weightings[position] = Weighting.of(then, now, now, targets, self.group, self.guarded)
        return self._weightings[position]

    def _weights_on(self, coming: Basis) -> Weights | None:
        then = self._to_rake(coming)
        return Weighting.of(then, then, then, targets_of(self.study.settings), self.group, False).weights

    def _to_rake(self, positions: Basis) -> Counts:
        cache, study, targets = self.service.cache, self.study, targets_of(self.study.settings)
        if (found := cache.get(_TO_RAKE, study, positions)) is None:
            found = counts_to_rake(self._counts(positions.checkpoint), self._counts(positions.step), targets)
            cache.put(_TO_RAKE, study, positions, found, _CELL_BYTES * len(found))
        return found

    def _counts(self, position: int) -> Counts:
        cache, key = self.service.cache, (position, len(self.study.settings.annotator_fields))
        if (found := cache.get(_COUNTS, self.study, key)) is None:
            found, _ = self._everyone(position)
            cache.put(_COUNTS, self.study, key, found, _CELL_BYTES * len(found))
        return found

    def _everyone(self, position: int) -> tuple[Counts, int]:
        """The study's annotators by their categories at that position, and their number of answers."""
        with self.service.tallies.as_of(self.study, self.design.whole, _CENSUS, Census, position) as census:
            return census.cells(len(self.study.settings.annotator_fields)), census.answers

    def weights(self, readings: Readings) -> Floats:
        """One for each annotator in the readings, about 1 on average. It is 0 where a target is."""
        if weights := self.weighting().weights:
            readings = log.weighted(readings, weights, len(self.study.settings.annotator_fields))
        return readings.annotator_weights

    def imported_weights(self, numbers: Ints) -> Floats:
        """The same for these annotators of imported answers, who count as live ones with their fields do."""
        weights = self.weighting().weights
        return weights.of(self.cells(numbers)) if weights else np.ones(len(numbers))

    def cells(self, numbers: Ints) -> list[Cell]:
        """The categories of these annotators. An anonymous one has none."""
        with self.service.database.read() as connection:
            fields = log.fields_by_number(connection, self.study.key)
        blank = (None,) * len(self.study.settings.annotator_fields)
        return [fields.get(each, blank) for each in numbers.tolist()]

    def sample(self, share: float = 1) -> Readings:
        """All answers, up to the study's position, by about that share of the annotators."""
        with self.service.database.read() as connection:
            studies.check_unchanged(connection, self.study, "revision", "edition")
            return self.design.wanted(
                log.sample(connection, self.study.key, self.group, share, self.study.counted)
            )

    def imported(self) -> Records:
        """The imported answers of the view's group and tag. An automatic judge's are not among them."""
        with self.service.database.read() as connection:
            studies.check_unchanged(connection, self.study, "revision", "edition")
            return imported.counted(connection, self.study, self.design.catalog, self.selection).records

    def starts_of_texts(self, subjects: Collection[int], most: int) -> dict[int, Words]:
        """Up to `most` characters of each. Every headline names a few, and seldom others than the last."""
        cache, study, key = self.service.cache, self.study, (*subjects, most)
        if (found := cache.get(_STARTS, study, key)) is None:
            with self.service.database.read() as connection:
                found = texts.load(connection, study.key, subjects, study.wording, most)
            cache.put(_STARTS, study, key, found, sum(each.size() for each in found.values()))
        return found

    def address_warnings(self) -> list[str]:
        """A warning, if the answers come from few addresses."""
        if self.position is None:
            with self.census() as census:
                self._address_warning = census.address_warning()
        return [self._address_warning] if self._address_warning else []

    def preamble(
        self,
        query: ResultQuery,
        annotators: int,
        answers: int,
        tallies: Sequence[MomentTally] = (),
        weighting: Weighting | None = None,
    ) -> Json:
        """The fields that every `Result` has, with what the `tallies` assume and warn of.

        `weighting` is for a result that weights its annotators by itself.
        """
        verified = self.study.settings.access == "invited"
        query, weighting = query.in_study(self.study.settings), weighting or self.weighting(self.position)
        assumes = [
            _ANNOTATORS[query.speaks_for == "panel", verified],
            *weighting.assumes(),
            *self.design.assumes(),
            *(each for tally in tallies for each in tally.assumes()),
        ]
        warnings = [each for tally in tallies for each in tally.warnings()]
        warnings += weighting.warnings(self.study.settings) + self.address_warnings()
        warnings += small_team_warning(query, annotators, answers)
        if self.study.answers == self.study.uncounted and self.study.next_import > 1:
            with self.service.database.read() as connection:
                if imports.exist(connection, self.study):
                    warnings.append(_ONLY_IMPORTS)
        return {
            "annotators": annotators,
            "answers": answers,
            "confidence": query.confidence,
            "bounds": query.bounds,
            "speaks_for": query.speaks_for,
            **weighting.fields(self.study.settings),
            "verified": verified,
            "few_addresses": self._address_warning is not None,
            "assumes": list(dict.fromkeys(assumes)),
            "warnings": list(dict.fromkeys(warnings)),
        }


def group_of(study: StudyRecord, where: Sequence[str]) -> Group:
    conditions = [condition.partition(":") for condition in where]
    given = {name: category for name, _, category in conditions}
    if len(given) < len(where) or not all(colon for _, colon, _ in conditions):
        raise invalid("Each `where` must be `field:category`, with a different field.")
    return tuple(
        (place, each) for place, each in enumerate(check_fields(study.settings, given) or ()) if each
    )
