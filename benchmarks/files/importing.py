"""Time and memory of importing comparisons, and what the annotators of another study notice meanwhile.

python -m benchmarks.files.importing [DATABASE_URL]

Each size gets a new server process, whose CPU time and memory are read from /proc, so this needs Linux.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.processes import cpu_seconds, megabytes
from benchmarks.worlds.scores import random_pairs
from tests.support.driving import Study, ok
from tests.support.servers import admin_client, serving_apart

CANDIDATES, ROWS_PER_ANNOTATOR = 100, 20


def comparisons(rows):
    rng = np.random.default_rng(0)
    left, right = random_pairs(rng, CANDIDATES, rows)
    people = rng.integers(rows // ROWS_PER_ANNOTATOR, size=rows)
    columns = people, left, right, rng.choice(["left", "right", "tie"], rows)
    lines = map("person-{},model-{},model-{},{}\n".format, *(column.tolist() for column in columns))
    return ("worker,left,right,winner\n" + "".join(lines)).encode()


def answer_until(done, study):
    """The seconds that each ballot took to be fetched and answered. Any refusal raises."""
    waits = []
    while not done():
        start = time.perf_counter()
        ballot = ok(study.take())
        ok(study.answer(ballot, [{"choice": "left"}] * len(ballot["questions"])))
        waits.append(time.perf_counter() - start)
        time.sleep(0.02)
    return waits


def measure(database, rows):
    content = comparisons(rows)
    with serving_apart(database) as (url, process), admin_client(url) as client, ThreadPoolExecutor() as pool:
        study, other = Study.create(client, candidates=[]), Study.create(client)
        path, before = f"/studies/{study.id}/comparisons", megabytes(process, "VmHWM")
        assert client.post(path, content=content + b"x,a,b,unsure\n").status_code == 422
        assert not study.get("/leaderboard")["candidates"] and not study.get("/annotators")["annotators"]

        start = cpu_seconds(process)
        importing = pool.submit(client.post, path, content=content, timeout=600)
        waits = answer_until(importing.done, other)
        seconds, memory = cpu_seconds(process) - start, megabytes(process, "VmHWM") - before
        assert ok(importing.result())["imported"] == rows

        start = cpu_seconds(process)
        assert study.get("/leaderboard", fresh=True)["answers"] == rows
        fitting = cpu_seconds(process) - start
    return f"| {rows:,} | {seconds:.1f} | {memory:.0f} | {len(waits)} | {max(waits):.2f} | {fitting:.2f} |"


if __name__ == "__main__":
    print("| rows | CPU s | extra MB | other ballots, none refused | slowest, s | first leaderboard, CPU s |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for rows in 250_000, 500_000, 1_000_000, 2_000_000:
            print(measure(sys.argv[1] if sys.argv[1:] else f"sqlite:///{folder}/{rows}.db", rows), flush=True)
