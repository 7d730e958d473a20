"""Time the service on SQLite and PostgreSQL, and print a table.

python -m benchmarks.speed [loop] [polls] [restart] [many_studies] [features]
"""

import sys
from itertools import count
from tempfile import TemporaryDirectory

from benchmarks.speed.features import features
from benchmarks.speed.targets import loop, many_studies, polls, restart
from tests.support.databases import running_postgres

PARTS = {each.__name__: each for each in (loop, polls, restart, many_studies, features)}

with TemporaryDirectory() as folder, running_postgres(settings=()) as postgres:
    numbers = count()
    print("| | SQLite | PostgreSQL |\n|---|---|---|")
    for part in sys.argv[1:] or PARTS:
        on_sqlite = list(PARTS[part](lambda: f"sqlite:///{folder}/{next(numbers)}.db"))
        on_postgres = dict(PARTS[part](postgres.new_database))
        for name, figure in on_sqlite:
            print(f"| {name} | {figure} | {on_postgres[name]} |", flush=True)
