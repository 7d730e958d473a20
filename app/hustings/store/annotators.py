"""A study's annotators: who they are, whether they count, and whether they hold a place."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, func, select, update

from hustings.schemas.annotator import AnnotatorQuery
from hustings.schemas.common import PageQuery, normal_id
from hustings.schemas.fields import Fields
from hustings.store import bulk, log, roster, rows, studies
from hustings.store.direct import Direct
from hustings.store.log import Group
from hustings.store.rows import AnyRow
from hustings.store.studies import StudyRecord
from hustings.store.tables import annotators, proposals

FOR_GOOD = 1e18
"""The `place_until` of someone who has given an opinion."""


class Consent(NamedTuple):
    """An agreement to the study's `consent`, as it read in that wording and translation."""

    wording: int
    language: str | None
    at: float


@dataclass
class AnnotatorRecord:
    """See `tables.annotators`."""

    id: str
    number: int = -1  # until they are stored
    fields: Fields = None
    client: str | None = None
    excluded: bool = False
    imported: bool = False
    arrived_at: float | None = None
    place_until: float = 0
    invitation: str | None = None
    consent: Sequence[Any] | None = None  # a `Consent`


COLUMNS = tuple(AnnotatorRecord.__dataclass_fields__)

_ADD = bulk.Insert(annotators, ("study", "created_at", "normal_id", *COLUMNS))
_SAVE = bulk.Update(annotators, ("study", *COLUMNS[1:]))
_INVITE = bulk.Update(annotators, ("study", "number", "invitation"))
_HOLD = bulk.Update(annotators, ("study", "number", "place_until"), f"place_until < {FOR_GOOD}")
_BY_NUMBER = Direct(
    select(*annotators.c["number", "id", "fields", "excluded", "client", "arrived_at"]).where(
        bulk.among(annotators.c.number, "numbers")
    )
)
_SOME = update(annotators).where(
    annotators.c.study == bindparam("key"), annotators.c.number.in_(bindparam("numbers", expanding=True))
)
_values = attrgetter(*COLUMNS)


def find(connection: Connection, study: StudyRecord, ids: Collection[str]) -> dict[str, AnnotatorRecord]:
    found = rows.find(connection, study.key, annotators, ids, *COLUMNS[2:])
    return {name: AnnotatorRecord(row.id, *row[2:]) for name, row in found.items()}


def spellings(connection: Connection, study: StudyRecord, name: str) -> Sequence[int]:
    """The numbers of all with this id. A study from the first release may have several spellings of one."""
    return connection.scalars(
        select(annotators.c.number).filter_by(study=study.key, normal_id=normal_id(name))
    ).all()


def by_number(connection: Connection, study: StudyRecord, numbers: Collection[int]) -> dict[int, AnyRow]:
    return {row.number: row for row in _BY_NUMBER(connection, study=study.key, numbers=list(numbers))}


def invited(connection: Connection, study: StudyRecord, number: int) -> AnyRow | None:
    """The `id` and `invitation` of the annotator with that number, if they have a personal key."""
    query = select(*annotators.c["id", "invitation"]).filter_by(study=study.key, number=number)
    return connection.execute(query.where(annotators.c.invitation.is_not(None))).first()


def set_invitations(connection: Connection, study: StudyRecord, by_number: dict[int, str]) -> None:
    _INVITE(connection, [(study.key, *each) for each in by_number.items()])


def page(
    connection: Connection, study: StudyRecord, query: PageQuery, group: Group | None
) -> tuple[Sequence[AnyRow], int | None]:
    """Everyone, or with a `group` only those who count in its results."""
    listed = select(annotators).where(*([] if group is None else log.members(group)))
    if isinstance(query, AnnotatorQuery):
        listed = listed.where(*roster.matching(query))
    return rows.page(connection, study.key, annotators, listed, query)


def consent_page(
    connection: Connection, study: StudyRecord, query: PageQuery
) -> tuple[Sequence[AnyRow], int | None]:
    listed = select(*annotators.c["number", "id", "consent"]).where(annotators.c.consent.is_not(None))
    return rows.page(connection, study.key, annotators, listed, query)


def every(connection: Connection, study: StudyRecord) -> Iterator[AnyRow]:
    return rows.stream(
        connection, select(annotators).filter_by(study=study.key).order_by(annotators.c.number)
    )


def imported_members(connection: Connection, study: StudyRecord, group: Group) -> dict[int, Fields]:
    """The fields, by number, of those whom an import has named and who count in results about `group`."""
    query = select(annotators.c.number, annotators.c.fields).filter_by(study=study.key, imported=True)
    return {row.number: row.fields for row in connection.execute(query.where(*log.members(group)))}


