"""Reading and changing a study's own row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Self

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from hustings.schemas.study import Settings, Status
from hustings.store.direct import Direct
from hustings.store.tables import audits, frozen, secrets, studies

STAGED = "staged"
_HALF_A_MICROSECOND = 5e-7


class Stale(Exception):
    """The study changed under a request, which should start again from a fresh reading of it."""


class AuditRecord(NamedTuple):
    number: int
    members: tuple[int, ...]
    automatic: bool


class LastingExclusion(NamedTuple):
    """Leaves out whoever arrives from this client between these times. None stands for any."""

    client: str | None
    since: float | None
    until: float | None

    @classmethod
    def of(cls, client: str | None, since: datetime | None, until: datetime | None) -> Self:
        """Arrivals are shown to the microsecond, so each time stands for the earliest that is shown as it."""
        start, end = (each.timestamp() - _HALF_A_MICROSECOND if each else None for each in (since, until))
        return cls(client, start, end)

    def leaves_out(self, client: str | None, arrived_at: float) -> bool:
        return self.client in (None, client) and (self.since or 0) <= arrived_at < (self.until or math.inf)

    def covers(self, other: Self) -> bool:
        """Whether it leaves out everyone that the other would."""
        return (
            self.client in (None, other.client)
            and (self.since or 0) <= (other.since or 0)
            and (other.until or math.inf) <= (self.until or math.inf)
        )


class CatalogAtClosing(NamedTuple):
    """The part of a closed study's catalog that its results are about, once more has been added."""

    candidates: int  # those with lower numbers
    contexts: int
    unasked: Sequence[int] = ()  # those of the candidates that only imports named then, and are asked now


@dataclass
class Counters:
    """What moves with every ballot and answer. See `tables.studies`."""

    key: int
    version: int
    position: int
    arrivals: int
    annotators: int
    answers: int
    uncounted: int


@dataclass(frozen=True)
class StudyRecord:
    """A study at one version, with its counters as they were when it was read."""

    key: int
    id: str
    settings: Settings
    status: Status
    created_at: float
    salt: str
    key_digests: dict[str, dict[str, str]]
    started: bool
    width: int | None
    candidate_count: int
    context_count: int
    check_count: int
    void_checks: list[int]
    version: int
    revision: int
    edition: int
    position: int
    arrivals: int
    annotators: int
    answers: int
    uncounted: int
    cutoff: int | None
    at_closing: CatalogAtClosing | None
    wording: int
    next_candidate: int
    next_import: int
    exclusions: list[LastingExclusion]
    languages: list[str]
    audit: AuditRecord | None
    admin_digest: str | None

    @property
    def counted(self) -> int:
        """The position in the log up to which answers count in its results."""
        return self.position if self.cutoff is None else self.cutoff

    def shuts_out(self, client: str | None, arrived_at: float) -> bool:
        """Whether a lasting exclusion leaves out someone who arrives from that client then."""
        return any(each.leaves_out(client, arrived_at) for each in self.exclusions)


_KEY, *_MOVING = Counters.__dataclass_fields__
_COUNTERS = select(*studies.c[_KEY, *_MOVING]).where(studies.c.key == bindparam("key"))
_READ_COUNTERS, _LOCK = Direct(_COUNTERS), Direct(_COUNTERS.with_for_update(key_share=True))
_READ_CHANGES = Direct(_COUNTERS.with_only_columns(*studies.c["version", "revision", "edition"]))
_SAVE = Direct(
    update(studies)
    .where(studies.c.key == bindparam("study"))
    .values({each: bindparam(each) for each in _MOVING})
)
_ADMIN_DIGEST = select(secrets.c.digest).where(secrets.c.name == "admin")
_STUDY = select(
    studies,
    audits.c.number,
    audits.c.members,
    audits.c.automatic,
    _ADMIN_DIGEST.scalar_subquery().label("admin_digest"),
).outerjoin(audits, (audits.c.study == studies.c.key) & audits.c.ended_at.is_(None))


