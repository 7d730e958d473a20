"""How long ballots take while viewers keep two large leaderboards refitting.

python -m benchmarks.service.isolation [CANDIDATES]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

import numpy as np

from tests.support.driving import Study, ok, options
from tests.support.servers import admin_client, serving_apart

QUERIES = 3  # distinct leaderboards that each study's viewers ask for at once
ANSWERS_PER_CANDIDATE = 30


def imported_study(client, size):
    rng, rows = np.random.default_rng(0), ANSWERS_PER_CANDIDATE * size
    left = rng.integers(size, size=rows)
    right = (left + rng.integers(1, size, size=rows)) % size
    columns = rng.integers(2_000, size=rows), left, right, rng.choice(["left", "right"], rows)
    text = "annotator,left,right,winner\n" + "".join(map("p{},c{},c{},{}\n".format, *columns))
    study = Study.create(client, candidates=options(size))
    ok(client.post(f"/studies/{study.id}/comparisons", content=text, headers={"Content-Type": "text/csv"}))
    return study


def milliseconds_to_vote(study):
    begun = time.perf_counter()
    ok(study.answer(ok(study.take()), [{"choice": "left"}] * 5))
    return 1_000 * (time.perf_counter() - begun)


def main(size=3_000):
    with (
        TemporaryDirectory() as folder,
        serving_apart(f"sqlite:///{folder}/h.db") as (url, _),
        admin_client(url) as client,
        ThreadPoolExecutor(2 * QUERIES + 1) as threads,
    ):
        client.timeout = 600
        watched = [imported_study(client, size) for _ in range(2)]
        running, new = Study.create(client), Study.create(client, candidates=options(size))
        alone = [milliseconds_to_vote(running) for _ in range(50)][1:]

        begun = time.perf_counter()
        viewers = [
            threads.submit(study.get, "/leaderboard", key=study.viewer_key, confidence=0.9 + number / 100)
            for study in watched
            for number in range(QUERIES)
        ]
        time.sleep(0.5)
        first, meanwhile = threads.submit(milliseconds_to_vote, new), []
        while not all(each.done() for each in viewers):
            meanwhile.append(milliseconds_to_vote(running))
            time.sleep(0.02)
        for each in viewers:
            each.result()
        print(f"{len(viewers)} leaderboards of {size:,} candidates: {time.perf_counter() - begun:.1f} s")
        print(f"first ballot of a third study of that size: {first.result():.0f} ms")
        print(f"{'ms per ballot in a running study':34}  median     99%    most")
        for name, waits in {"alone": alone, "with the viewers": meanwhile}.items():
            print(f"{name:34}" + "".join(f"{each:8.0f}" for each in np.percentile(waits, [50, 99, 100])))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
