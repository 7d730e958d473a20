"""Time every feature at a usual size and at ten times that, and list those that grow over 15 times.

python -m benchmarks.speed.features [PART ...] [--postgres] [--cpu]    (Linux)

The usual study has 30 candidates and 1,000 simulated annotators, and the large one ten times both. Each
feature is timed once at each size. A result builds any tally or fit that the rows above it did not.
"""

import argparse
import gc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import interfaces, parts
from benchmarks.speed.bench import Bench
from benchmarks.speed.databases import new_databases
from benchmarks.speed.meter import Cost, metered_service
from hustings.client import Client
from tests.support.servers import ADMIN_KEY

PARTS = {
    "list": parts.lists,
    **{ask: partial(parts.question_type, ask) for ask in ("rank", "best_worst", "rating")},
    **{kind: partial(parts.with_vectors, kind) for kind in ("features", "directions")},
    "profiles": parts.profiles,
    "responses": parts.responses,
    "consultation": parts.consultation,
    "growing": parts.growing,
    "files": parts.files,
    "plan": parts.plans,
    "client": interfaces.client,
    "commands": interfaces.commands,
    "pages": interfaces.pages,
}
MOST_GROWTH = 15
FLOOR = Cost(seconds=0.01, megabytes=4)
"""A smaller figure is mostly noise, and counts as this much in a ratio."""


def costs(part, bench):
    """By feature. Whatever a part does between its actions is not measured."""
    found, steps, outcome = {}, part(bench), None
    while True:
        try:
            name, action = steps.send(outcome)
        except StopIteration:
            break
        outcome, found[name] = bench.meter.measure(action)
    for study in list(bench.client.list_studies()):
        bench.client.delete_study(study.id)
    return found


def compare(names, database_url, cpu):
    """Yields each feature's name, its usual cost, its large one, and their ratios."""
    with metered_service(database_url, cpu) as (meter, http), Client(meter.url, ADMIN_KEY) as client:

        def run(part, size):
            with TemporaryDirectory() as folder:
                return costs(part, Bench(meter, http, client, Path(folder), size))

        run(interfaces.client, 1)  # to start threads and connections
        gc.freeze()
        for part in names:
            usual, large = run(PARTS[part], 1), run(PARTS[part], 10)
            for name in usual:
                figures = zip(usual[name], large[name], FLOOR, strict=True)
                growth = [max(after, floor) / max(before, floor) for before, after, floor in figures]
                yield f"{part}: {name}", usual[name], large[name], growth


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"by default all: {', '.join(PARTS)}")
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    parser.add_argument("--cpu", action="store_true", help="CPU time, without a browser's or PostgreSQL's")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")

    print("| Feature | Usual, ms | Large, ms | Growth | Usual, MB | Large, MB | Growth |")
    print("|---" * 7 + "|")
    ratios = {}
    with new_databases(arguments.postgres) as new_database:
        for name, usual, large, growth in compare(arguments.parts or PARTS, new_database(), arguments.cpu):
            ratios[name] = growth
            times = f"{1e3 * usual.seconds:,.0f} | {1e3 * large.seconds:,.0f} | {growth[0]:.1f}"
            memory = f"{usual.megabytes:,.0f} | {large.megabytes:,.0f} | {growth[1]:.1f}"
            print(f"| {name} | {times} | {memory} |", flush=True)
    steep = {name: growth for name, growth in ratios.items() if max(growth) > MOST_GROWTH}
    print(f"\n{len(steep)} of {len(ratios)} grew over {MOST_GROWTH} times.")
    for name, (time, memory) in steep.items():
        print(f"- {name}: {time:.1f} times in time, {memory:.1f} in memory")


if __name__ == "__main__":
    main()
