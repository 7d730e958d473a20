"""PostgreSQL: durable commits, and no state that outlives a transaction, so that poolers work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from sqlalchemy import Connection, Engine, create_engine, event, exc, func, select, text
from sqlalchemy.engine import ExceptionContext

from hustings.schemas.problem import Problem
from hustings.store import direct
from hustings.store.address import Parameters
from hustings.store.postgres_servers import WRITER, Servers

_PATIENCE = 5  # seconds to wait for a lock or a connection
_SETUP_LOCK = int.from_bytes(b"hustings")
# A study can grow a thousandfold before the planner next looks. So no plan is kept from when the tables
# were small, and none joins two sets of rows by comparing each with each. The rows that are looked up are
# mostly recent, and so in memory. Priced as disk seeks, a few dozen look-ups would lose to reading a table.
_PLANNING = """
    set_config('plan_cache_mode', 'force_custom_plan', true),
    set_config('enable_material', 'off', true),
    set_config('random_page_cost', '1.1', true)
"""
# Set for each transaction, so that it holds through a pooler. Any value but `off` waits for the disk.
_BEGIN_WRITING = f"""
    SELECT
        set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true),
        set_config('lock_timeout', '{_PATIENCE}s', true),
        set_config('application_name', '{WRITER}', true),
        {_PLANNING}
"""

log = logging.getLogger(__name__)


class Postgres:
    def __init__(self, parameters: Parameters) -> None:
        self._servers = Servers(parameters)
        pool = {"max_overflow": 0, "pool_timeout": _PATIENCE}
        self._writing = self._engine("READ COMMITTED", pool_size=1, **pool)
        self._reading = self._engine("REPEATABLE READ", pool_size=12, pool_use_lifo=True, **pool)
        self._quick_reading = self._engine("AUTOCOMMIT", pool_size=2, pool_use_lifo=True, **pool)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._servers.watched(), self._reading.connect() as connection:
            _begin(connection, f"SELECT {_PLANNING}")
            yield connection

    @contextmanager
    def quick_read(self) -> Iterator[Connection]:
        with self._servers.watched(), self._quick_reading.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._servers.watched(), self._writing.connect() as connection:
            _begin(connection, _BEGIN_WRITING)
            yield connection
            connection.commit()

    def begin_set_up(self, connection: Connection) -> None:
        connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
        connection.execute(select(func.pg_advisory_xact_lock(_SETUP_LOCK)))
        if (encoding := connection.scalar(text("SHOW server_encoding"))) != "UTF8":
            detail = f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'."
            raise Problem(503, "unsuitable_database", detail)
        if connection.scalar(text("SHOW fsync")) == "off":
            log.warning("PostgreSQL runs with fsync=off, so a power cut can lose acknowledged answers.")

    def request_scrub(self, connection: Connection) -> None:
        """There is nothing to note, since `scrub` does nothing."""

    def scrub(self) -> bool:
        """The server's files are its operator's to look after."""
        return True

    def close(self) -> None:
        self._servers.close()
        for engine in self._quick_reading, self._reading, self._writing:
            engine.dispose()

    def _engine(self, isolation: str, **pool: Any) -> Engine:
        engine = create_engine(
            "postgresql+psycopg://",
            creator=self._servers.connect,
            isolation_level=isolation,
            hide_parameters=True,
            **pool,
        )
        event.listen(engine, "handle_error", _as_outage)
        return engine


def _begin(connection: Connection, statement: str) -> None:
    """Run a transaction's first statement, and again on a new connection if this one died in the pool."""
    try:
        direct.run(connection, statement)
    except exc.DBAPIError:
        if not connection.invalidated:
            raise
        connection.rollback()
        direct.run(connection, statement)


def _as_outage(context: ExceptionContext) -> Exception | None:
    """A lost session is an outage whatever its cause, as is one to a server that has become a standby."""
    error = context.original_exception
    if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
        context.is_disconnect = True
    if context.is_disconnect and isinstance(error, psycopg.Error):
        return exc.OperationalError(None, None, error)
    return None
