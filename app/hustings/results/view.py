"""What a result is computed from: one study, its design and one group of its annotators."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from hustings.designs import kinds
from hustings.designs.base import Design, MomentTally, Scope
from hustings.questions.base import Json
from hustings.questions.readings import Readings
from hustings.results.census import Census
from hustings.runtime.service import Service
from hustings.runtime.tallies import Kept, Name
from hustings.schemas.candidate import Candidate
from hustings.schemas.fields import check_fields
from hustings.schemas.problem import invalid
from hustings.schemas.ranking import Estimator
from hustings.schemas.results import ResultQuery
from hustings.stats.leaderboard.tally import Records
from hustings.store import imports, log, studies
from hustings.store.log import Group
from hustings.store.studies import StudyRecord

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


@dataclass
class View:
    """Its methods block, so use it on a pool's thread."""

    service: Service
    study: StudyRecord
    design: Design
    group: Group = ()
    position: int | None = None  # in the log, at which it last read tallies
    _address_warning: str | None = None

    @classmethod
    async def of(cls, service: Service, study: StudyRecord, where: Sequence[str] = ()) -> Self:
        design = await service.directory.design(study, for_results=True)
        return cls(service, study, design, group_of(study, where))

    @classmethod
    async def whole(cls, service: Service, study: StudyRecord) -> Self:
        """With the candidates that were added since the study closed. It is not for results or tallies."""
        return cls(service, study, await service.directory.design(study))

    def scope(self, context: str | None, unseen: Sequence[Candidate] | None = None) -> Scope:
        if unseen is None:
            return self.design.scope(context)
        if context is not None:
            raise invalid("Posted candidates form their own context, so leave `context` out.")
        kinds.check_candidates(self.study.settings, unseen, self.study.width)
        return self.design.unseen(unseen)

    @contextmanager
    def tallies(self, wanted: Mapping[Name, Callable[[], Kept]]) -> Iterator[dict[Name, Kept]]:
        """See `TallyKeeper.current`. Ask for all that you need at once: blocks may not nest."""
        with self._with_census(wanted) as found:
            yield {name: found[name] for name in wanted}

    @contextmanager
    def census(self) -> Iterator[Census]:
        with self._with_census({}) as found:
            yield found[_CENSUS]

    @contextmanager
    def _with_census(self, wanted: Mapping[Any, Any]) -> Iterator[dict[Any, Any]]:
        """Every result says who it rests on, so the census is brought up to date in the same reading."""
        current = self.service.tallies.current(
            self.study, self.design, self.group, {**wanted, _CENSUS: Census}
        )
        with current as (found, self.position):
            self._address_warning = found[_CENSUS].address_warning()
            yield found

    @contextmanager
    def moments(self, estimators: Mapping[int, Estimator]) -> Iterator[dict[int, MomentTally]]:
        """The tallies of those orders, each by an estimator that the design has named."""
        with self.tallies({key: partial(self.design.tally, *key) for key in estimators.items()}) as tallies:
            yield {order: tally for (order, _), tally in tallies.items()}

    def sample(self, share: float = 1) -> Readings:
        """All answers, up to the study's position, by about that share of the annotators."""
        with self.service.database.read() as connection:
            studies.check_unchanged(connection, self.study, "revision", "edition")
            return log.sample(connection, self.study.key, self.group, share, self.study.counted)

    def imported(self) -> Records:
        """The imported answers of the view's group."""
        with self.service.database.read() as connection:
            studies.check_unchanged(connection, self.study, "revision", "edition")
            return imports.counted(connection, self.study, self.group)

    def address_warnings(self) -> list[str]:
        """A warning, if the answers come from few addresses."""
        if self.position is None:
            with self.census() as census:
                self._address_warning = census.address_warning()
        return [self._address_warning] if self._address_warning else []

    def preamble(
        self, query: ResultQuery, annotators: int, answers: int, tallies: Sequence[MomentTally] = ()
    ) -> Json:
        """The fields that every `Result` has, with what the `tallies` assume and warn of."""
        verified = self.study.settings.access == "invited"
        speaks_for = query.in_study(self.study.settings).speaks_for
        assumes = [
            _ANNOTATORS[speaks_for == "panel", verified],
            *self.design.assumes(),
            *(each for tally in tallies for each in tally.assumes()),
        ]
        warnings = [each for tally in tallies for each in tally.warnings()]
        warnings += self.address_warnings()
        if self.study.answers == self.study.uncounted and self.study.next_import > 1:
            with self.service.database.read() as connection:
                if imports.exist(connection, self.study):
                    warnings.append(_ONLY_IMPORTS)
        return {
            "annotators": annotators,
            "answers": answers,
            "confidence": query.confidence,
            "bounds": query.bounds,
            "speaks_for": speaks_for,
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
