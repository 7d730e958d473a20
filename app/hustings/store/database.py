"""Connections to SQLite or PostgreSQL, set up so that a commit is durable and a read is one snapshot."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select

from hustings.schemas.problem import Problem

OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
_SETUP_LOCK = int.from_bytes(b"hustings")
_PRAGMAS = "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"


def unavailable() -> Problem:
    return Problem(503, "unavailable", "The database cannot be reached or written just now. Try again.")


def parse_url(text: str) -> URL:
    """A database address as users and hosting providers write it."""
    scheme = text.partition("://")[0]
    if scheme in ("postgres", "postgresql", "postgresql+psycopg"):
        return make_url(text).set(drivername="postgresql+psycopg")
    if scheme != "sqlite":
        raise ValueError("The database address must start with sqlite:///, postgresql:// or postgres://.")
    url = make_url(text)
    if url.database in (None, "", ":memory:"):
        raise ValueError("An SQLite database must be a file, as in sqlite:///hustings.db.")
    return url.set(database=str(Path(str(url.database)).expanduser().resolve()))


class Database:
    def __init__(self, address: str) -> None:
        self.url = parse_url(address)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            Path(str(self.url.database)).parent.mkdir(parents=True, exist_ok=True)
            self._writing = _sqlite(self.url, "BEGIN IMMEDIATE", connections=1)
            self._reading = _sqlite(self.url, "BEGIN", connections=16)
        else:
            self._writing = _postgres(self.url, "READ COMMITTED", connections=1)
            self._reading = _postgres(self.url, "REPEATABLE READ", connections=16)

    def read(self) -> Connection:
        """A connection, for a `with` block, whose queries all see one snapshot."""
        return self._reading.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction on the one writing connection. While the service runs, only its writer calls this."""
        with self._writing.begin() as connection:
            yield connection

    @contextmanager
    def set_up(self) -> Iterator[Connection]:
        """A transaction that has migrated the schema, and that replicas enter one at a time."""
        with self.write() as connection:
            if not self.is_sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(_SETUP_LOCK)))
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "hustings.migrations:.")
            command.upgrade(config, "head")
            yield connection

    def close(self) -> None:
        self._reading.dispose()
        self._writing.dispose()


def _sqlite(url: URL, begin: str, connections: int) -> Engine:
    # The driver's own transaction handling is off: it would begin too late to make reads a snapshot.
    arguments = {"isolation_level": None, "timeout": 30}
    engine = create_engine(
        url, connect_args=arguments, pool_size=connections, max_overflow=0, hide_parameters=True
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def start(connection: Connection) -> None:
        connection.exec_driver_sql(begin)

    return engine


def _postgres(url: URL, isolation: str, connections: int) -> Engine:
    return create_engine(
        url,
        isolation_level=isolation,
        connect_args={"connect_timeout": 5},
        pool_size=connections,
        max_overflow=0,
        hide_parameters=True,
    )
