"""Statements about many rows at once, for the tables that every ballot reads and writes.

SQLAlchemy's own way costs more for each row than the database's work on it, and PostgreSQL would plan a
statement for each. Here a row is a plain tuple, and one statement takes up to a hundred.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from pydantic_core import to_json
from sqlalchemy import JSON, Column, ColumnElement, Connection, LargeBinary, Table, bindparam
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Row = Sequence[Any]

_AT_ONCE = 100  # so many of the largest ballots still fit in one of PostgreSQL's JSON values


class _Write(ABC):
    """Call it with a connection and rows, which hold the values of the `columns` in order."""

    def __init__(self, table: Table, columns: Sequence[str]) -> None:
        self._table, self._columns = table.name, [table.c[name] for name in columns]
        self._json = [place for place, each in enumerate(self._columns) if isinstance(each.type, JSON)]

    @abstractmethod
    def _statement(self, source: str) -> str:
        """`source` is a query that gives the rows, and names their columns `column1`, `column2` and so on."""

    def __call__(self, connection: Connection, rows: Sequence[Row]) -> None:
        for start in range(0, len(rows), _AT_ONCE):
            part = rows[start : start + _AT_ONCE]
            values = list(chain.from_iterable(part))
            width = len(self._columns)
            for place in self._json:
                column = values[place::width]
                values[place::width] = [None if each is None else json.dumps(each) for each in column]
            if connection.dialect.name == "sqlite":
                source = "VALUES " + ", ".join([f"({', '.join('?' * width)})"] * len(part))
                connection.exec_driver_sql(self._statement(source), tuple(values))
            else:
                listed = [values[first : first + width] for first in range(0, len(values), width)]
                text = to_json(listed, bytes_mode="hex").decode()
                connection.exec_driver_sql(self._for_postgres, (text, len(part)))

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
        return f"INSERT INTO {self._table} ({self._names}) {source}"

    @cached_property
    def _names(self) -> str:
        return ", ".join(f'"{each.name}"' for each in self._columns)


class Update(_Write):
    """The `columns` include the table's primary key. Rows that do not meet the SQL `condition` stay."""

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
    """Whether the column's value is in a list. Unlike `IN`, the statement is the same for any list."""
    return _Among(column, bindparam(parameter, type_=JSON))


@compiles(_Among, "sqlite")
def _among_on_sqlite(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(each, **options) for each in element.clauses)
    return f"{column} IN (SELECT value FROM json_each({values}))"


@compiles(_Among, "postgresql")
def _among_on_postgres(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(each, **options) for each in element.clauses)
    value = _from_text("item", next(iter(element.clauses)))
    return f"{column} = ANY(ARRAY(SELECT {value} FROM json_array_elements_text({values}) AS item))"
