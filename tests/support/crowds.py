"""Simulated annotators who keep a service busy, retry as a front end would, and remember the receipts."""

import csv
import random
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from tests.support.driving import ok
from tests.support.servers import bearer, wait_until

_MOST = 1_000  # annotators for each thread


class Crowd:
    def __init__(self, study, urls, client):
        self._study, self._urls, self._client = study, urls, client
        self.acknowledged = {}  # the choices of each annotator whose answers got a 200
        self.setbacks = Counter()  # 503s and broken connections
        self.leaving, self.threads = False, []

    def wait_until(self, condition):
        def met():
            for thread in self.threads:
                assert not thread.done(), thread.result()
            return condition()

        wait_until(met)

    def wait_for_answers(self, more=40):
        goal = len(self.acknowledged) + more
        self.wait_until(lambda: len(self.acknowledged) >= goal)

    def wait_for(self, setback):
        before = self.setbacks[setback]
        self.wait_until(lambda: self.setbacks[setback] > before)

    def finish(self):
        """Everyone completes the ballot that they hold, and leaves."""
        self.leaving = True
        for thread in self.threads:
            thread.result()

    def annotate(self, thread):
        rng = random.Random(thread)
        for number in range(_MOST):
            if self.leaving:
                return
            name = f"simulated-{thread}-{number}"
            ballot = self._insist(rng, "POST", "/ballots", {"annotator": name})
            choices = rng.choices(["left", "right", "tie"], k=len(ballot["questions"]))
            answers = [{"choice": each} for each in choices]
            self._insist(rng, "PUT", f"/ballots/{ballot['id']}/answers", {"answers": answers})
            self.acknowledged[name] = choices

    def _insist(self, rng, method, path, body):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            url = f"{rng.choice(self._urls)}/v1/studies/{self._study.id}{path}"
            try:
                response = self._client.request(method, url, json=body)
            except (httpx.NetworkError, httpx.RemoteProtocolError):
                self.setbacks["broken"] += 1
            else:
                if response.status_code != 503:
                    return ok(response)
                assert (response.json()["code"], response.headers["retry-after"]) == ("unavailable", "1")
                self.setbacks[503] += 1
            time.sleep(0.05)
        raise AssertionError("the service never came back")

    def check(self, study):
        """The study holds every acknowledged answer exactly once and as given, and its results count them."""
        stored = defaultdict(list)
        exported = study.request("GET", "/export", format="csv").content.decode("utf-8-sig")
        for row in csv.DictReader(exported.splitlines()):
            stored[row["annotator"]].append(row["winner"])
        assert stored == self.acknowledged
        for counted in study.get(), study.get("/ranking"):
            assert counted["annotators"] == len(stored)
            assert counted["answers"] == sum(map(len, stored.values()))


@contextmanager
def crowding(study, *urls, threads=8):
    """Each request goes to any of the `urls`."""
    limits = httpx.Limits(max_keepalive_connections=0)
    with (
        httpx.Client(headers=bearer(study.annotator_key), timeout=60, limits=limits) as client,
        ThreadPoolExecutor(threads) as pool,
    ):
        crowd = Crowd(study, urls, client)
        crowd.threads = [pool.submit(crowd.annotate, thread) for thread in range(threads)]
        try:
            crowd.wait_for_answers()
            yield crowd
        finally:
            crowd.leaving = True
        crowd.finish()
