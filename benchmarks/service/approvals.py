"""What approving proposals one by one costs a running study's ballots and its ranking.

python -m benchmarks.service.approvals [DATABASE_URL]

Simulated annotators take and answer ballots without pause, while a dashboard polls the ranking. A moderator
approves each proposal as soon as the last is acknowledged. Spells with and without the moderator take turns,
so that the machine's other work and the growing list weigh on both alike.
"""

import asyncio
import sys
import time
from collections import Counter, defaultdict
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import uvloop

from benchmarks.speed import rig
from benchmarks.speed.load import Connection, annotator_loop, polling
from tests.support.driving import Study, ok, options
from tests.support.servers import ADMIN_KEY

PROPOSALS, SPELLS, SEEDS = 500, 10, 30
ANSWERS = 100_000
POLL = 2  # seconds between a dashboard's requests
APPROVE = b'{"status": "approved"}'


def large_study(client, database_url, answers, proposals):
    """The study, and the paths of its pending proposals."""
    study = Study.create(client, candidates=options(SEEDS), proposals=True)
    rig.fill(database_url, study, answers // 5)
    bodies = ({"annotator": f"author-{each}", "text": f"Proposal {each}"} for each in range(proposals))
    ids = [ok(study.request("POST", "/proposals", body))["id"] for body in bodies]
    study.get("/ranking")
    return study, [f"/studies/{study.id}/proposals/{each}" for each in ids]


async def ballots_during_approvals(url, study, paths, annotators):
    """Each ballot's seconds, and all the seconds, by whether the moderator was at work. Statuses by key."""
    waits, lasted, statuses = {False: [], True: []}, Counter(), defaultdict(Counter)
    approving, is_over, streams = False, False, []

    async def connect(key):
        reader, writer = await asyncio.open_connection("127.0.0.1", int(url.rpartition(":")[2]))
        streams.append(writer)
        return Connection(reader, writer, key, statuses[key])

    async def keep_at(key, visit, is_timed):
        connection = await connect(key)
        while not is_over:
            begun, during = time.perf_counter(), approving
            await visit(connection)
            if is_timed:
                waits[during].append(time.perf_counter() - begun)

    dashboard = polling([f"/v1/studies/{study.id}/ranking"], pause=POLL)
    crowd = asyncio.gather(
        keep_at(study.viewer_key, dashboard, False),
        *(keep_at(study.annotator_key, annotator_loop(study.id), True) for _ in range(annotators)),
    )
    for spell in np.array_split(paths, SPELLS):
        for approving in False, True:
            begun = time.perf_counter()
            if approving:
                moderator = await connect(ADMIN_KEY)
                for path in spell:
                    await moderator.request("PATCH", f"/v1{path}", APPROVE)
            else:
                await asyncio.sleep(1)
            lasted[approving] += time.perf_counter() - begun
    is_over = True
    await crowd
    for each in streams:
        each.close()
    return waits, lasted, statuses


def report_ballots(url, client, database_url, annotators):
    study, paths = large_study(client, database_url, ANSWERS, PROPOSALS)
    waits, lasted, statuses = uvloop.run(ballots_during_approvals(url, study, paths, annotators))
    assert study.get()["candidate_count"] == SEEDS + PROPOSALS
    assert statuses[study.annotator_key].keys() == statuses[ADMIN_KEY].keys() == {200}, statuses.values()
    print(f"\n{annotators} at once. {PROPOSALS} approvals took {lasted[True]:.1f} s.")
    print(f"The dashboard's replies: {dict(statuses[study.viewer_key])}")
    print(f"{'':18}ballots/s  median ms     99% ms")
    figures = {
        during: np.r_[len(waits[during]) / lasted[during], 1_000 * np.percentile(waits[during], [50, 99])]
        for during in waits
    }
    rows = {
        "alone": figures[False],
        "while approving": figures[True],
        "ratio": figures[True] / figures[False],
    }
    for name, row in rows.items():
        print(f"{name:16}" + "".join(f"{each:11.2f}" for each in row))


def report_rankings(client, database_url):
    print("\nms for the ranking that follows an approval and a ballot")
    for answers in ANSWERS // 10, ANSWERS:
        study, paths = large_study(client, database_url, answers, 20)
        times = []
        for path in paths:
            ok(client.patch(path, json={"status": "approved"}))
            ok(study.answer(ok(study.take()), [{"choice": "left"}] * 5))
            times.append(rig.seconds(lambda study=study: study.get("/ranking")))
        print(f"{answers:9,} answers {1_000 * median(times):8.1f}")


def main(database_url=None):
    with TemporaryDirectory() as folder:
        database_url = database_url or f"sqlite:///{folder}/h.db"
        with rig.service(database_url) as (url, _, client):
            for annotators in 1, 16:
                report_ballots(url, client, database_url, annotators)
            report_rankings(client, database_url)


if __name__ == "__main__":
    main(*sys.argv[1:])
