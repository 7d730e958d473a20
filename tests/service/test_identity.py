"""One person or option is one, however it is spelled, and it is in the groups that it has been put in."""

import json
import random
import time
import unicodedata
from datetime import UTC, datetime

import pytest

from hustings.store.studies import LastingExclusion
from tests.support.driving import by_scores, ok, options, refused

JOSE = "José"
DECOMPOSED = unicodedata.normalize("NFD", JOSE)
VOTER = by_scores({f"c{number}": number for number in range(6)})


def upload(study, content):
    return ok(study.client.post(f"/studies/{study.id}/comparisons", content=content))


def invite(study, names, **fields):
    return study.request(
        "POST", "/invitations", {"annotators": [{"annotator": each, "fields": fields} for each in names]}
    )


@pytest.mark.parametrize("twin", ["Tea ", " Tea", DECOMPOSED, "Iced\u00a0tea", "Iced  tea"])
def test_ids_that_look_alike_are_one_candidate(new_study, twin):
    candidates = [{"id": name, "text": f"Option {name}"} for name in ("Tea", JOSE, "Iced tea")]
    study, again = new_study(candidates=candidates), {"id": twin, "text": "Another"}
    refused(study.request("POST", "/candidates", {"candidates": [again]}), 409, "candidate_exists")
    both = {"name": "A study", "kind": "list", "candidates": [*candidates, again]}
    refused(study.client.post("/studies", json=both), 422, "invalid_request")
    ok(study.request("DELETE", f"/candidates/{twin}"))
    assert len(study.get("/ranking")["candidates"]) == 2


def test_a_person_is_one_across_ballots_imports_invitations_and_erasure(new_study):
    study = new_study()
    study.play({DECOMPOSED: VOTER})
    upload(study, f"worker,winner,loser\n{JOSE},c0,c1\n")
    ok(invite(study, [JOSE + " "]))
    refused(study.take(JOSE), 409, "annotator_done")
    assert [each["id"] for each in study.get("/annotators")["annotators"]] == [DECOMPOSED]
    ok(study.request("DELETE", f"/annotators/{DECOMPOSED}"))
    assert study.get("/leaderboard", fresh=True)["answers"] == 0


def test_fields_given_later_move_the_answers_that_are_there(new_study):
    study, names = new_study(annotator_fields={"g": ["a", "b"]}), [f"p{each}" for each in range(20)]
    upload(study, "worker,winner,loser\n" + "".join(f"{each},c0,c1\n" for each in names))
    study.play({"live": VOTER})

    def in_group(result):
        return study.get(result, where="g:a", fresh=True)["answers"]

    assert (in_group("/leaderboard"), in_group("/ranking")) == (0, 0)
    ok(invite(study, names[1:], g="a"))
    assert in_group("/leaderboard") == 19
    ok(study.take(names[0], fields={"g": "a"}))
    assert in_group("/leaderboard") == 20
    ok(invite(study, ["live"], g="a"))
    assert (in_group("/leaderboard"), in_group("/ranking")) == (25, 5)
    refused(invite(study, ["live"], g="b"), 409, "fields_differ")


def test_exclusion_by_time_goes_by_arrival_and_not_by_invitation(new_study):
    study = new_study()
    ok(invite(study, ["early", "late", "absent"]))
    study.play({"early": VOTER})
    moment = datetime.fromtimestamp(time.time(), UTC).isoformat()
    study.play({"late": VOTER})
    assert ok(study.request("POST", "/exclusions", {"since": moment})) == {"changed": 1}
    assert [each["id"] for each in study.get("/annotators")["annotators"] if each["excluded"]] == ["late"]


def test_an_arrival_as_it_is_shown_is_inside_a_since_and_outside_an_until():
    rng = random.Random(0)
    for arrived_at in (rng.uniform(1.7e9, 2.1e9) for _ in range(1_000)):
        shown = datetime.fromtimestamp(arrived_at, UTC)
        assert LastingExclusion.of(None, shown, None).leaves_out("any", arrived_at)
        assert not LastingExclusion.of(None, None, shown).leaves_out("any", arrived_at)


