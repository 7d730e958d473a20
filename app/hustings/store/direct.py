"""Running a statement straight on the driver, for the few that every ballot or poll runs.

SQLAlchemy still writes the SQL, converts the values and reports the errors. But its general way to execute a
statement takes longer than the database does, and this leaves that out.
"""

from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from sqlalchemy import ClauseElement, Connection, Dialect, Float
from sqlalchemy.sql.compiler import SQLCompiler

Values = Sequence[Any] | Mapping[str, Any]

_AT_ONCE = 250  # rows in a batch


def run(connection: Connection, sql: str, values: Values = (), fetch: bool = False) -> list[Any]:
    """With `fetch`, returns its rows as tuples."""
    with _on_driver(connection, sql) as driver:
        cursor = driver.cursor()
        cursor.execute(sql, values)
        return list(cursor.fetchall()) if fetch else []


@contextmanager
def _on_driver(connection: Connection, sql: str) -> Iterator[Any]:
    """The driver's connection, in a transaction."""
    if not connection.in_transaction():
        connection.begin()
    try:
        yield connection.connection
    except connection.dialect.loaded_dbapi.Error as error:
        # As for any other statement: this raises SQLAlchemy's own error, and drops a dead connection.
        connection._handle_dbapi_exception(error, sql, None, None, None)


class Direct:
    """Call it with a connection and a value for each `bindparam`. Returns any rows, as named tuples."""

    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement
        self._by_dialect: dict[str, _Compiled] = {}

    def __call__(self, connection: Connection, **values: Any) -> list[Any]:
        compiled = self._compiled(connection.dialect)
        rows = run(connection, compiled.sql, compiled.bind(values), compiled.is_query)
        return list(map(compiled.read, rows))

    def batches(self, connection: Connection, many: bool, **values: Any) -> Iterator[list[Any]]:
        """Lists of rows just as the driver gives them, since wrapping each takes longer than fetching it.

        If there may be `many`, PostgreSQL keeps them until they are asked for.
        """
        compiled, is_sqlite = self._compiled(connection.dialect), connection.dialect.name == "sqlite"
        options = {} if is_sqlite else {"name": "batches" if many else "", "binary": True}
        with _on_driver(connection, compiled.sql) as driver, closing(driver.cursor(**options)) as cursor:
            cursor.execute(compiled.sql, compiled.bind(values))
            while rows := cursor.fetchmany(_AT_ONCE):
                yield rows

    def _compiled(self, dialect: Dialect) -> "_Compiled":
        if dialect.name not in self._by_dialect:
            self._by_dialect[dialect.name] = _Compiled(self._statement, dialect)
        return self._by_dialect[dialect.name]


class _Compiled:
    def __init__(self, statement: ClauseElement, dialect: Dialect) -> None:
        compiled = statement.compile(dialect=dialect)
        assert isinstance(compiled, SQLCompiler)
        self.sql, self._order = compiled.string, compiled.positiontup
        self._constants = {
            name: bound.value for bound, name in compiled.bind_names.items() if not bound.required
        }
        self._to_driver: dict[str, Callable[[Any], Any]] = {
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

    def bind(self, given: dict[str, Any]) -> Values:
        values = self._constants | given
        for name, convert in self._to_driver.items():
            values[name] = convert(values[name])
        return [values[name] for name in self._order] if self._order else values

    def read(self, row: Sequence[Any]) -> Any:
        values = list(row)
        for place, convert in self._from_driver:
            values[place] = convert(values[place])
        return self._row._make(values)
