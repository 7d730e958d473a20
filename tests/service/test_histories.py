"""A ballot takes the same work however many came before it, and nobody is asked anything twice."""

from collections import Counter
from contextlib import closing
from itertools import combinations
from random import Random

import numpy as np
import pytest
from sqlalchemy import Engine, event, text

from hustings.store import papers
from hustings.store.database import Database
from tests.support.driving import Study, ok, options, refused
from tests.support.exports import exported, restored
from tests.support.replicas import two_replicas
from tests.support.servers import admin_client, serving

SKIP = {"choice": "skip"}
ENDLESS = {"ballots_per_annotator": None, "questions_per_ballot": 20}
VECTORS = np.random.default_rng(0).normal(size=(60, 3)).tolist()
WITH_FEATURES = [each | {"features": vector} for each, vector in zip(options(60), VECTORS, strict=True)]
KINDS = {
    "pairs": {"candidates": options(60)},
    "focus": {"candidates": options(60), "sampling": "focus"},
    "orders": {"candidates": options(60), "ask": "rank"},
    "best and worst": {"candidates": options(60), "ask": "best_worst"},
    "ratings": {"candidates": options(900), "ask": "rating"},
    "features": {"kind": "features", "candidates": WITH_FEATURES},
    "directions": {"kind": "directions", "dimension": 3},
}


def visit(study, annotator="ann"):
    """Take a ballot and answer it. Returns it, or None if they are done."""
    if (reply := study.take(annotator)).status_code == 409:
        refused(reply, 409, "annotator_done")
        return None
    ballot = ok(reply)
    ok(study.answer(ballot, [SKIP] * len(ballot["questions"])))
    return ballot


def pairs_of(ballot):
    return [frozenset(each[side]["text"] for side in ("left", "right")) for each in ballot["questions"]]


def all_pairs(numbers):
    return Counter(frozenset(pair) for pair in combinations([f"Option {each}" for each in numbers], 2))


def until_done(study):
    return [pair for ballot in iter(lambda: visit(study), None) for pair in pairs_of(ballot)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_ballot_reads_no_more_papers_after_many_than_after_few(new_study, monkeypatch, kind):
    study, read, counts = new_study(**KINDS[kind], **ENDLESS), papers.read, []

    def counted(*columns):
        counts[-1] += 1
        return read(*columns)

    monkeypatch.setattr(papers, "read", counted)
    for _ in range(16):
        counts.append(0)
        visit(study)
    assert counts[6:] == [3] * 10  # the last one known and the one since, and then the one being answered


def test_sqlite_takes_no_more_steps_after_many_ballots_and_annotators(tmp_path):
    steps = []

    def count_steps(connection, _):
        connection.set_progress_handler(lambda: steps.append(None), 1)

    def cost():
        visit(study)
        steps.clear()
        visit(study), visit(study, f"newcomer after {study.get()['annotators']}")
        return len(steps)

    event.listen(Engine, "connect", count_steps)
    try:
        with serving(f"sqlite:///{tmp_path}/h.db") as url, admin_client(url) as client:
            study = Study.create(client, **KINDS["pairs"], **ENDLESS)
            for _ in range(6):
                visit(study)
            early = cost()
            study.play({str(each): lambda _: SKIP for each in range(200)})
            for _ in range(40):
                visit(study)
            assert 100 < cost() <= 1.05 * early
    finally:
        event.remove(Engine, "connect", count_steps)


@pytest.mark.parametrize("kind", ["pairs", "focus", "features"])
def test_every_pair_is_asked_once_through_replicas_changes_a_restart_and_a_restore(new_database, kind):
    address, rng, asked = new_database(), Random(0), []
    settings = KINDS[kind] | {"candidates": KINDS[kind]["candidates"][:40]}

    def go_on(replicas, ballots):
        for _ in range(ballots):
            asked.extend(pairs_of(ballot := visit(rng.choice(replicas))))
        return ballot

    with two_replicas(address) as clients:
        study = Study.create(clients[0], **settings, **ENDLESS)
        both = [study.on(each) for each in clients]
        revision = {"answers": [{"choice": "left"}], "revise": True}
        ok(study.request("PUT", f"/ballots/{go_on(both, 12)['id']}/answers", revision))
        go_on(both, 3)
        ok(study.request("DELETE", "/candidates/c0"))
        go_on(both, 4)
        ok(study.request("POST", "/candidates", {"candidates": KINDS[kind]["candidates"][40:41]}))
        go_on(both, 4)
    with two_replicas(address) as clients:
        go_on([study.on(each) for each in clients], 4)
        asked += until_done(restored(clients[0], exported(study.on(clients[1]))))
    assert max(Counter(asked).values()) == 1
    assert Counter(pair for pair in asked if "Option 0" not in pair) == all_pairs(range(1, 41))


def test_someone_who_was_erased_begins_afresh(new_study):
    study = new_study(candidates=options(20), **ENDLESS)
    assert Counter(until_done(study)) == all_pairs(range(20))
    ok(study.request("DELETE", "/annotators/ann"))
    assert Counter(until_done(study)) == all_pairs(range(20))


@pytest.mark.parametrize("since", [0, 4])
def test_a_history_in_memory_is_dropped_if_the_database_has_gone_back(new_database, since):
    with two_replicas(address := new_database()) as clients, closing(Database(address)) as database:
        study = Study.create(clients[0], candidates=options(25), **ENDLESS)
        asked = [pair for _ in range(9) for pair in pairs_of(visit(study))][: 6 * 20]
        with database.write() as connection:
            connection.execute(text("DELETE FROM ballots WHERE number >= 6"))
        asked += [pair for _ in range(since) for pair in pairs_of(visit(study.on(clients[1])))]
        assert Counter(asked + until_done(study)) == all_pairs(range(25))


def test_no_attention_check_comes_twice_in_a_long_history(sqlite_study):
    study = sqlite_study(**KINDS["pairs"], **ENDLESS)
    checks = [
        {"id": f"check {each}", "options": [{"text": f"Right {each}"}, {"text": "Wrong"}], "best": 0}
        for each in range(12)
    ]
    ok(study.request("POST", "/checks", {"checks": checks}))
    questions = [each for _ in range(16) for each in visit(study)["questions"]]
    shown = [each[side]["text"] for each in questions for side in ("left", "right")]
    assert Counter(each for each in shown if "Right" in each) == Counter(f"Right {n}" for n in range(12))


def test_ballots_show_the_right_texts_when_too_many_have_been_shown_to_keep(sqlite_study, monkeypatch):
    study = sqlite_study(**KINDS["pairs"], ballots_per_annotator=None)
    monkeypatch.setattr("hustings.runtime.directory.BUDGETS", {"texts": 10_000})  # about two ballots' worth
    shown = [
        each[side] for _ in range(12) for each in visit(study)["questions"] for side in ("left", "right")
    ]
    assert [each["text"] for each in shown] == [f"Option {each['id'][1:]}" for each in shown]
