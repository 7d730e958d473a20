"""Loading and saving the ballots that one commit deals with, a few statements for all of them."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, bindparam, select

from hustings.questions.paper import Paper
from hustings.schemas.study import Settings
from hustings.store import bulk, log, papers, rows
from hustings.store.direct import Direct
from hustings.store.studies import StudyRecord
from hustings.store.tables import ballots


@dataclass(slots=True)
class BallotRecord:
    """See `tables.ballots`."""

    id: str
    annotator: int
    issued_at: float
    wording: int
    secret: str | None
    reissued: bool
    paper: Paper
    languages: Sequence[tuple[int, str | None]] | None = None
    """Each translation that it was handed out in, after the position that the study's log had reached."""
    timed: bool = False

    def language(self, position: float = math.inf) -> str | None:
        """The translation that was on show for the answer at that position, or is now. None: the original."""
        if not self.languages:
            return None
        return next((name for since, name in reversed(self.languages) if since < position), None)

    def switch_language(self, language: str | None, position: int) -> None:
        """From that position of the log on. An earlier language in which nothing was answered is dropped."""
        latest = self.paper.answers[-1].position if self.paper.answers else 0
        self.languages = [each for each in self.languages or () if each[0] < latest]
        if language != self.language():
            self.languages.append((position, language))

    @property
    def touched_at(self) -> float:
        return self.paper.answers[-1].at if self.paper.answers else self.issued_at


_OWN = "id", "annotator", "issued_at", "wording", "secret", "reissued", "languages", "timed"
_ALL = select(*ballots.c[*_OWN, *papers.COLUMNS])
_BY_ID = Direct(_ALL.where(bulk.among(ballots.c.id, "ids")))
_IN_ORDER = _ALL.order_by(ballots.c.annotator, ballots.c.number)
_BY_ANNOTATOR = _IN_ORDER.where(log.LISTED)
_FROM_NUMBER = Direct(_BY_ANNOTATOR.where(ballots.c.number >= bindparam("start")))
_WRITTEN = *_OWN, *papers.ISSUED, *papers.ANSWERED
_ADD = bulk.Insert(ballots, ("study", *_WRITTEN))
_SAVE_ANSWERS = bulk.Update(ballots, ("study", "id", "secret", *papers.ANSWERED))
_SAVE_REISSUES = bulk.Update(ballots, ("study", "id", "reissued", "languages"))
_own_values = attrgetter(*_OWN)


def _record(row: Any) -> BallotRecord:
    name, annotator, issued_at, wording, secret, reissued, languages, timed, *columns = row
    paper = papers.read(*columns)
    return BallotRecord(name, annotator, issued_at, wording, secret, reissued, paper, languages, timed)


def find(connection: Connection, study: StudyRecord, ids: Collection[str]) -> dict[str, BallotRecord]:
    return {row[0]: _record(row) for row in _BY_ID(connection, study=study.key, ids=list(ids))}


def any_exists(connection: Connection, study: StudyRecord, ids: Collection[str]) -> bool:
    query = select(ballots.c.id).filter_by(study=study.key).limit(1)
    return any(connection.scalar(query.where(ballots.c.id.in_(part))) for part in rows.parts(ids))


def of_annotators(
    connection: Connection, study: StudyRecord, numbers: Collection[int], start: int = 0
) -> dict[int, list[BallotRecord]]:
    """Each one's ballots in order, from that with the number `start` on."""
    found: dict[int, list[BallotRecord]] = {number: [] for number in numbers}
    for row in _FROM_NUMBER(connection, study=study.key, numbers=list(found), start=start) if found else ():
        found[row[1]].append(_record(row))
    return found


def with_checks(connection: Connection, study: StudyRecord, numbers: Collection[int]) -> list[BallotRecord]:
    """Those of these annotators' ballots that have attention checks."""
    query = _BY_ANNOTATOR.where(ballots.c.checks.is_not(None))
    return [
        _record(row)
        for part in (rows.parts(numbers) if study.check_count else ())
        for row in connection.execute(query, {"study": study.key, "numbers": part})
    ]


def every(connection: Connection, study: StudyRecord) -> Iterator[BallotRecord]:
    """By annotator, and then in order."""
    return map(_record, rows.stream(connection, _IN_ORDER.filter_by(study=study.key)))


def answered_since(connection: Connection, study: StudyRecord, position: int) -> Iterator[BallotRecord]:
    return map(
        _record, rows.stream(connection, _ALL.where(ballots.c.position > position).filter_by(study=study.key))
    )


def _values(ballot: BallotRecord, settings: Settings) -> tuple[Any, ...]:
    return *_own_values(ballot), *papers.issued(ballot.paper), *papers.answered(ballot.paper, settings)


def row(ballot: BallotRecord, settings: Settings) -> dict[str, Any]:
    """All its columns but the study."""
    return dict(zip(_WRITTEN, _values(ballot, settings), strict=True))


def add(connection: Connection, study: StudyRecord, new: Sequence[BallotRecord]) -> None:
    _ADD(connection, [(study.key, *_values(each, study.settings)) for each in new])


def save_answers(connection: Connection, study: StudyRecord, changed: Collection[BallotRecord]) -> None:
    _SAVE_ANSWERS(
        connection,
        [(study.key, each.id, each.secret, *papers.answered(each.paper, study.settings)) for each in changed],
    )


def save_reissues(connection: Connection, study: StudyRecord, changed: Collection[BallotRecord]) -> None:
    """What can change when an open ballot is handed out again."""
    _SAVE_REISSUES(connection, [(study.key, each.id, each.reissued, each.languages) for each in changed])
