"""Taking and answering ballots."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from tests.support.driving import ok, options, refused

LEFT, RIGHT = {"choice": "left"}, {"choice": "right"}


def pairs(ballot):
    return [frozenset((each["left"]["id"], each["right"]["id"])) for each in ballot["questions"]]


def counts(study):
    shown, ranking = study.get(), study.get("/ranking")
    assert (shown["annotators"], shown["answers"]) == (ranking["annotators"], ranking["answers"])
    return shown["annotators"], shown["answers"]


def test_a_ballot_is_a_chain_with_all_that_a_page_needs(new_study):
    study = new_study(question="Which one?", questions_per_ballot=4)
    ballot = ok(study.take("ann", study.annotator_key))
    assert (ballot["annotator"], ballot["question"], ballot["scale"]) == ("ann", "Which one?", "plain")
    assert ballot["progress"] == {"answered": 0, "ballot": 1, "ballots": 1}
    assert ballot["questions"][0]["left"]["text"].startswith("Option")
    assert [len(one & other) for one, other in pairwise(pairs(ballot))] == [1, 1, 1]
    assert ok(study.take("ann")) | {"secret": ballot["secret"]} == ballot


def test_annotators_without_a_name_get_different_ones(new_study):
    study = new_study()
    names = {ok(study.request("POST", "/ballots", body))["annotator"] for body in ({}, {}, None)}
    assert len(names) == 3
    assert min(map(len, names)) >= 20


def test_answers_may_come_a_few_at_a_time_and_be_repeated(new_study):
    study = new_study(questions_per_ballot=3, completion_url="https://crowd.example/done")
    ballot = ok(study.take("ann"))
    assert "crowd.example" not in str(ballot) + str(study.get(key=study.viewer_key))
    for _ in range(2):
        receipt = ok(study.answer(ballot, [LEFT, {"choice": "both_bad"}]))
        assert (receipt["answered"], receipt["complete"], receipt["completion_url"]) == (2, False, None)
        assert counts(study) == (1, 2)
    assert ok(study.take("ann"))["answers"] == [LEFT, {"choice": "both_bad"}]
    assert ok(study.answer(ballot, [LEFT]))["answered"] == 2
    refused(study.answer(ballot, [LEFT, {"choice": "tie"}, RIGHT]), 409, "already_answered")
    assert counts(study) == (1, 2)

    receipt = ok(study.answer(ballot, [LEFT, {"choice": "both_bad"}, RIGHT]))
    assert (receipt["done"], receipt["completion_url"]) == (True, "https://crowd.example/done")
    assert counts(study) == (1, 3)
    done = study.take("ann")
    refused(done, 409, "annotator_done")
    assert done.json()["completion_url"] == "https://crowd.example/done"


@pytest.mark.parametrize("sampling", ["uniform", "focus"])
def test_a_returning_annotator_sees_every_pair_once(new_study, sampling):
    study = new_study(questions_per_ballot=4, ballots_per_annotator=None, sampling=sampling)
    seen = []
    while (response := study.take("ann")).is_success:
        seen.append(pairs(response.json()))
        ok(study.answer(response.json(), [LEFT] * len(seen[-1])))
    refused(response, 409, "annotator_done")
    assert list(map(len, seen)) == [4, 4, 4, 3]
    assert len(set().union(*seen)) == 15
    assert counts(study) == (1, 15)


def test_concurrent_retries_count_once(new_study):
    study = new_study()
    with ThreadPoolExecutor(12) as pool:
        ballots = list(pool.map(lambda _: ok(study.take("ann")), range(12)))
        assert all(ballot == ballots[0] for ballot in ballots)
        replies = list(pool.map(lambda n: study.answer(ballots[0], [[LEFT, RIGHT][n % 2]] * 5), range(12)))
    assert sorted(reply.status_code for reply in replies) == [200] * 6 + [409] * 6
    assert counts(study) == (1, 5)


def test_closing_stops_new_ballots_but_takes_issued_ones(new_study):
    study = new_study()
    ballot = ok(study.take("early"))
    ok(study.request("PATCH", json={"status": "closed"}))
    refused(study.take("late"), 409, "study_closed")
    ok(study.answer(ballot, [LEFT] * 5))
    ok(study.request("PATCH", json={"status": "open"}))
    ok(study.take("late"))


def test_a_preview_stores_nothing_and_does_not_start_the_study(new_study):
    study = new_study()
    assert len(ok(study.take(preview=True))["questions"]) == 5
    refused(study.take(preview=True, key=study.annotator_key), 403, "forbidden")
    ok(study.request("POST", "/candidates", {"candidates": [{"id": "new"}]}))
    assert study.get("/annotators")["annotators"] == []
    assert not any(each["late"] for each in study.get("/candidates")["candidates"])


def test_batches_keep_their_order_and_are_all_or_nothing(new_study):
    study = new_study(questions_per_ballot=1)
    ballots = ok(study.request("POST", "/ballots/batch", {"annotators": ["b", "a", "c"]}))["ballots"]
    assert [each["annotator"] for each in ballots] == ["b", "a", "c"]
    good = [{"id": each["id"], "answers": [LEFT]} for each in ballots]
    bad = [*good[:2], {"id": ballots[2]["id"], "answers": [LEFT, LEFT]}]
    detail = refused(study.request("POST", "/answers/batch", {"ballots": bad}), 422, "invalid_request")
    assert ballots[2]["id"] in detail
    refused(study.request("POST", "/answers/batch", {"ballots": good + good}), 422, "invalid_request")
    assert counts(study) == (0, 0)

    ok(study.request("POST", "/answers/batch", {"ballots": good}))
    refused(study.request("POST", "/ballots/batch", {"annotators": ["d", "a"]}), 409, "annotator_done")
    assert [each["id"] for each in study.get("/annotators")["annotators"]] == ["b", "a", "c"]
    assert counts(study) == (3, 3)


@pytest.mark.parametrize(
    ("scale", "answer", "cause"),
    [
        ("plain", {}, "`choice` is missing"),
        ("plain", {"choice": "up"}, "choice"),
        ("plain", {"choice": "left", "strong": True}, "graded"),
        ("plain", {"value": 1}, "difference"),
        ("plain", {"choice": "left", "pick": "c0"}, "pick"),
        ("plain", {"choice": "left", "mood": "sunny"}, "mood"),
        ("graded", {"choice": "tie", "strong": True}, "left or right"),
        ("difference", {"choice": "left"}, "`value`"),
        ("difference", {"value": 101}, "within 100"),
    ],
)
def test_a_bad_answer_is_named_and_stores_nothing(new_study, scale, answer, cause):
    study = new_study(scale=scale)
    answers = [{"choice": "skip"}, answer]
    assert cause in refused(study.answer(ok(study.take("ann")), answers), 422, "invalid_request")
    assert counts(study) == (0, 0)


@pytest.mark.parametrize(
    ("scale", "answers"),
    [
        ("graded", [{"choice": "right", "strong": True}, LEFT, {"choice": "tie"}, {"choice": "skip"}]),
        ("difference", [{"value": -2.5}, {"value": 0}, {"value": 0.1}, {"choice": "skip"}]),
    ],
)
def test_answers_are_stored_as_given(new_study, scale, answers):
    study = new_study(scale=scale)
    ok(study.answer(ok(study.take("ann")), answers))
    assert ok(study.take("ann"))["answers"] == answers


def test_a_ballot_of_another_study_is_not_found(new_study):
    one, other = new_study(), new_study()
    refused(other.answer(ok(one.take("ann")), [LEFT]), 404, "ballot_not_found")


def test_a_list_needs_two_candidates_to_ask(new_study):
    refused(new_study(candidates=options(1)).take("ann"), 409, "too_few_candidates")


@pytest.mark.parametrize("kind", ["list", "features"])
def test_an_empty_response_is_shown_as_empty_under_a_blind_id(sqlite_study, kind):
    candidates = {
        "list": [{"id": "mute", "responses": {"p": ""}}, {"id": "talker", "responses": {"p": "Hello"}}],
        "features": [
            {"id": "mute", "context": "p", "features": [0]},
            {"id": "talker", "context": "p", "features": [1], "text": "Hello"},
        ],
    }[kind]
    contexts = [{"id": "p", "text": "Greet me"}]
    study = sqlite_study(kind=kind, candidates=candidates, contexts=contexts, markup="markdown")
    ballot = ok(study.take("ann", study.annotator_key))
    [question] = ballot["questions"]
    assert {question[side]["text"] for side in ("left", "right")} == {"", "Hello"}
    assert [question[side]["id"] for side in ("left", "right")] == ["left", "right"]
    assert ballot["markup"] == "markdown"


def test_a_conversation_comes_with_its_turns_unless_it_is_translated(sqlite_study):
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    candidates = [{"id": "a", "responses": {"p": turns}}, {"id": "b", "responses": {"p": "Hey"}}]
    study = sqlite_study(candidates=candidates, contexts=[{"id": "p", "text": turns}], language="en")
    [question] = ok(study.take("ann"))["questions"]
    assert question["context"]["turns"] == turns
    assert {question[side]["text"]: question[side].get("turns") for side in ("left", "right")} == {
        "User: Hi\n\nAssistant: Hello": turns,
        "Hey": None,
    }
    ok(
        study.request(
            "PATCH", "/translations", {"translations": {"es": {question["context"]["text"]: "Hola"}}}
        )
    )
    [question] = ok(study.take("bob", language="es"))["questions"]
    assert question["context"] == {"id": "p", "text": "Hola"}
    assert not any("turns" in question[side] for side in ("left", "right"))
