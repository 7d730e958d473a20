"""Creating, changing and polling studies, and what is refused."""

import json

import pytest

from tests.support.driving import by_scores, ok, options, refused
from tests.support.servers import bearer

LIST = {"name": "A study", "kind": "list", "candidates": options(3)}
DIRECTIONS = {"name": "A study", "kind": "directions", "dimension": 2}
PROMPT = {"id": "p", "text": "Why?"}


def test_a_new_study_has_links_whose_keys_are_in_the_fragment(new_study, server):
    study = new_study()
    assert study.created["annotator_url"] == f"{server}/answer/{study.id}#key={study.annotator_key}"
    assert study.created["dashboard_url"] == f"{server}/dashboard/{study.id}#key={study.viewer_key}"
    assert study.get("/keys").items() <= study.created.items()
    assert study.viewer_key not in json.dumps(study.get())


def test_lists_come_in_pages(new_study, api):
    study = new_study(candidates=options(5))
    first = study.get("/candidates", limit=3)
    second = study.get("/candidates", limit=3, after=first["next"])
    assert [each["id"] for each in first["candidates"] + second["candidates"]] == [f"c{n}" for n in range(5)]
    assert second["next"] is None
    new_study()
    one = ok(api.get("/studies", params={"limit": 1}))
    assert ok(api.get("/studies", params={"limit": 1, "after": one["next"]}))["studies"] != one["studies"]


def test_a_change_sets_only_what_it_names(new_study):
    study = new_study(max_annotators=5, margin=0.1)
    changed = ok(study.request("PATCH", json={"question": "Well?", "max_annotators": None}))
    assert (changed["question"], changed["max_annotators"], changed["margin"]) == ("Well?", None, 0.1)
    assert ok(study.take("ann"))["question"] == "Well?"
    for change in {"name": None}, {"kind": "features"}:
        refused(study.request("PATCH", json=change), 422, "invalid_request")


def test_with_no_answers_the_bounds_are_the_possible_range(new_study):
    ranking = new_study(candidates=options(4)).get("/ranking")
    assert {(each["estimate"], each["lower"], each["upper"]) for each in ranking["candidates"]} == {
        (None, -0.75, 0.75)
    }
    assert (ranking["winner"], len(ranking["contenders"])) == (None, 4)
    assert new_study(candidates=[]).get("/ranking")["candidates"] == []


def test_a_poll_is_304_until_there_is_a_new_answer(new_study):
    study = new_study()
    path = f"/studies/{study.id}/ranking"
    tag = {"If-None-Match": study.client.get(path).headers["etag"], **bearer(study.viewer_key)}
    ballot = ok(study.take("ann"))
    assert study.client.get(path, headers=tag).status_code == 304
    ok(study.answer(ballot, [{"choice": "left"}]))
    assert ok(study.client.get(path, headers=tag))["answers"] == 1


def test_one_question_gives_welfare_but_no_spread(new_study):
    study = new_study(questions_per_ballot=1)
    study.play({str(n): by_scores({f"c{c}": c for c in range(6)}) for n in range(500)})
    ranking = study.get("/ranking")
    assert (ranking["winner"]["id"], ranking["candidates"][0]["spread"]) == ("c5", None)
    remedy = refused(study.request("GET", "/ranking", objective="risk_adjusted"), 409, "not_identifiable")
    assert "Ask more questions on a ballot" in remedy


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"kind": "list"}, "name"),
        (LIST | {"colour": "red"}, "colour"),
        (LIST | {"name": "a\0b"}, "NUL"),
        (LIST | {"name": "\ud800"}, "name"),
        (LIST | {"questions_per_ballot": 101}, "questions_per_ballot"),
        (LIST | {"questions_per_ballot": True}, "questions_per_ballot"),
        (LIST | {"candidates": [{"id": "a"}, {"id": "a"}]}, "'a' is given 2 times"),
        (LIST | {"candidates": [{"id": "x" * 6_000}]}, "`id` of entry 1 of `candidates`"),
        (LIST | {"candidates": [{"id": ".."}]}, "more than dots"),
        (LIST | {"candidates": [{"id": "a", "image_url": "javascript:alert(1)"}]}, "http://"),
        (LIST | {"dimension": 3}, "only for directions and features"),
        (LIST | {"threshold": 0.5}, "graded"),
        (LIST | {"contexts": [PROMPT]}, "'c0' has no response to context 'p'"),
        (LIST | {"candidates": [{"id": "a", "responses": {"q": ""}}]}, "'q'"),
        (LIST | {"annotator_fields": {"a:b": ["c"]}}, "colon"),
        (DIRECTIONS | {"dimension": None}, "`dimension`"),
        (DIRECTIONS | {"sampling": "focus"}, "only for list"),
        (DIRECTIONS | {"baseline": [1, 2, 3]}, "`baseline` has 3"),
        (DIRECTIONS | {"candidates": [{"id": "a"}]}, "needs `features`"),
        (DIRECTIONS | {"candidates": [{"id": "a", "features": [1]}]}, "1 features, not 2"),
        (DIRECTIONS | {"candidates": [{"id": "a", "features": [1, float("nan")]}]}, "Entry 2 of `features`"),
        (DIRECTIONS | {"candidates": [{"id": "a", "features": [1, 1e200]}]}, "Entry 2 of `features`"),
    ],
)
def test_a_bad_study_is_refused_by_name_and_not_stored(api, body, cause):
    before = ok(api.get("/studies", params={"limit": 1_000}))
    response = api.post("/studies", content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert cause in refused(response, 422, "invalid_request")
    assert len(ok(api.get("/studies", params={"limit": 1_000}))["studies"]) == len(before["studies"])


def test_other_bad_requests_name_their_cause(new_study, api):
    study = new_study()
    assert "colour" in refused(study.request("GET", "/ranking", colour="red"), 422, "invalid_request")
    assert "colour" in refused(study.request("GET", colour="red"), 422, "invalid_request")
    assert "confidence" in refused(study.request("GET", "/ranking", confidence="nan"), 422, "invalid_request")
    refused(
        api.post("/studies", content="{", headers={"Content-Type": "application/json"}),
        422,
        "invalid_request",
    )
    assert "Content-Type" in refused(api.post("/studies", content=json.dumps(LIST)), 415, "not_json")
    refused(api.get("/studies/nothing"), 404, "study_not_found")
    added = {"candidates": [{"id": "new"}, {"id": "c1"}]}
    assert "'c1'" in refused(study.request("POST", "/candidates", added), 409, "candidate_exists")
    assert study.get()["candidate_count"] == 6
