"""Statements about many rows at once, for the tables that every ballot reads and writes.

SQLAlchemy's own way costs more for each row than the database's work on it, and PostgreSQL would plan a
statement for each. Here a row is a plain tuple, and one statement takes many.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from pydantic_core import to_json
from sqlalchemy import JSON, Column, ColumnElement, Connection, Integer, LargeBinary, Table, bindparam
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from hustings.store import direct

Row = Sequence[Any]

_AT_ONCE = 128  # rows in a statement
_LONGEST_JSON = 2**27  # bytes, which is half of what PostgreSQL allows


class _Write(ABC):
    """Call it with a connection and rows, which hold the values of the `columns` in order.

    The values must be plain Python ones: SQLite would store a NumPy number as its bytes.
    """

    def __init__(self, table: Table, columns: Sequence[str]) -> None:
        self._table, self._columns = table.name, [table.c[name] for name in columns]
        self._json = [place for place, each in enumerate(self._columns) if isinstance(each.type, JSON)]

    @abstractmethod
    def _statement(self, source: str) -> str:
        """`source` is a query that gives the rows, and names their columns `column1`, `column2` and so on."""

    def __call__(self, connection: Connection, rows: Sequence[Row]) -> None:
        write = self._on_sqlite if connection.dialect.name == "sqlite" else self._on_postgres
        if self._json:
            rows = list(map(self._encoded, rows))
        for start in range(0, len(rows), _AT_ONCE):
            write(connection, rows[start : start + _AT_ONCE])

    def _encoded(self, row: Row) -> Row:
        values = list(row)
        for place in self._json:
            if values[place] is not None:
                values[place] = json.dumps(values[place])
        return values

    def _on_sqlite(self, connection: Connection, rows: Sequence[Row]) -> None:
        """By powers of two, since the driver keeps each different statement, with its last values."""
        while rows:
            size = 2 ** (len(rows).bit_length() - 1)
            direct.run(connection, self._for_sqlite[size], list(chain.from_iterable(rows[:size])))
            rows = rows[size:]

    def _on_postgres(self, connection: Connection, rows: Sequence[Row]) -> None:
        listed, half = to_json(rows, bytes_mode="hex"), len(rows) // 2
        if len(listed) > _LONGEST_JSON and half:  # a ballot with many revised reasons can take megabytes
            self._on_postgres(connection, rows[:half])
            self._on_postgres(connection, rows[half:])
        else:
            direct.run(connection, self._for_postgres, (listed.decode(), len(rows)))

    @cached_property
    def _for_sqlite(self) -> dict[int, str]:
        """By the number of rows."""
        row, sizes = f"({', '.join('?' * len(self._columns))})", range(_AT_ONCE.bit_length())
        return {2**each: self._statement("VALUES " + ", ".join([row] * 2**each)) for each in sizes}

    @cached_property
    def _for_postgres(self) -> str:
        """The rows come as one JSON list. The limit only tells the planner how many they are."""
        values = [
            f"{_from_text(f'item ->> {place}', each)} AS column{place + 1}"
            for place, each in enumerate(self._columns)
        ]
        return self._statement(
            f"SELECT {', '.join(values)} FROM jsonb_array_elements(%s::jsonb) AS item LIMIT %s"
        )


class Insert(_Write):
    def _statement(self, source: str) -> str:
        names = ", ".join(f'"{each.name}"' for each in self._columns)
        return f"INSERT INTO {self._table} ({names}) {source}"


class Update(_Write):
    """The `columns` include the table's primary key, which no two of the given rows may share.

    Stored rows that do not meet the SQL `condition` stay as they are.
    """

    def __init__(self, table: Table, columns: Sequence[str], condition: str = "true") -> None:
        super().__init__(table, columns)
        keys, changes = [condition], list[str]()
        for number, each in enumerate(self._columns, 1):
            (keys if each.primary_key else changes).append(f'"{each.name}" = given.column{number}')
        self._changes, self._where = ", ".join(changes), " AND ".join(keys)

    def _statement(self, source: str) -> str:
        return f"UPDATE {self._table} SET {self._changes} FROM ({source}) AS given WHERE {self._where}"


def _from_text(text: str, column: ColumnElement[Any]) -> str:
    """PostgreSQL's expression for a value of the column's type."""
    if isinstance(column.type, LargeBinary):
        return f"decode({text}, 'hex')"
    return f"CAST({text} AS {column.type.compile(postgresql.dialect())})"  # type: ignore[no-untyped-call]


class _Among(FunctionElement[bool]):
    inherit_cache = True


def among(column: Column[Any], parameter: str) -> ColumnElement[bool]:
    """Whether a row belongs to the study in the parameter `study`, and its `column` is in a list.

    Unlike `IN`, the statement is the same for any list. Add no condition on the study beside it, since
    PostgreSQL's planner must not see which study it is.
    """
    listed = JSON().with_variant(postgresql.ARRAY(column.type), "postgresql")
    given = bindparam("study", type_=Integer), bindparam(parameter, type_=listed)
    return _Among(column.table.c.study, column, *given)


@compiles(_Among, "sqlite")
def _among_on_sqlite(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    study, column, key, values = (compiler.process(each, **options) for each in element.clauses)
    return f"({study} = {key} AND {column} IN (SELECT value FROM json_each({values})))"


@compiles(_Among, "postgresql")
def _among_on_postgres(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    """The study goes in the list, where the planner cannot see it.

    Statistics lag, so it takes a new study for a single row, and would read all of it to find a few.
    """
    study, column, key, values = (compiler.process(each, **options) for each in element.clauses)
    return f"({study}, {column}) IN (SELECT {key}, unnest({values}))"
