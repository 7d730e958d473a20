"""Nothing that viewers ask holds up a ballot, and their abandoned work is dropped.

These tests stop viewers' work half way, and so need no clock. `benchmarks.service.isolation` has the timings.
"""

import asyncio
import re
import socket
from contextlib import ExitStack
from pathlib import Path
from threading import Event

import pytest
from prometheus_client import REGISTRY

import hustings
from hustings.results.view import View
from hustings.runtime.pool import Pool
from hustings.runtime.tasks import SharedTasks
from hustings.studies import listing
from tests.support.driving import Study, by_scores, ok, options
from tests.support.servers import admin_client, serving, wait_until

LEFT = [{"choice": "left"}]
PATIENCE = 10  # seconds after which something that is stuck fails its test
CROWD = 6  # more studies than any pool has threads


class Viewers:
    """Viewers who ask and never read the reply, and whose work stops until `resume`."""

    def __init__(self, client, jobs, monkeypatch):
        self.client, self._jobs, self.monkeypatch = client, jobs, monkeypatch
        self.started, self._resumed, self._connections = [], Event(), ExitStack()

    def stop_in(self, owner, name, when=lambda *_: True):
        """Stop whoever calls that function, and note the arguments in `started`."""
        function = getattr(owner, name)

        def stopping(*arguments, **named):
            if when(*arguments):
                self.started.append(arguments)
                self._resumed.wait()
            return function(*arguments, **named)

        self.monkeypatch.setattr(owner, name, stopping)

    def ask(self, study, path):
        """Returns the connection."""
        line = self._connections.enter_context(
            socket.create_connection(("127.0.0.1", self.client.base_url.port))
        )
        head = f"Host: test\r\nAuthorization: Bearer {study.viewer_key}\r\n\r\n"
        line.sendall(f"GET /v1/studies/{study.id}/{path} HTTP/1.1\r\n{head}".encode())
        return line

    def wait_for_jobs(self, count):
        """Until that many of their jobs are running or queued."""
        wait_until(lambda: len(self._jobs) >= count and self.started, PATIENCE)

    def resume(self):
        self._resumed.set()

    def close(self):
        self.resume()
        self._connections.close()


@pytest.fixture
def viewers(new_database, monkeypatch):
    jobs, run = [], Pool.run

    async def counted(pool, work, *arguments):
        jobs.append(work)
        try:
            return await run(pool, work, *arguments)
        finally:
            jobs.remove(work)

    monkeypatch.setattr(Pool, "run", counted)
    with serving(new_database()) as url, admin_client(url) as client:
        client.timeout = PATIENCE
        found = Viewers(client, jobs, monkeypatch)
        try:
            yield found
        finally:
            found.close()


def crowd(count=100, name="p"):
    return {f"{name}{n}": by_scores({f"c{c}": c * n % 7 for c in range(6)}) for n in range(count)}


def vote(study, key=None):
    key = key or study.annotator_key
    assert ok(study.answer(ok(study.take(key=key)), LEFT, key))["answered"] == 1


def fill_the_pools(viewers, *paths):
    """Every thread that those routes can have is stopped with a connection in hand, and more jobs wait."""
    watched = [Study.create(viewers.client) for _ in range(CROWD)]
    ids = {study.id for study in watched}
    for study in watched:
        study.get("/ranking")
    scope = View.scope

    def scope_with_a_connection(view, *arguments):
        with view.service.database.read():
            View.pause(view)
        return scope(view, *arguments)

    viewers.monkeypatch.setattr(View, "pause", lambda view: None, raising=False)
    viewers.monkeypatch.setattr(View, "scope", scope_with_a_connection)
    viewers.stop_in(View, "pause", lambda view: view.study.id in ids)
    viewers.stop_in(listing, "candidate_page")
    for number, path in enumerate(paths, 1):
        for study in watched:
            viewers.ask(study, path)
        viewers.wait_for_jobs(min(number, 2) * CROWD + (number > 2))


def first_ballot(client):
    study = Study.create(client)
    return lambda: vote(study)


def large_design(client):
    study = Study.create(client, candidates=options(1_500))
    return lambda: vote(study)


def personal_link(client):
    study = Study.create(client, access="invited")
    [invitation] = ok(study.request("POST", "/invitations", {"annotators": ["ann"]}))["invitations"]
    return lambda: vote(study, invitation["key"])


def focused_batch(client):
    study = Study.create(client, sampling="focus")
    return lambda: [study.play(crowd(name=name)) for name in "ab"]


def audited_batch(client):
    study = Study.create(client, committee_size=2)

    def play():
        study.play(crowd())
        [ballot] = ok(study.request("POST", "/ballots/batch", {"annotators": ["late"]}))["ballots"]
        assert ballot["questions"][-1]["type"] == "pick"

    return play


