"""A study's attention checks. Each stays as it was written, so a ballot names it by its number alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select, update

from hustings.schemas.check import NewCheck
from hustings.store import rows
from hustings.store.studies import StudyRecord
from hustings.store.tables import checks


class CheckRecord(NamedTuple):
    number: int
    retired: bool
    content: NewCheck


def load(connection: Connection, study: StudyRecord) -> list[CheckRecord]:
    """All of them, each at the place of its number."""
    if not study.check_count:
        return []
    query = select(*checks.c[*CheckRecord._fields]).filter_by(study=study.key).order_by(checks.c.number)
    return [
        CheckRecord(number, retired, NewCheck.model_validate(content))
        for number, retired, content in connection.execute(query)
    ]


def row(check: CheckRecord) -> dict[str, Any]:
    return check._asdict() | {"content": check.content.model_dump(mode="json", exclude_none=True)}


def add(connection: Connection, study: StudyRecord, new: Sequence[CheckRecord]) -> None:
    rows.add(connection, study.key, checks, list(map(row, new)))


def retire(connection: Connection, study: StudyRecord, number: int) -> None:
    connection.execute(update(checks).filter_by(study=study.key, number=number).values(retired=True))
