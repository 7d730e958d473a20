"""Servers to measure, and studies that are already large."""

import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from itertools import pairwise
from statistics import median

import httpx
import numpy as np
from sqlalchemy import text

from benchmarks.worlds.packing import by_sign
from hustings.questions.pair import Pair
from hustings.questions.paper import AnswerEvent, Paper
from hustings.store import annotators as people
from hustings.store import ballots, studies
from hustings.store.annotators import FOR_GOOD, AnnotatorRecord
from hustings.store.ballots import BallotRecord
from hustings.store.database import Database
from tests.support.servers import admin_client, free_port, serving_apart, wait_until


@contextmanager
def bare_server():
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "uvicorn", "benchmarks.speed.bare:app", "--port", str(port)]

    def ready():
        with suppress(httpx.TransportError):
            return httpx.get(url)

    with subprocess.Popen([*command, "--log-level", "warning", "--no-proxy-headers"]) as process:
        try:
            wait_until(ready)
            yield url, process
        finally:
            process.terminate()


@contextmanager
def service(database_url):
    """With default settings, but that one address may bring any number of annotators."""
    settings = {"HUSTINGS_NEW_ANNOTATORS_PER_HOUR": str(10**9), "HUSTINGS_LOG_LEVEL": "warning"}
    with serving_apart(database_url, **settings) as (url, process), admin_client(url) as client:
        yield url, process, client


def stored_megabytes(database_url):
    database = Database(database_url)
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    with closing(database), database.read() as connection:
        return (
            connection.scalar(
                text(query if database.is_sqlite else "SELECT pg_database_size(current_database())")
            )
            / 2**20
        )


def seconds(action, repeats=1, before=lambda: None):
    """The median time of an action."""
    times = []
    for _ in range(repeats):
        before()
        begun = time.perf_counter()
        action()
        times.append(time.perf_counter() - begun)
    return median(times)


def fill(database_url, study, annotators):
    """Write five simulated answers by each of that many people straight into an empty list study."""
    study.take("the first")
    database, rng, now = Database(database_url), np.random.default_rng(0), time.time()
    with database.write() as connection:
        stored = studies.find(connection, study.id)
        for start in range(1, annotators + 1, 50_000):
            numbers = range(start, min(start + 50_000, annotators + 1))
            walk = rng.random((len(numbers), stored.candidate_count)).argsort()[:, :6]
            liking = walk / stored.candidate_count + rng.normal(size=walk.shape)
            drawn = [
                BallotRecord(f"0{each:09}", each, now, 0, None, False, _paper(chain, gaps, each, now))
                for each, chain, gaps in zip(numbers, walk.tolist(), np.diff(liking).tolist(), strict=True)
            ]
            new = [
                AnnotatorRecord(f"stored-{each}", each, arrived_at=now, place_until=FOR_GOOD)
                for each in numbers
            ]
            people.add(connection, stored.key, new, now)
            ballots.add(connection, stored, drawn)
        counts = {"position": annotators, "annotators": annotators, "answers": 5 * annotators}
        studies.change(connection, stored, past=True, arrivals=annotators + 1, **counts)
    database.close()


def _paper(chain, gaps, position, now):
    answers = [
        AnswerEvent(place, by_sign(-gap), position, round(now, 3), 2.5) for place, gap in enumerate(gaps)
    ]
    return Paper(list(map(Pair, pairwise(chain))), answers=answers)
