"""What a ranking after a new ballot costs at a million annotators, against a thousand.

python -m benchmarks.speed.rankings [CASE ...] [--annotators N] [--cpu]    (Linux, SQLite)

A thousand simulated annotators answer, and their rows are then copied until the study is large. Weights and
late candidates are fixed at checkpoints, and polls then build a new tally in slices. So the study is also
polled after every hundred ballots until a checkpoint has taken effect. The longest of those polls is given,
and their total is spread over the ballots between two checkpoints. In the case `drift`, only the old arrive.
"""

import argparse
from contextlib import closing
from itertools import accumulate, count, cycle, pairwise, takewhile
from statistics import median

import numpy as np

from benchmarks.speed.bench import TARGETS, Bench
from benchmarks.speed.databases import new_databases
from benchmarks.speed.meter import metered_service
from hustings.client import Client
from hustings.designs.checkpoints import basis, checkpoint
from hustings.questions.readings import ROW
from hustings.store import studies
from hustings.store.database import Database
from tests.support.driving import ok
from tests.support.servers import ADMIN_KEY

CASES = {
    "pair": {},
    "weights": {"targets": TARGETS},
    "drift": {"targets": TARGETS},
    "late": {},
    **{ask: {"ask": ask, "questions_per_ballot": 3} for ask in ("rank", "best_worst", "rating")},
}
POLLS = 21
BETWEEN_POLLS = 100  # ballots, while a checkpoint takes effect


def multiply(database, study, times):
    """Each copy follows the last in the log. Only its readings say so, which is all that rankings read."""
    with database.write() as connection:
        stored = studies.find(connection, study.id)
        people, ballots = (
            connection.exec_driver_sql(f"SELECT * FROM {table} WHERE study = {stored.key}").mappings().all()
            for table in ("annotators", "ballots")
        )
        people, ballots = (
            {name: [row[name] for row in found] for name in found[0]} for found in (people, ballots)
        )
        readings = np.frombuffer(b"".join(ballots["readings"]), ROW).copy()
        spans = list(pairwise(accumulate(map(len, ballots["readings"]), initial=0)))

        def insert(table, columns):
            statement = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})"
            connection.exec_driver_sql(statement, list(zip(*columns.values(), strict=True)))

        for copy in range(1, times):
            readings["position"] += stored.position
            packed, first, prefix = readings.tobytes(), copy * stored.arrivals, f"x{copy:04}-"
            ids, numbers = (
                [prefix + each for each in people["id"]],
                [first + each for each in people["number"]],
            )
            insert("annotators", people | {"id": ids, "normal_id": ids, "number": numbers})
            own = {
                "id": [prefix + each for each in ballots["id"]],
                "annotator": [first + each for each in ballots["annotator"]],
                "position": [copy * stored.position + each for each in ballots["position"]],
                "readings": [packed[start:end] for start, end in spans],
            }
            insert("ballots", ballots | own)
        counters = "position", "arrivals", "annotators", "answers"
        studies.change(
            connection, stored, past=True, **{each: times * getattr(stored, each) for each in counters}
        )


def skip_to_checkpoint(database, study):
    """So that the next ballot reaches one. Returns it."""
    with database.write() as connection:
        stored = studies.find(connection, study.id)
        following = checkpoint(int(1.051 * stored.position))
        studies.change(connection, stored, position=following - 1)
    return following


def first_is_best(question):
    if question["type"] in ("pair", "rating"):
        return {"choice": "left"} if question["type"] == "pair" else {"rating": 0}
    ids = [each["id"] for each in question["options"]]
    return {"order": ids} if question["type"] == "rank" else {"best": ids[0], "worst": ids[-1]}


def measure(case, bench, database, annotators):
    study, numbers = bench.create(candidates=bench.candidates(), **CASES[case]), count()
    bench.simulate(study, 500)
    if case == "late":
        ok(study.request("POST", "/candidates", {"candidates": bench.candidates(10, "late")}))
    bench.simulate(study, 500)

    people = [each.fields for each in bench.client.list_annotators(study.id)]
    fields = cycle([each for each in people if case != "drift" or each["age"] == "old"])

    def poll(ballots=1):
        arrivals = [{"annotator": f"new-{next(numbers)}", "fields": next(fields)} for _ in range(ballots)]
        taken = ok(study.request("POST", "/ballots/batch", {"annotators": arrivals}))["ballots"]
        batch = [{"id": each["id"], "answers": list(map(first_is_best, each["questions"]))} for each in taken]
        ok(study.request("POST", "/answers/batch", {"ballots": batch}))
        begun = bench.meter.clock()
        ranking = study.get("/ranking")
        return bench.meter.clock() - begun, ranking

    small = median(poll()[0] for _ in range(POLLS))
    multiply(database, study, annotators // 1_000)
    first, ranking = poll()
    assert ranking["annotators"] > annotators
    large = median(poll()[0] for _ in range(POLLS))
    reached = skip_to_checkpoint(database, study)
    poll()
    positions = takewhile(lambda each: basis(each).checkpoint < reached, count(reached, BETWEEN_POLLS))
    polls = [poll(BETWEEN_POLLS)[0] for _ in positions]
    between = reached - checkpoint(reached - 1)
    shared_out = sum(polls) / (len(polls) * BETWEEN_POLLS if case == "drift" else between)
    return (
        f"| {case} | {1e3 * small:.1f} | {1e3 * large:.1f} | {large / small:.2f}"
        f" | {(large + shared_out) / small:.2f} | {max(polls):.2f} | {first:.1f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"by default all: {', '.join(CASES)}")
    parser.add_argument("--annotators", type=int, default=10**6)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    arguments = parser.parse_args()
    print(
        f"| Case | At 1,000, ms | At {arguments.annotators:,}, ms | Ratio | With checkpoints spread"
        " | Longest poll, s | First ranking, s |\n" + "|---" * 7 + "|"
    )
    for case in arguments.cases or CASES:
        with (
            new_databases() as new_database,
            metered_service(address := new_database(), arguments.cpu) as (meter, http),
            Client(meter.url, ADMIN_KEY) as client,
            closing(Database(address)) as database,
        ):
            bench = Bench(meter, http, client, folder=None, size=1)
            print(measure(case, bench, database, arguments.annotators), flush=True)


if __name__ == "__main__":
    main()