def test_training_pairs_drop_retired_options_and_keep_the_question_that_was_asked(new_study):
    study = new_study(candidates=options(3), question="Which is better?", questions_per_ballot=3)
    study.play({"before": VOTER})
    ok(study.request("PATCH", json={"question": "Which is worse?"}))
    study.play({"after": VOTER})
    ok(study.request("DELETE", "/candidates/c0"))
    lines = map(json.loads, study.request("GET", "/export", format="preferences").text.splitlines())
    assert [(each["prompt"], each["chosen"], each["rejected"]) for each in lines] == [
        (prompt, "Option 2", "Option 1") for prompt in ("Which is better?", "Which is worse?")
    ]


@pytest.mark.parametrize("twin", [{"text": "Option 1 "}, {"id": "Option 1"}])
def test_an_option_that_reads_like_another_is_refused(new_study, twin):
    study, twin = new_study(candidates=options(2)), {"id": "twin"} | twin
    both = {"name": "A study", "kind": "list", "candidates": [*options(2), twin]}
    for reply in (
        study.client.post("/studies", json=both),
        study.request("POST", "/candidates", {"candidates": [twin]}),
    ):
        assert f"'c1' and '{twin['id']}'" in refused(reply, 422, "invalid_request")
    refused(study.request("PATCH", "/candidates/c0", {"text": "Option 1"}), 422, "invalid_request")


@pytest.mark.parametrize("kind", ["list", "features"])
def test_identical_responses_tie_and_nobody_is_asked_about_them(sqlite_study, kind):
    replies = {"a": "Same", "b": "Same", "c": "Worse"}
    candidates = [
        {"id": name, "responses": {"p": text}}
        if kind == "list"
        else {"id": name, "text": text, "context": "p", "features": [ord(name)]}
        for name, text in replies.items()
    ]
    study = sqlite_study(
        kind=kind, candidates=candidates, contexts=[{"id": "p", "text": "Why?"}], questions_per_ballot=3
    )
    seen = []

    def answer(question):
        seen.append({question[side]["text"] for side in ("left", "right")})
        return {"choice": "left" if question["left"]["text"] == "Same" else "right"}

    study.play({f"p{each}": answer for each in range(600)})
    assert all(len(each) == 2 for each in seen)
    ranking = study.get("/ranking")
    assert ranking["answers"] == study.get()["answers"] == study.get("/leaderboard")["answers"] == len(seen)
    welfare = {each["id"]: each["estimate"] for each in ranking["candidates"]}
    assert welfare == pytest.approx({"a": 1 / 3, "b": 1 / 3, "c": -2 / 3}, abs=0.04)


@pytest.mark.parametrize("ask", ["rank", "best_worst"])
def test_an_answer_may_spell_an_option_either_way(sqlite_study, ask):
    study = sqlite_study(candidates=[{"id": each} for each in (JOSE, "Tea", "Iced tea")], ask=ask)
    first, second, third = DECOMPOSED, "Tea ", "Iced\u00a0tea"
    answer = {"order": [first, [second, third]]} if ask == "rank" else {"best": first, "worst": third}
    ok(study.answer(ok(study.take("ann")), [answer], study.annotator_key))
    assert study.get("/ranking")["candidates"][0]["id"] == JOSE


def test_a_field_that_is_spelled_two_ways_is_given_twice(sqlite_study):
    study = sqlite_study(annotator_fields={JOSE: ["a", "b"]})
    refused(study.request("GET", "/ranking", where=[f"{JOSE}:a", f"{DECOMPOSED}:b"]), 422, "invalid_request")
    refused(study.take("ann", fields={JOSE: "a", DECOMPOSED: "b"}), 422, "invalid_request")


