"""How quickly excess is refused under a 1 GB memory cap, and what a flooding viewer costs annotators.

python -m benchmarks.service.limits    (Linux)
"""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from tempfile import TemporaryDirectory

import numpy as np

from hustings.schemas import limits
from tests.support.driving import Study, ok
from tests.support.excesses import LIMITS, capped_study, costly_bodies, peak_memory, send, tenfold
from tests.support.servers import ADMIN_KEY

SECONDS, VIEWERS = 4, 48


def refusals(study, process):
    requests = {f"10 x {name}": lambda name=name: tenfold(study, name) for name in LIMITS}
    for role, key, path, most in (
        ("viewer", study.viewer_key, "ranking", limits.VIEWER_BODY),
        ("admin", ADMIN_KEY, "candidates", limits.ADMIN_BODY),
    ):
        for name, body in costly_bodies(most).items():
            requests[f"{role}: {name}"] = lambda found=("POST", f"/{study.id}/{path}", body, key): found
    print(f"{'request':28} status  seconds  peak MB")
    for name, make in requests.items():
        request, begun = make(), time.perf_counter()
        status, _ = send(study, *request)
        print(f"{name:28} {status:6} {time.perf_counter() - begun:8.3f} {peak_memory(process) / 1e6:8.0f}")


def flood(study, process, name, request):
    deadline, statuses, waits = time.monotonic() + SECONDS, Counter(), []

    def view():
        while request and time.monotonic() < deadline:
            status, _ = send(study, *request(), study.viewer_key)
            statuses[status] += 1
            time.sleep(1 if status == 429 else 0)

    with ThreadPoolExecutor(VIEWERS) as pool:
        viewers = [pool.submit(view) for _ in range(VIEWERS)]
        while (begun := time.monotonic()) < deadline:
            ok(study.answer(ok(study.take()), [{"choice": "left"}] * 5))
            waits.append(1_000 * (time.monotonic() - begun))
            time.sleep(max(0.02 - waits[-1] / 1_000, 0))
    for viewer in viewers:
        viewer.result()
    times = "".join(f"{each:8.0f}" for each in np.percentile(waits, [50, 99, 100]))
    print(f"{name:28}{times} {peak_memory(process) / 1e6:8.0f}  {dict(statuses)}")


def main():
    with TemporaryDirectory() as folder, capped_study(folder) as (study, process):
        unseen = [
            {"id": str(n), "features": [n, 1], "text": "x" * 700} for n in range(limits.UNSEEN_CANDIDATES)
        ]
        largest, faulty = json.dumps({"candidates": unseen}).encode(), costly_bodies(limits.VIEWER_BODY)
        vectors = np.random.default_rng(0).normal(size=(limits.PAGE, 1_000)).round(6).tolist()
        candidates = [{"id": str(number), "features": each} for number, each in enumerate(vectors)]
        wide = Study.create(study.client, kind="directions", candidates=candidates)
        here, numbers = f"/{study.id}", count(10**6)
        print(f"ms per ballot, {VIEWERS} viewers     median     99%    most  peak MB  viewers' statuses")
        for name, request in {
            "idle": None,
            "distinct rankings": lambda: ("GET", f"{here}/ranking?confidence=0.9{next(numbers)}", b""),
            "distinct committees": lambda: ("GET", f"{here}/committee?confidence=0.9{next(numbers)}", b""),
            "the widest pages": lambda: ("GET", f"/{wide.id}/candidates?limit=1000&features=true", b""),
            "the largest bodies": lambda: ("POST", f"{here}/ranking", largest),
            "faulty bodies": lambda: ("POST", f"{here}/ranking", faulty["unknown fields"]),
        }.items():
            flood(wide if name == "the widest pages" else study, process, name, request)
        refusals(study, process)


if __name__ == "__main__":
    main()
