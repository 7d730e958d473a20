"""A long Schemathesis run on both databases.

python -m benchmarks.service.contract [ROUNDS]
"""

import sys
from collections import Counter
from tempfile import TemporaryDirectory

from tests.support.databases import running_postgres
from tests.support.fuzzing import fuzz
from tests.support.servers import admin_client, serving_apart


def main(rounds=2):
    failed = False
    with TemporaryDirectory() as folder, running_postgres() as postgres:
        addresses = {"SQLite": f"sqlite:///{folder}/h.db", "PostgreSQL": postgres.new_database()}
        for first, (name, address) in enumerate(addresses.items(), 1):
            total = Counter()
            with serving_apart(address) as (url, _), admin_client(url) as client:
                for seed in range(first, 2 * rounds + 1, 2):
                    statuses, failures = fuzz(url, client, seed, examples=80)
                    total += statuses
                    failed |= bool(failures)
                    print(
                        *(f"{label}\n{failure}" for label, failure in failures.items()), sep="\n", flush=True
                    )
            print(f"{name}: {total.total():,} requests, by status {dict(sorted(total.items()))}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