def add(connection: Connection, study: int, new: Sequence[AnnotatorRecord], now: float) -> None:
    _ADD(connection, [(study, now, normal_id(each.id), *_values(each)) for each in new])


def enrol(
    connection: Connection, study: StudyRecord, names: Sequence[str], imported: bool = False
) -> list[AnnotatorRecord]:
    """These annotators, with any strangers added. The study must be locked. Its version stays."""
    known, counters = find(connection, study, names), studies.counters(connection, study.key)
    assert counters is not None
    if imported:
        change(
            connection, study, [each.number for each in known.values() if not each.imported], imported=True
        )
    strangers = [name for name in names if name not in known]
    new = [
        AnnotatorRecord(name, number, imported=imported)
        for number, name in enumerate(strangers, counters.arrivals)
    ]
    add(connection, study.key, new, time.time())
    counters.arrivals += len(new)
    studies.save_counters(connection, counters)
    known |= {each.id: each for each in new}
    return [known[name] for name in names]


def change(connection: Connection, study: StudyRecord, numbers: Collection[int], **values: Any) -> None:
    for part in rows.parts(numbers):
        connection.execute(_SOME, {"key": study.key, "numbers": part, **values})


def save(connection: Connection, study: StudyRecord, people: Sequence[AnnotatorRecord]) -> None:
    _SAVE(connection, [(study.key, *_values(each)[1:]) for each in people])


def hold_places(connection: Connection, study: StudyRecord, until: dict[int, float]) -> None:
    """Set until when each of these annotators holds a place, unless they have theirs for good."""
    _HOLD(connection, [(study.key, *each) for each in until.items()])


def places_taken(
    connection: Connection, study: StudyRecord, now: float, field: str | None, but: Sequence[int] = ()
) -> Counter[str | None]:
    """By category of that field. With no field, they are all under None."""
    query = select(func.count()).where(annotators.c.study == study.key, annotators.c.excluded == False)  # noqa: E712
    query = query.where(annotators.c.place_until > now, *([annotators.c.number.not_in(but)] if but else []))
    if field is None:
        return Counter({None: connection.execute(query).scalar_one()})
    category = annotators.c.fields[list(study.settings.annotator_fields).index(field)].as_string()
    by_category = query.add_columns(category.label("category")).group_by("category")
    return Counter({name: count for count, name in connection.execute(by_category)})


def set_excluded(
    connection: Connection,
    study: StudyRecord,
    excluded: bool,
    names: Collection[str] | None,
    meeting: studies.LastingExclusion,
    among: Collection[int] | None = None,
) -> int:
    """For those who meet all the conditions, `among` any given numbers. Returns how many that changed."""
    conditions: list[ColumnElement[bool]] = []
    if names:
        conditions.append(annotators.c.normal_id.in_(set(map(normal_id, names))))
    if meeting.client:
        conditions.append(annotators.c.client == meeting.client)
    if meeting.since is not None:
        conditions.append(annotators.c.arrived_at >= meeting.since)
    if meeting.until is not None:
        conditions.append(annotators.c.arrived_at < meeting.until)
    chosen = update(annotators).filter_by(study=study.key, excluded=not excluded).where(*conditions)
    parts = (
        [chosen]
        if among is None
        else [chosen.where(annotators.c.number.in_(each)) for each in rows.parts(among)]
    )
    return sum(connection.execute(each.values(excluded=excluded)).rowcount for each in parts)


def brought_by_imports(
    connection: Connection, study: StudyRecord, among: Collection[int] | None = None
) -> set[int]:
    """Those of whom nothing is known but that an import named them. An exclusion is worth knowing."""
    unknown = [annotators.c[name].is_(None) for name in ("arrived_at", "invitation", "fields")]
    has_proposed = exists().where(
        proposals.c.study == study.key, proposals.c.annotator == annotators.c.number
    )
    query = select(annotators.c.number).filter_by(study=study.key, imported=True, excluded=False)
    chosen = [] if among is None else [annotators.c.number.in_(among)]
    return set(connection.scalars(query.where(*unknown, ~has_proposed, *chosen)))


def all_exist(connection: Connection, study: StudyRecord, numbers: Collection[int]) -> bool:
    query = select(func.count()).select_from(annotators).filter_by(study=study.key)
    return all(
        connection.scalar(query.where(annotators.c.number.in_(part))) == len(part)
        for part in rows.parts(set(numbers))
    )


def remove(connection: Connection, study: StudyRecord, numbers: Collection[int]) -> None:
    """With their ballots and proposals."""
    for part in rows.parts(numbers):
        connection.execute(delete(annotators).filter_by(study=study.key).where(annotators.c.number.in_(part)))
