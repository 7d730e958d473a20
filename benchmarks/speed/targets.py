"""Time unchanged polls and a restart with five million answers, and weigh a thousand polled studies.

python -m benchmarks.speed.targets [polls] [restart] [many_studies]
"""

import sys
import time
from itertools import count

from benchmarks.processes import megabytes
from benchmarks.speed import load
from benchmarks.speed.databases import print_on_both
from benchmarks.speed.rig import bare_server, fill, seconds, service, stored_megabytes
from tests.support.driving import Study, ok, options

SECONDS = 5
CONNECTIONS = 64
LEFT = [{"choice": "left"}] * 5


def bare_rate(connections):
    with bare_server() as (url, _):
        return max(load.rates(url, SECONDS / 2, ("", connections, load.bare_post))[0] for _ in range(2))


def polls(new_database):
    with service(new_database()) as (url, _, client):
        study = Study.create(client, candidates=options(40))
        study.play({str(each): lambda _: LEFT[0] for each in range(100)})
        path = f"/v1/studies/{study.id}/ranking"
        unchanged = load.polling([path], study.request("GET", "/ranking").headers["etag"])
        for connections in 1, CONNECTIONS:
            [rate] = load.rates(url, SECONDS / 2, (study.viewer_key, connections, unchanged))
            yield (
                f"an unchanged poll in bare requests, {connections} at a time",
                f"{bare_rate(connections) / rate:.1f}",
            )


def restart(new_database):
    address, numbers = new_database(), count()
    with service(address) as (_, _, client):
        small, large = (Study.create(client, candidates=options(40)) for _ in range(2))
        fill(address, small, 1_000)
        fill(address, large, 1_000_000)

    def answer_one(study):
        ok(study.answer(ok(study.take(f"simulated-{next(numbers)}")), LEFT))

    begun = time.perf_counter()
    with service(address) as (_, process, client):
        small, large = small.on(client), large.on(client)
        answer_one(large)
        yield "restart with 5 million answers: first answered ballot, s", f"{time.perf_counter() - begun:.1f}"
        assert large.get("/ranking")["answers"] == 5_000_005
        yield "the same: first ranking, s", f"{time.perf_counter() - begun:.1f}"
        yield "the same: peak memory, MB", f"{megabytes(process):.0f}"
        costs = [
            seconds(lambda s=each: s.get("/ranking"), 101, lambda s=each: answer_one(s))
            for each in (small, large)
        ]
        yield "ranking after a new ballot at 1,000 annotators, ms", f"{1e3 * costs[0]:.1f}"
        yield "the same at 1,000,000, as a multiple of that", f"{costs[1] / costs[0]:.2f}"
        yield "that database, MB", f"{stored_megabytes(address):.0f}"
        yield (
            "erasing one annotator from it, s",
            f"{seconds(lambda: ok(large.request('DELETE', '/annotators/stored-1'))):.2f}",
        )


def many_studies(new_database):
    with service(new_database()) as (_, process, client):
        for number in range(1, 1_001):
            study = Study.create(client, candidates=options(150))
            study.play({str(each): lambda _: LEFT[0] for each in range(10)})
            study.get("/ranking")
            if number in (500, 1_000):
                yield (
                    f"memory with {number:,} polled studies of 150 candidates, MB",
                    f"{megabytes(process, 'VmRSS'):.0f}",
                )


if __name__ == "__main__":
    print_on_both([polls, restart, many_studies], sys.argv[1:])
