"""A fresh committee of 5 from 1,000 vectors and 100,000 annotators: time, memory, and ballots meanwhile.

    python -m benchmarks.committees.speed [--annotators 100000]

It runs `hustings serve` on a temporary SQLite file, and reads the server's peak memory from /proc.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.processes import cpu_seconds, megabytes
from benchmarks.worlds.committees import clustered
from tests.support.driving import Study, by_type, ok
from tests.support.servers import admin_client, serving_apart


def ballot_seconds(study, theta):
    begun = time.perf_counter()
    ballot = ok(study.take())
    ok(study.answer(ballot, list(map(by_type(theta), ballot["questions"]))))
    return time.perf_counter() - begun


def describe(seconds):
    median, high = 1_000 * np.quantile(seconds, [0.5, 0.99])
    return f"{len(seconds)} ballots taken and answered, median {median:.1f} ms, 99th percentile {high:.0f} ms"


def measure(name, study, url, process, world, busy):
    def committee():
        with admin_client(url) as client:
            begun = time.perf_counter()
            return study.on(client).get("/committee", size=5, fresh=True), time.perf_counter() - begun

    ballot_seconds(study, world.types[0])  # so that no earlier fit is fresh
    before = cpu_seconds(process)
    with ThreadPoolExecutor(1) as pool:
        running, meanwhile = pool.submit(committee), []
        while busy and not running.done():
            meanwhile.append(ballot_seconds(study, world.types[len(meanwhile) % len(world.types)]))
    found, seconds = running.result()
    peak = megabytes(process)
    print(
        f"{name}: {seconds:.2f} s ({cpu_seconds(process) - before:.2f} s of server CPU), peak {peak:.0f} MB"
    )
    if busy:
        print(f"  meanwhile: {describe(meanwhile)}")
    return [int(member["id"]) for member in found["members"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--annotators", type=int, default=100_000)
    parser.add_argument("--dimension", type=int, default=16)
    options = parser.parse_args()
    world = clustered(np.random.default_rng(0), options.dimension, camps=5, candidates=1_000)
    candidates = [{"id": str(number), "features": row} for number, row in enumerate(world.vectors.tolist())]
    people = [by_type(theta) for theta in world.types]

    with tempfile.TemporaryDirectory() as folder:
        database = f"sqlite:///{folder}/hustings.db"
        with serving_apart(database) as (url, _), admin_client(url) as client:
            study = Study.create(
                client, kind="directions", dimension=options.dimension, candidates=candidates
            )
            study.play({str(number): people[number % len(people)] for number in range(options.annotators)})
        with serving_apart(database) as (url, process), admin_client(url) as client:
            study = study.on(client)
            print(
                f"no fit running: {describe([ballot_seconds(study, theta) for theta in world.types[:200]])}"
            )
            measure("after a restart, with ballots", study, url, process, world, busy=True)
            measure("tallies current, with ballots", study, url, process, world, busy=True)
            members = measure("tallies current, alone", study, url, process, world, busy=False)
    top = np.argsort(-world.utilities.mean(axis=0))[:5]
    print(f"true welfare: {world.value(members):.3f}; of the top five by welfare: {world.value(top):.3f}")


if __name__ == "__main__":
    main()
