"""Fixtures for the databases that the storage and API tests run on: SQLite, and a PostgreSQL of their own."""

import os
import secrets
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

from tests.support.servers import free_port, wait_until

# Left to these defaults, a crash would lose the last ten seconds of commits. The service must overrule them.
_CARELESS = ("synchronous_commit=off", "wal_writer_delay=10s", "fsync=off")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nIn CI a skipped test is a failure.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def postgres_programs():
    """The folder that holds PostgreSQL's server. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    """A server on loopback, with its files in `folder`."""

    def __init__(self, folder, settings):
        self._settings = [*settings, "unix_socket_directories="]
        self.folder, self.port, self.password = folder, free_port(), secrets.token_hex(12)
        self._numbers, self._as_owner = count(), {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            self._as_owner |= {"user": "nobody", "group": 65534, "extra_groups": []}
        (folder / "password").write_text(self.password)
        (folder / "password").chmod(0o644)
        options = "-U hustings --pwfile password --auth password --encoding UTF8 --no-locale --no-sync data"
        command = [postgres_programs() / "initdb", *options.split()]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._as_owner)

    def url(self, database="postgres"):
        return f"postgres://hustings:{self.password}@127.0.0.1:{self.port}/{database}"

    def query(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self, options=""):
        name = f"test_{next(self._numbers)}"
        self.query(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def start(self):
        def answers():
            assert self._process.poll() is None, (self.folder / "log").read_text()
            with suppress(psycopg.OperationalError):
                return self.query("SELECT 1")

        command = [postgres_programs() / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port)]
        command += [f"--{setting}" for setting in self._settings]
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(command, stderr=log, **self._as_owner)
        wait_until(answers)

    def crash(self):
        """Stop at once, writing nothing out. The next start recovers from the write-ahead log."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    @contextmanager
    def hung(self):
        """Meanwhile the server keeps its connections open, and answers on none of them."""
        sessions = self.query("SELECT pid FROM pg_stat_activity WHERE datname LIKE 'test%'")
        processes = [self._process.pid, *(pid for (pid,) in sessions)]
        _signal(processes, signal.SIGSTOP)
        try:
            yield
        finally:
            _signal(processes, signal.SIGCONT)


def _signal(processes, number):
    for pid in processes:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@contextmanager
def running_postgres(settings=_CARELESS):
    if not postgres_programs():
        pytest.skip("PostgreSQL's server is not installed: `initdb` was not found")
    with TemporaryDirectory(prefix="hustings-postgres-") as folder:
        server = Postgres(Path(folder), settings)
        try:
            server.start()
            yield server
        finally:
            server.crash()


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def new_database(request, tmp_path_factory):
    """A function that gives the address of another empty database."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database
    folder, numbers = tmp_path_factory.mktemp("databases"), count()
    return lambda: f"sqlite:///{folder}/{next(numbers)}.db"
