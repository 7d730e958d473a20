"""Loading and saving the ballots that one commit deals with, a few statements for all of them."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import BindParameter, Connection, bindparam, insert, select, update

from hustings.designs.paper import Paper, pack
from hustings.schemas.fields import Fields
from hustings.schemas.problem import Problem
from hustings.store import studies
from hustings.store.catalog import numbers, parts
from hustings.store.studies import Study
from hustings.store.tables import annotators, ballots


@dataclass
class Ballot:
    id: str
    annotator: int
    number: int
    updated_at: float
    paper: Paper


@dataclass
class Annotator:
    id: str
    number: int
    fields: Fields
    client: str | None = None
    ballots: list[Ballot] = field(default_factory=list)

    @property
    def has_answered(self) -> bool:
        return bool(self.ballots) and self.ballots[0].paper.begun

    def fields_after(self, given: Fields) -> Fields:
        """Fields may be added until the first answer. One that is set never changes."""
        if self.fields and given:
            both = list(zip(self.fields, given, strict=True))
            if any(old and new and old != new for old, new in both):
                raise Problem(409, "fields_differ", f"Annotator {self.id!r} already has other fields.")
            given = [old or new for old, new in both]
        return self.fields if self.has_answered else given or self.fields


_COLUMNS = ballots.c["id", "annotator", "number", "updated_at", "slots", "draw", "committee"]
_NAMED: BindParameter[str] = bindparam("ids", expanding=True)
_FIND_BALLOTS = select(*_COLUMNS).where(ballots.c.study == bindparam("study"), ballots.c.id.in_(_NAMED))
_FIND_ANNOTATORS = (
    select(annotators.c.id, annotators.c.number, annotators.c.fields, *_COLUMNS)
    .outerjoin(ballots)
    .where(annotators.c.study == bindparam("study"), annotators.c.id.in_(_NAMED))
)
_FILL = update(ballots).where(ballots.c.id == bindparam("ballot"), ballots.c.study == bindparam("key"))
_ADD_ANNOTATORS, _ADD_BALLOTS = insert(annotators), insert(ballots)


def _ballot(
    name: str, annotator: int, number: int, at: float, slots: bytes, draw: bytes, committee: Any
) -> Ballot:
    return Ballot(name, annotator, number, at, Paper.stored(slots, draw, committee))


def find_ballots(connection: Connection, study: int, ids: Collection[str]) -> dict[str, Ballot]:
    rows = connection.execute(_FIND_BALLOTS, {"study": study, "ids": list(ids)})
    return {row[0]: _ballot(*row) for row in rows.all()}


def find_annotators(connection: Connection, study: int, ids: Collection[str]) -> dict[str, Annotator]:
    """Those of the annotators who are known, with all their ballots in order."""
    found: dict[str, Annotator] = {}
    for name, number, fields, *ballot in connection.execute(
        _FIND_ANNOTATORS, {"study": study, "ids": list(ids)}
    ).all():
        annotator = found.setdefault(name, Annotator(name, number, fields))
        if ballot[0] is not None:
            annotator.ballots.append(_ballot(*ballot))
    for annotator in found.values():
        annotator.ballots.sort(key=lambda ballot: ballot.number)
    return found


def fields_of(connection: Connection, study: int, people: Collection[int]) -> Iterator[Fields]:
    for part in parts(people):
        yield from connection.scalars(
            select(annotators.c.fields).filter_by(study=study).where(annotators.c.number.in_(part))
        )


def add_annotators(connection: Connection, study: int, new: list[Annotator], now: float) -> None:
    """The time is kept to the microsecond, as it is shown, so that a shown time selects them again."""
    if new:
        common = {"study": study, "created_at": round(now, 6), "excluded": False}
        rows = [
            {"id": each.id, "number": each.number, "fields": each.fields, "client": each.client, **common}
            for each in new
        ]
        connection.execute(_ADD_ANNOTATORS, rows)


def enrol(connection: Connection, study: Study, names: Sequence[str]) -> list[int]:
    """The numbers of these annotators, adding any strangers. The study's version stays as it is."""
    known = numbers(connection, study, annotators, names)
    counters = studies.counters(connection, study.key)
    assert counters is not None
    strangers = [name for name in names if name not in known]
    new = [Annotator(name, number, None) for number, name in enumerate(strangers, counters.arrivals)]
    add_annotators(connection, study.key, new, time.time())
    counters.arrivals += len(new)
    studies.save_counters(connection, counters)
    known |= {each.id: each.number for each in new}
    return [known[name] for name in names]


def update_annotator(connection: Connection, study: int, number: int, **values: Any) -> None:
    connection.execute(
        update(annotators).where(annotators.c.study == study, annotators.c.number == number), values
    )


def add_ballots(connection: Connection, study: int, new: list[Ballot]) -> None:
    if new:
        rows = [
            {
                "study": study,
                "id": ballot.id,
                "annotator": ballot.annotator,
                "number": ballot.number,
                "position": 0,
                "issued_at": ballot.updated_at,
                "updated_at": ballot.updated_at,
                "slots": pack(ballot.paper.slots),
                "draw": ballot.paper.draw,
                "committee": ballot.paper.committee or None,
            }
            for ballot in new
        ]
        connection.execute(_ADD_BALLOTS, rows)


def save_answers(connection: Connection, study: int, filled: Collection[Ballot]) -> None:
    if filled:
        rows = [
            {
                "key": study,
                "ballot": ballot.id,
                "slots": pack(ballot.paper.slots),
                "position": max(slot.position for slot in ballot.paper.slots),
                "updated_at": ballot.updated_at,
            }
            for ballot in filled
        ]
        connection.execute(_FILL, rows)
