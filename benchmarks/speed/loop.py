"""Time the annotator loop against a bare endpoint, and a ballot after few answers and after many.

python -m benchmarks.speed.loop [loop] [history]

The loop takes two minutes. The history takes a few more, since each expert really gives all the answers.
"""

import json
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from operator import itemgetter
from statistics import median

import numpy as np

from benchmarks.processes import megabytes
from benchmarks.speed import load
from benchmarks.speed.databases import print_on_both
from benchmarks.speed.rig import bare_server, service
from tests.support.driving import Study, ok, options

SECONDS = 5
ROUNDS = 5
CONNECTIONS = 64
LEFT = [{"choice": "left"}] * 5
FEW, MANY = 190, 19_000


def loop(new_database):
    with bare_server() as (bare_url, _), service(new_database()) as (url, process, client):
        study = Study.create(client, candidates=options(40))
        annotators = study.annotator_key, CONNECTIONS, load.annotator_loop(study.id)
        sides = (bare_url, ("", CONNECTIONS, load.bare_post)), (url, annotators)
        # They take turns, since a machine's speed drifts. The first round only warms them up.
        rounds = [[load.rates(at, SECONDS / 2, crowd)[0] for at, crowd in sides] for _ in range(1 + ROUNDS)]
        bare, alone = np.median(rounds[1:], axis=0)
        yield "bare FastAPI POST, requests a second", f"{bare:,.0f}"
        yield "annotator loop, share of bare requests a second", f"{alone / bare:.0%}"

        paths = [f"/v1/studies/{study.id}/{each}" for each in ("ranking", "committee?size=3")]
        study.get("/committee", size=3)
        watched, _ = load.rates(
            url, 3 * SECONDS, annotators, (study.viewer_key, 20, load.polling(paths, pause=1))
        )
        yield (
            "the loop with 20 dashboards and a committee refitting, share of its own",
            f"{watched / alone:.0%}",
        )

        batched, begun = Study.create(client, candidates=options(40)), time.perf_counter()
        for start in range(0, 20_000, 1_000):
            names = [f"simulated-{each}" for each in range(start, start + 1_000)]
            ballots = ok(batched.request("POST", "/ballots/batch", {"annotators": names}))["ballots"]
            answers = [{"id": each["id"], "answers": LEFT} for each in ballots]
            ok(batched.request("POST", "/answers/batch", {"ballots": answers}))
        yield (
            "batches taken and answered, answers a second",
            f"{100_000 / (time.perf_counter() - begun):,.0f}",
        )
        yield "peak memory of those, MB", f"{megabytes(process):.0f}"


def history(new_database):
    vectors = np.random.default_rng(0).normal(size=(200, 4)).tolist()
    with_features = [each | {"features": row} for each, row in zip(options(200), vectors, strict=True)]
    kinds = {
        "pairs from a list of 200": {"candidates": options(200)},
        "the same with focus": {"candidates": options(200), "sampling": "focus"},
        "orders from a list of 200": {"candidates": options(200), "ask": "rank"},
        "ratings from a list of 20,000": {"candidates": options(20_000), "ask": "rating"},
        "a features study of 200": {"kind": "features", "candidates": with_features},
        "a directions study": {"kind": "directions", "dimension": 8},
    }
    for name, settings in kinds.items():
        few, many = _ballot_seconds(new_database(), settings)
        figures = f"{many / few:.2f} ({1e3 * many:.1f} ms, {1e3 * few:.1f} ms)"
        yield f"a ballot after {MANY:,} answers, as a multiple of one after {FEW}: {name}", figures


def _ballot_seconds(address, settings):
    """The median time to take and answer five questions: for several novices, and for one expert."""
    with service(address) as (url, _, client), closing(HTTPConnection(url.removeprefix("http://"))) as line:
        study = Study.create(client, ballots_per_annotator=None, **settings)
        headers = {"Authorization": f"Bearer {study.annotator_key}", "Content-Type": "application/json"}

        def send(method, path, body):
            """Without httpx, whose own time would hide the server's."""
            line.request(method, f"/v1/studies/{study.id}/ballots{path}", json.dumps(body).encode(), headers)
            reply = line.getresponse()
            assert reply.status == 200, reply.read()
            return json.load(reply)

        def visit(annotator):
            begun = time.perf_counter()
            ballot = send("POST", "", {"annotator": annotator})
            send("PUT", f"/{ballot['id']}/answers", {"answers": list(map(_answer, ballot["questions"]))})
            return time.perf_counter() - begun

        novices = [f"simulated-{each}" for each in range(5)]
        for name, answers in [("expert", MANY), *((each, FEW) for each in novices)]:
            for _ in range(answers // 5):
                visit(name)
        times = [(visit(novice), visit("expert")) for novice in novices * 8]
        return map(median, zip(*times, strict=True))


def _answer(question):
    """From someone with fixed tastes."""
    if question["type"] == "rank":
        return {"order": [each["id"] for each in sorted(question["options"], key=itemgetter("text"))]}
    if question["type"] == "rating":
        return {"rating": len(question["option"]["id"]) % 3}
    is_right = "left" in question and question["left"]["text"] > question["right"]["text"]
    return {"choice": "right" if is_right else "left"}


if __name__ == "__main__":
    print_on_both([loop, history], sys.argv[1:])