@pytest.mark.parametrize("blank", ["\u00a0", "\u2003 ", "\u3000.."])
def test_no_new_id_is_only_spaces(sqlite_study, blank):
    study = sqlite_study()
    new = [
        {"candidates": [{"id": blank, "text": "Tea"}]},
        {"contexts": [{"id": blank, "text": "Why?"}]},
        {"annotator_fields": {blank: ["a"]}},
        {"annotator_fields": {"g": [blank]}},
    ]
    for reply in (
        study.take(blank, study.annotator_key),
        study.request("POST", "/ballots/batch", {"annotators": [blank]}),
        invite(study, [blank]),
        study.request("POST", "/candidates", new[0]),
        *(study.client.post("/studies", json={"name": "A study", "kind": "list"} | each) for each in new),
    ):
        assert "more than dots and spaces" in refused(reply, 422, "invalid_request")


MODELS = ["gpt", "llama", "mistral"]


def blind_study(make, with_texts=True, **settings):
    candidates = [
        {"id": name, "features": [number], **({"text": f"Reply {number}"} if with_texts else {})}
        for number, name in enumerate(MODELS)
    ]
    return make(kind="features", candidates=candidates, questions_per_ballot=1, **settings)


def test_only_the_admin_may_answer_a_blind_ballot_with_real_ids(new_study):
    study = blind_study(new_study, ask="rank", options_per_question=3)
    personal = ok(invite(study, ["bob"]))["invitations"][0]["key"]
    for name, key in ("ann", study.annotator_key), ("bob", personal):
        ballot = ok(study.take(name, key))
        shown = [each["id"] for each in ballot["questions"][0]["options"]]
        real, made_up = (
            refused(
                study.answer(ballot, [{"order": [shown[0], [shown[1], each]]}], key), 422, "invalid_request"
            )
            for each in ("gpt", "xyz")
        )
        assert real == made_up.replace("xyz", "gpt")
        ok(study.answer(ballot, [{"order": shown}], key))
    ok(study.answer(ok(study.take("cat", study.annotator_key)), [{"order": MODELS}]))


def test_options_with_nothing_but_ids_to_show_are_answered_by_those(sqlite_study):
    study = blind_study(sqlite_study, with_texts=False, ask="rank", options_per_question=3)
    ballot = ok(study.take("ann", study.annotator_key))
    for name in MODELS:
        ok(study.request("PATCH", f"/candidates/{name}", {"text": f"By {name}"}))
    ok(study.answer(ballot, [{"order": MODELS}], study.annotator_key))


def test_a_pick_may_name_a_real_id_if_its_ballot_came_in_a_batch(sqlite_study):
    study = blind_study(sqlite_study)
    ok(study.request("POST", "/audits", {"members": MODELS[:2]}))
    answers = [{"choice": "left"}, {"pick": "gpt", "choice": "tie"}]
    [passed_on] = ok(study.request("POST", "/ballots/batch", {"annotators": ["ann"]}))["ballots"]
    ok(study.answer(passed_on, answers, study.annotator_key))
    blind = ok(study.take("bob", study.annotator_key))
    refused(study.answer(blind, answers, study.annotator_key), 422, "invalid_request")


def test_a_long_ballot_among_many_identical_responses_can_be_answered(sqlite_study):
    prompts = [f"p{number}" for number in range(100)]

    def model(name):
        texts = {each: f"{name} on {each}" if number < 4 else "Yes." for number, each in enumerate(prompts)}
        return {"id": name, "responses": texts}

    study = sqlite_study(
        ask="rank",
        options_per_question=3,
        questions_per_ballot=100,
        contexts=[{"id": each, "text": each} for each in prompts],
        candidates=[model(f"m{number}") for number in range(5)],
    )
    ok(study.take("first"))
    ok(study.request("POST", "/candidates", {"candidates": [model(f"late{number}") for number in range(4)]}))
    for name in "abcde":
        ballot = ok(study.take(name))
        assert ok(study.answer(ballot, [{"choice": "skip"}] * len(ballot["questions"])))["complete"]
