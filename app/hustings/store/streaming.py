"""Reading a great many rows as the driver gives them. Wrapping each would take longer than fetching it."""

from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Dialect

from hustings.store.rows import AnySelect

_AT_ONCE = 250  # rows


def batches(connection: Connection, query: AnySelect, many: bool, **values: Any) -> Iterator[list[Any]]:
    """Lists of plain tuples, for a `query` that is made once and has these `values` for its parameters.

    If there may be `many`, PostgreSQL keeps them until they are asked for.
    """
    compiled, converters = _compiled(query, dialect := connection.dialect)
    bound = compiled.construct_params(values)
    bound |= {name: convert(bound[name]) for name, convert in converters.items()}
    if not connection.in_transaction():
        connection.begin()
    driver: Any = connection.connection
    try:
        if dialect.name == "sqlite":
            cursor, bound = driver.cursor(), [bound[name] for name in compiled.positiontup]
        else:
            cursor = driver.cursor("batches" if many else "", binary=True)
        with closing(cursor):
            cursor.execute(compiled.string, bound)
            while rows := cursor.fetchmany(_AT_ONCE):
                yield rows
    except dialect.loaded_dbapi.Error as error:
        connection._handle_dbapi_exception(error, compiled.string, None, None, None)  # as in `direct.run`


@lru_cache(maxsize=256)
def _compiled(query: AnySelect, dialect: Dialect) -> tuple[Any, dict[str, Any]]:
    compiled = query.compile(dialect=dialect)
    types = {name: bound.type.dialect_impl(dialect) for bound, name in compiled.bind_names.items()}
    return compiled, {
        name: convert for name, each in types.items() if (convert := each.bind_processor(dialect))
    }
