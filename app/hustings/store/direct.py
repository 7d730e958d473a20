"""Running a statement straight on the driver, for the few that every commit of ballots runs.

SQLAlchemy still writes the SQL, converts the values and reports the errors. But its general way to execute a
statement takes longer than the database does, and this leaves that out.
"""

from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import ClauseElement, Connection, Dialect, Float
from sqlalchemy.sql.compiler import SQLCompiler


def run(
    connection: Connection, sql: str, values: Sequence[Any] | Mapping[str, Any] = (), fetch: bool = False
) -> list[Any]:
    """With `fetch`, returns its rows as tuples."""
    if not connection.in_transaction():
        connection.begin()
    try:
        cursor = connection.connection.cursor()
        cursor.execute(sql, values)
        return list(cursor.fetchall()) if fetch else []
    except connection.dialect.loaded_dbapi.Error as error:
        # As for any other statement: this raises SQLAlchemy's own error, and drops a dead connection.
        connection._handle_dbapi_exception(error, sql, None, None, None)


class Direct:
    """Call it with a connection and a value for each `bindparam`. Returns any rows, as named tuples."""

    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement
        self._by_dialect: dict[str, _Compiled] = {}

    def __call__(self, connection: Connection, **values: Any) -> list[Any]:
        dialect = connection.dialect
        if (compiled := self._by_dialect.get(dialect.name)) is None:
            compiled = self._by_dialect[dialect.name] = _Compiled(self._statement, dialect)
        for name, convert in compiled.to_driver.items():
            values[name] = convert(values[name])
        listed = [values[name] for name in compiled.order] if compiled.order else values
        return list(map(compiled.read, run(connection, compiled.sql, listed, compiled.is_query)))


class _Compiled:
    def __init__(self, statement: ClauseElement, dialect: Dialect) -> None:
        compiled = statement.compile(dialect=dialect)
        assert isinstance(compiled, SQLCompiler)
        self.sql, self.order = compiled.string, compiled.positiontup
        self.to_driver: dict[str, Callable[[Any], Any]] = {
            name: convert
            for bound, name in compiled.bind_names.items()
            if (convert := bound.type.dialect_impl(dialect).bind_processor(dialect))
        }
        columns = getattr(statement, "selected_columns", ())
        self.is_query = bool(columns)
        self._from_driver = [
            (place, convert)
            for place, each in enumerate(columns)
            if not isinstance(each.type, Float)  # both drivers give those as they are wanted
            and (convert := each.type.dialect_impl(dialect).result_processor(dialect, None))
        ]
        self._row: Any = namedtuple("_row", [each.key for each in columns], rename=True)  # type: ignore[misc]

    def read(self, row: Sequence[Any]) -> Any:
        values = list(row)
        for place, convert in self._from_driver:
            values[place] = convert(values[place])
        return self._row._make(values)