def _select(connection: Connection, *conditions: Any, limit: int = 1) -> list[StudyRecord]:
    found = []
    for row in connection.execute(_STUDY.where(*conditions).order_by(studies.c.key).limit(limit)).mappings():
        values: dict[str, Any] = dict(row)
        number, members, automatic = (values.pop(name) for name in AuditRecord._fields)
        values["audit"] = None if number is None else AuditRecord(number, tuple(members), automatic)
        values["settings"] = Settings.model_validate(values["settings"])
        values["exclusions"] = [LastingExclusion(*each) for each in values["exclusions"]]
        values["at_closing"] = values["at_closing"] and CatalogAtClosing(*values["at_closing"])
        found.append(StudyRecord(**values))
    return found


def find(connection: Connection, study_id: str) -> StudyRecord | None:
    return next(iter(_select(connection, studies.c.id == study_id, studies.c.status != STAGED)), None)


def load(connection: Connection, key: int) -> StudyRecord:
    return _select(connection, studies.c.key == key)[0]


def page(connection: Connection, after: int, limit: int) -> list[StudyRecord]:
    return _select(connection, studies.c.key > after, studies.c.status != STAGED, limit=limit)


def counters(connection: Connection, key: int, lock: bool = False) -> Counters | None:
    found = (_LOCK if lock else _READ_COUNTERS)(connection, key=key)
    return Counters(*found[0]) if found else None


def save_counters(connection: Connection, counters: Counters) -> None:
    _SAVE(connection, study=counters.key, **vars(counters))


def check_unchanged(connection: Connection, study: StudyRecord, *names: str) -> None:
    """Raise `Stale` unless this snapshot agrees with `study` on the named counters."""
    rows = _READ_CHANGES(connection, key=study.key)
    if not rows or any(getattr(rows[0], name) != getattr(study, name) for name in names):
        raise Stale


def create(connection: Connection, **values: Any) -> StudyRecord:
    return load(connection, connection.execute(insert(studies).returning(studies.c.key), values).scalar_one())


def change(
    connection: Connection, study: StudyRecord, *, past: bool = False, catalog: bool = False, **values: Any
) -> StudyRecord:
    """Set columns of a locked study, and tell every replica's caches what they must rebuild."""
    marks = {"version": studies.c.version + 1}
    marks |= {"revision": studies.c.revision + int(past), "edition": studies.c.edition + int(catalog)}
    connection.execute(update(studies).where(studies.c.key == study.key).values(**marks, **values))
    return load(connection, study.key)


def start(connection: Connection, study: StudyRecord, frozen_data: bytes) -> StudyRecord:
    connection.execute(insert(frozen), {"study": study.key, "data": frozen_data})
    return change(connection, study, catalog=True, started=True)


def change_past(connection: Connection, counters: Counters) -> None:
    """`change` with `past`, for a handler that the writer has given the `counters` to save."""
    connection.execute(update(studies).filter_by(key=counters.key).values(revision=studies.c.revision + 1))
    counters.version += 1


def remove(connection: Connection, key: int) -> None:
    connection.execute(delete(studies).filter_by(key=key))


def remove_staged(connection: Connection, created_before: float) -> int:
    """Returns how many there were."""
    staged = delete(studies).filter_by(status=STAGED).where(studies.c.created_at < created_before)
    return connection.execute(staged).rowcount


def admin_digest(connection: Connection) -> str | None:
    digest: str | None = connection.scalar(_ADMIN_DIGEST)
    return digest


def set_admin_digest(connection: Connection, digest: str) -> None:
    connection.execute(secrets.delete().where(secrets.c.name == "admin"))
    connection.execute(insert(secrets), {"name": "admin", "digest": digest})
    connection.execute(update(studies).values(version=studies.c.version + 1))
