"""In a large study, polls prepare the tally that the next weights need, and no result depends on that."""

from contextlib import ExitStack
from itertools import count
from random import Random

import pytest

from hustings.designs import checkpoints
from hustings.designs.checkpoints import LARGE, basis, checkpoint, coming
from hustings.results import view
from hustings.runtime import tallies
from hustings.store import log
from tests.support.driving import Study, ok, options
from tests.support.exports import differences, exported, restored
from tests.support.histories import FIELDS, any_answer
from tests.support.servers import admin_client, serving

HALVES = {"side": {"a": 1, "b": 1}}


@pytest.mark.parametrize("start", [0, LARGE - 1_500, 10**6])
def test_weights_rest_on_recent_positions_and_a_large_log_knows_them_ahead(start):
    for position in range(start, start + 60_000):
        now, following = basis(position), basis(position + 1)
        assert position / 1.08 - 2 <= now.checkpoint <= now.step <= position <= 1.006 * now.step + 1
        assert following.checkpoint >= now.checkpoint and following.step >= now.step
        if checkpoint(position) >= LARGE and following != now:
            assert coming(position)[position + 1] == following


@pytest.fixture(scope="module")
def replicas(new_database):
    address = new_database()
    with ExitStack() as stack:
        yield [stack.enter_context(admin_client(stack.enter_context(serving(address)))) for _ in range(2)]


@pytest.fixture(autouse=True)
def small_counts_as_large(request, monkeypatch):
    if "replicas" in request.fixturenames:
        monkeypatch.setattr(checkpoints, "LARGE", 0)
        monkeypatch.setattr(view, "ALWAYS_RAKED", 0)
        monkeypatch.setattr(tallies, "SMALLEST_SLICE", 10)


class Crowd:
    """Simulated annotators, who answer at random."""

    def __init__(self, client, **settings):
        settings |= {"questions_per_ballot": 3, "ballots_per_annotator": None, "annotator_fields": FIELDS}
        self.study, self.rng = Study.create(client, candidates=options(8), **settings), Random(0)
        self.position, self._numbers, self._late = 0, count(), count()

    def answer(self, numbers, side=None):
        people = [{"annotator": f"p{each}", "fields": {"side": side or "aab"[each % 3]}} for each in numbers]
        batch = [
            {"id": each["id"], "answers": [any_answer(self.rng, one, "binary") for one in each["questions"]]}
            for each in ok(self.study.request("POST", "/ballots/batch", {"annotators": people}))["ballots"]
        ]
        ok(self.study.request("POST", "/answers/batch", {"ballots": batch}))
        self.position += len(batch)

    def arrive(self, people, side=None):
        self.answer([next(self._numbers) for _ in range(people)], side)

    def add_candidate(self):
        name = f"late-{next(self._late)}"
        ok(self.study.request("POST", "/candidates", {"candidates": [{"id": name, "text": name}]}))

    def fill_to_a_checkpoint(self, least, late):
        self.arrive(least // 2)
        if late:
            self.add_candidate()
        self.arrive(checkpoint(int(1.05 * least)) - least // 2)


@pytest.fixture
def read(monkeypatch):
    """The annotators of each chunk that is read from the log."""
    found, changed = [], log.changed

    def counting(*arguments):
        for readings in changed(*arguments):
            found.append(readings.annotators)
            yield readings

    monkeypatch.setattr(log, "changed", counting)
    return found


@pytest.mark.parametrize(("targets", "late"), [(HALVES, False), ({}, True), (HALVES, True)])
def test_no_poll_reads_the_whole_log_and_each_agrees_with_a_cold_start(replicas, read, targets, late):
    """Meanwhile people come back, some of whom the coming tally has, and candidates are added."""
    crowd = Crowd(replicas[0], targets=targets)
    crowd.fill_to_a_checkpoint(1_000, late)
    study, start, each_poll = crowd.study, crowd.position, []
    study.get("/ranking")
    while basis(crowd.position).checkpoint < start:
        crowd.arrive(1)
        crowd.answer([crowd.rng.randrange(start)])
        if late and len(each_poll) in (2, 9):
            crowd.add_candidate()
        read.clear()
        found = study.get("/ranking")
        each_poll.append(sum(read))
    assert sum(each_poll) > start * (1 + late) and max(each_poll) < start / 4
    assert not differences(study.on(replicas[1]).get("/ranking"), found)
    assert not differences(restored(replicas[1], exported(study)).get("/ranking"), found)


def test_weights_that_drift_are_prepared_step_by_step(replicas, read):
    crowd = Crowd(replicas[0], targets=HALVES)
    crowd.arrive(60, "b")
    for _ in range(4):
        crowd.arrive(500, "a")
    crowd.arrive(40, "b")
    study, each_poll = crowd.study, []
    study.get("/ranking")
    for _ in range(20):
        crowd.arrive(1, "b")
        read.clear()
        found = study.get("/ranking")
        each_poll.append(sum(read))
    assert sum(each_poll) > 3 * 2_000 and max(each_poll[5:]) < 2_000 / 3
    assert not differences(study.on(replicas[1]).get("/ranking"), found)


def test_a_poll_after_a_long_absence_or_a_change_of_targets_is_right(replicas):
    crowd = Crowd(replicas[0], targets=HALVES)
    crowd.fill_to_a_checkpoint(600, late=True)
    for people, targets in (2, None), (3, None), (2, {"side": {"a": 1, "b": 4}}), (3, None), (60, None):
        if targets:
            ok(crowd.study.request("PATCH", "", {"targets": targets}))
        crowd.arrive(people)
        found = crowd.study.get("/ranking")
        assert not differences(restored(replicas[1], exported(crowd.study)).get("/ranking"), found)


def test_focus_skips_checkpoints_once_newcomers_have_caught_up_and_a_result_skips_none(api, read):
    crowd = Crowd(api, sampling="focus")
    crowd.fill_to_a_checkpoint(600, late=True)
    assert not crowd.study.get("/ranking")["catching_up"]
    read.clear()
    for _ in range(4):
        crowd.arrive(40)
    assert sum(read) < 600
    found = crowd.study.get("/ranking")
    assert not differences(restored(api, exported(crowd.study)).get("/ranking"), found)
