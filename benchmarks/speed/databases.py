"""New databases to measure on, and a table that compares the two kinds."""

from contextlib import contextmanager
from itertools import count
from tempfile import TemporaryDirectory

from tests.support.databases import running_postgres


@contextmanager
def new_databases(postgres=False):
    """Yields a function that gives the address of an empty database. Its commits wait for the disk."""
    if postgres:
        with running_postgres(settings=()) as server:
            yield server.new_database
    else:
        with TemporaryDirectory() as folder:
            numbers = count()
            yield lambda: f"sqlite:///{folder}/{next(numbers)}.db"


def print_on_both(parts, names=()):
    """Of the named `parts`, or of all. Each takes such a function, and yields names with figures."""
    by_name = {part.__name__: part for part in parts}
    with new_databases() as sqlite, new_databases(postgres=True) as postgres:
        print("| | SQLite | PostgreSQL |\n|---|---|---|")
        for part in [by_name[name] for name in names or by_name]:
            on_sqlite, on_postgres = dict(part(sqlite)), dict(part(postgres))
            for name, figure in on_sqlite.items():
                print(f"| {name} | {figure} | {on_postgres[name]} |", flush=True)