@pytest.mark.parametrize("prepare", [first_ballot, large_design, personal_link, focused_batch, audited_batch])
def test_ballots_flow_while_viewers_of_other_studies_fill_every_pool(viewers, prepare):
    take_and_answer = prepare(viewers.client)
    fill_the_pools(viewers, "leaderboard", "moments", "candidates")
    take_and_answer()


def test_a_ballot_does_not_wait_for_its_design_behind_viewers_who_asked_for_it_first(viewers):
    study = Study.create(viewers.client, candidates=options(1_500))
    fill_the_pools(viewers, "leaderboard")
    viewers.ask(study, "ranking")
    viewers.wait_for_jobs(CROWD + 1)
    vote(study)


@pytest.mark.parametrize("settings", [{"sampling": "focus"}, {"committee_size": 2}], ids=["focus", "audit"])
def test_a_batch_does_not_wait_for_tallies_that_a_viewer_holds(viewers, settings):
    study = Study.create(viewers.client, **settings)
    study.play(crowd(10))
    viewers.stop_in(View, "preamble")  # which a ranking calls while it holds its tallies
    viewers.ask(study, "ranking")
    viewers.wait_for_jobs(1)
    for name in "ab":
        study.play(crowd(name=name))


def given_up(operation):
    labels = {"operation": operation, "status": "400"}
    return REGISTRY.get_sample_value("hustings_requests_total", labels) or 0


def leave(lines, operation):
    """Close the connections, and wait until the service has given up their requests."""
    before = given_up(operation)
    for line in lines:
        line.close()
    wait_until(lambda: given_up(operation) == before + len(lines), PATIENCE)


@pytest.mark.parametrize(
    "result", ["leaderboard", "quality"]
)  # one is shared between callers, and one is not
def test_queued_work_never_starts_once_its_callers_have_gone(viewers, result):
    study = Study.create(viewers.client)
    study.get("/ranking")
    fill_the_pools(viewers, "leaderboard", "moments")
    computed = []
    viewers.stop_in(
        View, "preamble", lambda view, query, *_: computed.append((view.study.id, query.confidence))
    )
    # The first waits for a thread, and the others for their turn.
    lines = [viewers.ask(study, f"{result}?confidence={each}") for each in (0.8, 0.8, 0.9)]
    viewers.wait_for_jobs(2 * CROWD + 1)
    leave(lines, f"get_{result}")
    viewers.resume()
    study.get(f"/{result}", key=study.viewer_key, confidence=0.99)
    assert [confidence for name, confidence in computed if name == study.id] == [0.99]


def test_work_goes_on_for_a_caller_who_stays(viewers):
    study = Study.create(viewers.client)
    study.get("/ranking")
    fill_the_pools(viewers, "leaderboard")
    leaving = viewers.ask(study, "leaderboard")
    viewers.wait_for_jobs(CROWD + 1)
    staying = viewers.ask(study, "leaderboard")
    leave([leaving], "get_leaderboard")
    viewers.resume()
    assert staying.recv(100).startswith(b"HTTP/1.1 200")


def test_a_result_that_was_begun_keeps_its_turn_and_serves_the_next_caller(viewers):
    study = Study.create(viewers.client)
    viewers.stop_in(View, "scope")
    impatient = viewers.ask(study, "leaderboard")
    viewers.wait_for_jobs(1)
    leave([impatient], "get_leaderboard")
    leave([viewers.ask(study, "leaderboard?confidence=0.8")], "get_leaderboard")
    again = viewers.ask(study, "leaderboard")
    study.get("/audits")  # a round trip, in which the request above joins the queue
    viewers.resume()
    assert again.recv(100).startswith(b"HTTP/1.1 200")
    assert len(viewers.started) == 1


def test_background_work_outlives_a_caller_who_shared_it():
    async def abandon():
        tasks, go, finished = SharedTasks(), asyncio.Event(), []

        async def work():
            await go.wait()
            finished.append("background")

        tasks.start("key", work)
        caller = asyncio.create_task(tasks.share("key", work))
        await asyncio.sleep(0)
        caller.cancel()
        await asyncio.wait([caller])
        go.set()
        await asyncio.sleep(0)
        return finished

    assert asyncio.run(abandon()) == ["background"]


def test_no_cubic_step_is_left_to_scipy_which_would_hold_the_gil():
    sources = [path.read_text() for path in Path(hustings.__file__).parent.rglob("*.py")]
    assert not [each for each in sources if "scipy.linalg" in each]
    dense = [each for each in sources if re.search(r"from scipy import .*\blinalg\b", each)]
    called = {name for each in dense for name in re.findall(r"(?<![\w.])linalg\.(\w+)", each)}
    assert called <= {"cho_solve"}  # which takes quadratic time
