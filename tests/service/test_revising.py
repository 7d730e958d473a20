"""Putting an answer right, and correcting what people read."""

import time

import pytest

from hustings.schemas import limits
from tests.support.driving import ok, options, refused

LEFT, RIGHT, TIE = ({"choice": each} for each in ("left", "right", "tie"))


def put(study, ballot, answers, key=None, **more):
    return study.request("PUT", f"/ballots/{ballot['id']}/answers", {"answers": answers, **more}, key)


def choices(study):
    return {name: count for name, count in study.get("/quality")["choices"].items() if count}


@pytest.mark.parametrize("caller", ["admin", "secret", "own secret", "personal link"])
def test_a_revision_replaces_an_answer_in_every_count(new_study, caller):
    study = new_study(questions_per_ballot=3)
    key = None if caller == "admin" else study.annotator_key
    if caller == "personal link":
        key = ok(study.request("POST", "/invitations", {"annotators": ["ann"]}))["invitations"][0]["key"]
    ballot = ok(study.take("ann", key, secret="made-up-by-the-page" if caller == "own secret" else None))
    secret = ballot.get("secret")
    ok(put(study, ballot, [LEFT, LEFT], key))
    assert choices(study) == {"left": 2}

    refused(put(study, ballot, [RIGHT], key, secret=secret), 409, "already_answered")
    for _ in range(2):
        assert ok(put(study, ballot, [RIGHT], key, secret=secret, revise=True))["answered"] == 2
    assert ok(study.take("ann", key, secret=secret))["answers"] == [RIGHT, LEFT]
    assert ok(put(study, ballot, [{}, TIE, TIE], key, secret=secret, revise=True))["complete"]
    assert choices(study) == {"right": 1, "tie": 2}
    assert study.get()["answers"] == study.get("/ranking")["answers"] == 3


def test_revising_ends_soon_after_the_last_answer_and_cannot_go_on_for_ever(sqlite_study, monkeypatch):
    study, now = sqlite_study(questions_per_ballot=2), time.time
    ballot = ok(study.take("ann"))
    ok(put(study, ballot, [LEFT]))
    for seconds, answers in (9_000, [RIGHT, LEFT]), (9_200, [LEFT]):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: now() + seconds)
        ok(put(study, ballot, answers, revise=True))
    monkeypatch.setattr(limits, "REVISIONS", 2)
    refused(put(study, ballot, [TIE], revise=True), 409, "too_many_revisions")
    monkeypatch.setattr(time, "time", lambda: now() + 9_400)
    refused(put(study, ballot, [TIE], revise=True), 409, "too_late_to_revise")
    ok(put(study, ballot, [LEFT, LEFT], revise=True))  # a retry changes nothing, so it is still acknowledged
    assert choices(study) == {"left": 2}


def test_a_correction_keeps_the_answers_and_the_words_of_issued_ballots(new_study):
    study = new_study(candidates=options(2))
    study.play({"done": lambda _: LEFT})
    ranking, waiting = study.get("/ranking"), ok(study.take("waiting"))
    ok(study.request("PATCH", "/candidates/c0", {"text": "Corrected"}))
    ok(study.request("PATCH", json={"question": "Well?"}))
    assert study.get("/ranking") | {"headline": None} == ranking | {"headline": None}
    assert ok(study.take("waiting")) == waiting
    fresh = study.take("new")
    assert "Corrected" in fresh.text and fresh.json()["question"] == "Well?"
    assert [each["text"] for each in study.get("/candidates")["candidates"]] == ["Corrected", "Option 1"]
    refused(study.request("PATCH", "/candidates/nobody", {"text": "?"}), 404, "candidate_not_found")


@pytest.mark.parametrize(
    ("ask", "answer", "cause"),
    [
        ("rank", lambda ids: {"order": ids[:-1]}, "each of the 4"),
        ("rank", lambda ids: {"order": [*ids[:-1], ids[0]]}, "each of the 4"),
        ("rank", lambda ids: {"order": [*ids[:-1], "nobody"]}, "'nobody'"),
        ("rank", lambda ids: LEFT, "`choice`"),
        ("rank", lambda ids: {}, "`order`"),
        ("best_worst", lambda ids: {"best": ids[0]}, "`worst`"),
        ("best_worst", lambda ids: {"best": ids[0], "worst": ids[0]}, "different"),
        ("rating", lambda ids: {"rating": 5}, "from 0 to 4"),
        ("rating", lambda ids: {"rating": 1, "choice": "skip"}, "`choice`"),
    ],
)
def test_a_bad_answer_to_any_type_is_named_and_a_skip_is_taken(sqlite_study, ask, answer, cause):
    study = sqlite_study(ask=ask)
    ballot = ok(study.take("ann"))
    ids = [each["id"] for each in ballot["questions"][0].get("options", ())]
    assert cause in refused(put(study, ballot, [answer(ids)]), 422, "invalid_request")
    assert ok(put(study, ballot, [{"choice": "skip"}]))["answered"] == 1


def test_a_tie_on_the_difference_scale_is_a_difference_of_nothing(sqlite_study):
    study = sqlite_study(scale="difference")
    ok(study.answer(ballot := ok(study.take("ann")), [{"choice": "tie"}]))
    ok(study.answer(ballot, [{"value": 0}]))
    assert study.get("/leaderboard", model="paired_linear", fresh=True)["answers"] == 1


def test_a_leaderboard_that_has_been_read_follows_a_revision(sqlite_study):
    study = sqlite_study(questions_per_ballot=1)
    ballot = ok(study.take("ann"))
    for side in "left", "right":
        body = {"answers": [{"choice": side}], "revise": True}
        ok(study.request("PUT", f"/ballots/{ballot['id']}/answers", body))
        assert (
            study.get("/leaderboard", fresh=True)["candidates"][0]["id"] == ballot["questions"][0][side]["id"]
        )
