"""What the tables of a study's contexts, candidates and annotators share: numbered rows with ids."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Row, Select, Table, exc, insert, select

from hustings.schemas.common import PageQuery, normal_id
from hustings.store import bulk
from hustings.store.direct import Direct
from hustings.store.tables import metadata

Repeated = exc.IntegrityError
AnyRow = Row[*tuple[Any, ...]]
AnySelect = Select[*tuple[Any, ...]]

_PARAMETERS = 10_000  # in one statement; both databases allow a few times more
_NUMEROUS = "annotators", "ballots"  # `add_all` gives their columns no defaults


def parts(values: Collection[Any]) -> Iterator[list[Any]]:
    listed = list(values)
    return (listed[start : start + _PARAMETERS] for start in range(0, len(listed), _PARAMETERS))


def named(name: str) -> dict[str, str]:
    """The columns that hold an id."""
    return {"id": name, "normal_id": normal_id(name)}


def add(connection: Connection, study: int, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(insert(table).values(study=study), rows)


def add_all(connection: Connection, study: int, by_table: dict[str, list[dict[str, Any]]]) -> None:
    """Raises `Repeated` if two rows have the same key."""
    for name, rows in by_table.items():
        if rows and name in _NUMEROUS:
            values = itemgetter(*rows[0])
            _bulk_insert(name, *rows[0])(connection, [(study, *values(each)) for each in rows])
        else:
            add(connection, study, metadata.tables[name], rows)


@cache
def _bulk_insert(table: str, *columns: str) -> bulk.Insert:
    return bulk.Insert(metadata.tables[table], ("study", *columns))


def find(
    connection: Connection, study: int, table: Table, ids: Collection[str], *columns: str
) -> dict[str, AnyRow]:
    """The `number` and other columns of those `ids` that the study has, however they are spelled."""
    query, normal = _by_normal_id(table, columns), {name: normal_id(name) for name in ids}
    rows = [row for part in parts(set(normal.values())) for row in query(connection, study=study, ids=part)]
    # A study from the first release may have several spellings of one id. The exact one then goes first.
    found = {row.normal_id: row for row in sorted(rows, key=lambda row: -row.number)} | {
        row.id: row for row in rows
    }
    return {name: found.get(name, found[form]) for name, form in normal.items() if form in found}


@cache
def _by_normal_id(table: Table, columns: tuple[str, ...]) -> Direct:
    query = select(*table.c["id", "normal_id", "number", *columns])
    return Direct(query.where(bulk.among(table.c.normal_id, "ids")))


def numbers(connection: Connection, study: int, table: Table, ids: Collection[str]) -> dict[str, int]:
    return {name: row.number for name, row in find(connection, study, table, ids).items()}


def page(
    connection: Connection, study: int, table: Table, rows: AnySelect, query: PageQuery
) -> tuple[Sequence[AnyRow], int | None]:
    """One page of the study's `rows` of the table, and its `next`."""
    rows = rows.where(table.c.study == study, table.c.number > query.after).order_by(table.c.number)
    return query.cut(connection.execute(rows.limit(query.limit + 1)).all(), lambda row: row.number)


def stream(connection: Connection, query: AnySelect, at_once: int = 200) -> Iterator[AnyRow]:
    with connection.execute(query, execution_options={"yield_per": at_once}) as rows:
        yield from rows
