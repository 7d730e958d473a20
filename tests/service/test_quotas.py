"""Places under `max_annotators` and `quotas`, and the link that gets people paid."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.driving import Study, ok, refused
from tests.support.replicas import two_replicas

LEFT, SKIP = [{"choice": "left"}], [{"choice": "skip"}]
PAID = "https://crowd.example/done"


@pytest.fixture
def later(monkeypatch):
    """Moves the clock of the services in this process on by so many seconds."""

    def move(seconds, now=time.time):
        monkeypatch.setattr(time, "time", lambda: now() + seconds)

    return move


def test_a_rush_before_anyone_answers_gets_only_the_places_that_there_are(new_study):
    study = new_study(max_annotators=10, questions_per_ballot=1, completion_url=PAID)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda number: study.take(f"p{number}", study.annotator_key), range(80)))
    assert [each.json()["code"] for each in replies if not each.is_success] == ["study_full"] * 70
    assert not any(PAID in each.text for each in replies)
    for reply in filter(lambda each: each.is_success, replies):
        assert ok(study.answer(reply.json(), LEFT))["completion_url"] == PAID
    assert study.get("/ranking")["annotators"] == 10


def test_a_batch_gets_all_its_places_or_none(new_study):
    study = new_study(max_annotators=3)
    ok(study.take("first"))
    refused(study.request("POST", "/ballots/batch", {"annotators": list("abc")}), 409, "study_full")
    ok(study.request("POST", "/ballots/batch", {"annotators": ["first", "a", "b"]}))
    refused(study.take("c"), 409, "study_full")


def test_an_open_ballot_gives_its_place_up_in_time_and_still_loses_no_answer(new_study, later):
    study = new_study(max_annotators=1, questions_per_ballot=1, ballots_per_annotator=2)
    idle = ok(study.take("idle"))
    later(1_700)
    refused(study.take("next"), 409, "study_full")
    later(1_900)
    ok(study.answer(ok(study.take("next")), LEFT))
    refused(study.take("idle"), 409, "study_full")

    later(100_000)
    refused(study.take("third"), 409, "study_full")
    assert ok(study.take("next"))["progress"]["ballot"] == 2
    ok(study.answer(idle, LEFT))
    assert study.get("/ranking")["answers"] == 2


def test_whoever_only_skipped_or_is_excluded_holds_no_place(new_study):
    study = new_study(max_annotators=1, questions_per_ballot=2)
    ballot = ok(study.take("skipper"))
    ok(study.answer(ballot, SKIP))
    refused(study.take("cheat"), 409, "study_full")  # the skipper may yet answer the rest
    ok(study.answer(ballot, SKIP * 2))
    ok(study.answer(ok(study.take("cheat")), LEFT * 2))
    refused(study.take("honest"), 409, "study_full")
    ok(study.request("POST", "/exclusions", {"annotators": ["cheat"]}))
    ok(study.take("honest"))


def test_revising_a_skipped_ballot_takes_a_free_place(new_study):
    study, skipped = new_study(max_annotators=2, questions_per_ballot=1), []
    for number in range(5):
        skipped.append(ok(study.take(f"p{number}")))
        ok(study.answer(skipped[-1], SKIP))
    revised = [
        study.request("PUT", f"/ballots/{each['id']}/answers", {"answers": LEFT, "revise": True})
        for each in skipped
    ]
    assert [each.json().get("code") for each in revised] == [None] * 2 + ["study_full"] * 3


def test_everyone_who_finished_a_ballot_can_be_paid_after_it_closes(new_study):
    study = new_study(
        ballots_per_annotator=3, questions_per_ballot=2, completion_url=PAID + "?id={annotator}"
    )
    for name in "between", "holding", "a&b/é":
        assert ok(study.answer(ok(study.take(name)), LEFT * 2))["completion_url"] is None
    ok(study.take("holding"))
    ok(study.answer(second := ok(study.take("a&b/é")), LEFT))
    ok(study.take("idle"))
    ok(study.request("PATCH", json={"status": "closed"}))

    for name in "between", "holding":
        refused(reply := study.take(name, study.annotator_key), 409, "study_closed")
        assert reply.json().get("completion_url") == f"{PAID}?id={name}"
    receipt = ok(study.answer(second, LEFT * 2))
    assert (receipt["done"], receipt["completion_url"]) == (True, f"{PAID}?id=a%26b%2F%C3%A9")
    assert not any(PAID in study.take(name).text for name in ("idle", "stranger"))


AGES = {"annotator_fields": {"town": ["x"], "age": ["young", "old", "other"]}, "questions_per_ballot": 1}
YOUNG, OLD = {"age": "young"}, {"age": "old"}


def test_a_rush_on_two_replicas_fills_each_quota_exactly(new_database):
    with two_replicas(new_database()) as (first, second), ThreadPoolExecutor(8) as pool:
        study = Study.create(first, **AGES, quotas={"age": {"young": 7, "old": 3}})
        replicas, ages = [study, study.on(second)], ["young", "old", "other"] * 20

        def take(number):
            return replicas[number % 2].take(f"p{number}", study.annotator_key, fields={"age": ages[number]})

        replies = list(pool.map(take, range(60)))
        outcomes = Counter((age, reply.json().get("code")) for age, reply in zip(ages, replies, strict=True))
        assert outcomes == {
            ("young", None): 7,
            ("old", None): 3,
            ("other", None): 20,
            ("young", "quota_full"): 13,
            ("old", "quota_full"): 17,
        }
        assert len(study.get("/annotators")["annotators"]) == 30


def test_a_quota_needs_its_field_and_frees_places_as_the_study_does(new_study, later):
    study = new_study(**AGES, quotas={"age": {"young": 1}})
    refused(reply := study.take("ann", study.annotator_key), 422, "fields_required")
    assert (reply.json()["required_fields"], list(reply.json()["missing_fields"])) == (
        ["age"],
        ["town", "age"],
    )
    ok(study.take("idle", fields=YOUNG))
    assert "whose age is young" in refused(study.take("ann", fields=YOUNG), 409, "quota_full")
    later(1_900)
    ok(study.answer(skipped := ok(study.take("skipper", fields=YOUNG)), SKIP))
    ok(study.answer(ok(study.take("ann", fields=YOUNG)), LEFT))
    revision = {"answers": LEFT, "revise": True}
    refused(study.request("PUT", f"/ballots/{skipped['id']}/answers", revision), 409, "quota_full")
    # A stranger who knows an id does not learn that person's category.
    refused(reply := study.take("idle", study.annotator_key), 409, "quota_full")
    assert "young" not in reply.text
    ok(study.request("PATCH", json={"quotas": {"age": {"young": 2}}}))
    ok(study.take("idle", study.annotator_key))


def test_a_batch_and_a_field_given_late_keep_to_the_quotas(new_study):
    study = new_study(**AGES)
    ok(study.take("early"))
    ok(study.request("PATCH", json={"quotas": {"age": {"young": 2, "old": 0}}}))
    three = {"annotators": [{"fields": YOUNG}] * 3}
    refused(study.request("POST", "/ballots/batch", three), 409, "quota_full")
    ok(study.request("POST", "/ballots/batch", {"annotators": three["annotators"][:2]}))
    for fields in YOUNG, OLD:
        refused(study.take("early", study.annotator_key, fields=fields), 409, "quota_full")
    ok(study.take("early", study.annotator_key))
    assert ok(study.request("PATCH", json={"quotas": None}))["quotas"] == {}
    ok(study.take("anyone"))
