"""Attention checks on ballots, screening out, and written reasons."""

import json
import re
from collections import Counter

import pytest

from tests.support.driving import ok, options, refused
from tests.support.exports import csv_rows, exported, json_lines, restore, restored

LEFT, RIGHT, SKIP = ({"choice": each} for each in ("left", "right", "skip"))
SIZES = {"pair": 2, "rank": 4, "best_worst": 4, "rating": 1}
MODELS = {
    "contexts": [{"id": f"p{number}", "text": f"Prompt {number}"} for number in range(2)],
    "candidates": [{"id": name, "responses": {"p0": f"{name}0", "p1": f"{name}1"}} for name in "abcde"],
}
PROFILES = {
    "kind": "profiles",
    "language": "en",
    "attributes": [
        {"name": "Price", "levels": [1_000, 2_000], "unit": "$"},
        {"name": "Hue", "levels": ["Red", "Blue"]},
    ],
}
SCREENING = {
    "max_failed_checks": 1,
    "screen_out_url": "https://example.org/out?who={annotator}",
    "completion_url": "https://example.org/done",
}


def check(name, ask="pair", **more):
    texts = [f"{word} {name}" for word in ("Sense", "Nonsense", "Meh", "Hmm")[: SIZES[ask]]]
    solution = {"ratings": [3, 4]} if ask == "rating" else {"best": 0, "worst": 1}
    return {"id": name, "options": texts, **solution, **more}


def with_checks(new_study, count=3, **settings):
    study = new_study(**settings)
    prompt = {"prompt": "Which makes sense?"} if "contexts" in settings else {}
    checks = [check(f"k{number}", settings.get("ask", "pair"), **prompt) for number in range(count)]
    ok(study.request("POST", "/checks", {"checks": checks}))
    return study


def shown(question):
    return question.get("options") or [
        question[name] for name in ("left", "right", "option") if name in question
    ]


def is_check(question):
    return any(each["text"].startswith("Sense") for each in shown(question))


def answer(question, wrongly=False):
    """Sense comes first and nonsense last, and the rest go by their texts."""
    texts = {each["id"]: each["text"] for each in shown(question)}
    ranks = {name: (("Nonsense" in text) - ("Sense" in text), text) for name, text in texts.items()}
    order = sorted(ranks, key=ranks.get, reverse=wrongly and is_check(question))
    return {
        "pair": {"choice": "left" if order[0] == shown(question)[0]["id"] else "right"},
        "rank": {"order": order},
        "best_worst": {"best": order[0], "worst": order[-1]},
        "rating": {"rating": 0 if wrongly else 4},
    }[question["type"]]


def put(study, ballot, answers, **more):
    body = {"answers": answers, "secret": ballot.get("secret"), **more}
    return study.request("PUT", f"/ballots/{ballot['id']}/answers", body, study.annotator_key)


def complete(study, name, wrongly=False):
    ballot = ok(study.take(name, study.annotator_key))
    return ok(put(study, ballot, [answer(each, wrongly) for each in ballot["questions"]]))


def marks(study):
    checks = study.get("/checks")["checks"]
    return sum(each["passed"] for each in checks), sum(each["failed"] for each in checks)


@pytest.mark.parametrize("ask", SIZES)
@pytest.mark.parametrize("catalog", [{}, {"candidates": [{"id": name} for name in "abcde"]}, MODELS])
def test_a_check_looks_like_the_other_questions_and_is_marked(sqlite_study, ask, catalog):
    study = with_checks(sqlite_study, ask=ask, questions_per_ballot=3, checks_per_ballot=2, **catalog)
    ballot = ok(study.take("ann", study.annotator_key))
    assert Counter(map(is_check, ballot["questions"])) == {False: 3, True: 2}
    words = r'"text": "[^"]*"|-[0-9a-f]{8}"'  # and the digest of a prompt's
    assert len({re.sub(words, "", json.dumps(each)) for each in ballot["questions"]}) == 1
    assert "checks" not in ballot

    receipts = complete(study, "ann"), complete(study, "bob", wrongly=True)
    assert [(each["answered"], each["complete"], each["screened_out"]) for each in receipts] == [
        (5, True, False)
    ] * 2
    assert marks(study) == (2, 2)
    assert study.get()["answers"] == study.get("/ranking")["answers"] == len(csv_rows(study)) == 6

    [batched] = ok(study.request("POST", "/ballots/batch", {"annotators": ["cat"]}))["ballots"]
    passing = {each["question"]: each["answer"] for each in batched["checks"]}
    answers = [passing.get(place, SKIP) for place in range(5)]
    ok(study.answer(batched, answers, study.annotator_key))
    assert marks(study) == (4, 2)


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_check_of_profiles_is_like_a_drawn_pair_of_the_same_profiles(sqlite_study, language):
    study = sqlite_study(**PROFILES, questions_per_ballot=100)
    sides = [{"levels": {"Hue": "Red", "Price": price}} for price in ("$1,000", 2_000)]
    ok(study.request("POST", "/checks", {"checks": [{"id": "cheaper", "options": sides, "best": 0}]}))
    ok(study.request("PATCH", "/translations", {"translations": {"de": {"Red": "Rot"}}}))
    ballot = ok(study.take("ann", study.annotator_key, language=language))
    turn = json_lines(study)[-2]["checks"][0]["turn"]
    assert ballot["questions"].count(ballot["questions"][turn]) > 1
    prices = [[side["profile"][0]["value"] for side in shown(each)] for each in ballot["questions"]]
    answers = [LEFT if left < right else RIGHT for left, right in prices]
    probes = {
        put(study, ballot, [*answers[:place], {"rating": 0}]).json()["detail"].split(": ")[-1]
        for place in (turn, turn - 1 if turn else 1)
    }
    assert len(probes) == 1
    ok(put(study, ballot, answers))
    copy = restored(study.client, exported(study))
    assert (marks(study), marks(copy), copy.get("/effects")["answers"]) == ((1, 0), (1, 0), 100)


def test_a_tie_comes_back_alike_from_a_check_and_from_drawn_profiles(sqlite_study):
    study = sqlite_study(**PROFILES, scale="difference", questions_per_ballot=2)
    sides = [{"levels": {"Hue": "Red", "Price": price}} for price in (1_000, 2_000)]
    ok(study.request("POST", "/checks", {"checks": [{"id": "cheaper", "options": sides, "best": 0}]}))
    ok(study.answer(ok(study.take("ann")), [{"choice": "tie"}] * 3))
    assert [each["answer"] for each in json_lines(study)[-2]["answers"]] == [{"choice": "tie"}] * 3


def test_only_the_admin_can_tell_a_check(sqlite_study):
    study = with_checks(sqlite_study, ask="best_worst", candidates=options(4), **SCREENING)
    for key in study.annotator_key, study.viewer_key:
        assert study.request("GET", "/checks", key=key).status_code == 403
    ballot = ok(study.take("ann", study.annotator_key))
    # A real question would take its candidates' own ids, and a check could not.
    details = set()
    for place, question in enumerate(ballot["questions"]):
        probe = put(study, ballot, [{}] * place + [{"best": "c0", "worst": "c1"}])
        details.add(refused(probe, 422, "invalid_request").split(": ")[-1])
        ok(put(study, ballot, [{}] * place + [answer(question)]))
    assert len(details) == 1
    for path in "", "/quality", "/candidates", "/contexts", "/ranking", "/leaderboard":
        seen = json.dumps(study.get(path, key=study.viewer_key))
        assert not re.search('Sense|"k[0-9]"|example.org', seen)


def test_checks_come_once_at_any_turn_and_no_side_passes_them_all(sqlite_study):
    study = with_checks(sqlite_study, 4, questions_per_ballot=2, ballots_per_annotator=5)
    names, turns, sides, seen = [f"a{number}" for number in range(300)], Counter(), Counter(), Counter()
    for _ in range(5):
        ballots = ok(study.request("POST", "/ballots/batch", {"annotators": names}))["ballots"]
        for ballot in ballots:
            for each in ballot.get("checks", ()):
                turns[each["question"]] += 1
                sides[ballot["progress"]["ballot"], each["answer"]["choice"]] += 1
                seen[ballot["annotator"], each["id"]] += 1
        answered = [{"id": each["id"], "answers": [LEFT] * len(each["questions"])} for each in ballots]
        ok(study.request("POST", "/answers/batch", {"ballots": answered}))
    assert (len(seen), set(seen.values())) == (1_200, {1})
    assert all(340 < turns[turn] < 460 for turn in range(3))
    assert all(115 < count < 185 for count in sides.values())
    people = study.get("/annotators", limit=300)["annotators"]
    assert {(each["checks_passed"], each["checks_failed"], each["answers"]) for each in people} == {
        (2, 2, 10)
    }


@pytest.mark.parametrize("settings", [{}, MODELS, {"ask": "rank"}, {"sampling": "focus"}])
def test_results_are_those_of_the_same_answers_without_checks(sqlite_study, settings):
    study = with_checks(sqlite_study, questions_per_ballot=2, ballots_per_annotator=3, **settings)
    for number in range(36):
        complete(study, f"a{number // 3}", wrongly=number % 2)
    lines = [each for each in json_lines(study) if each["type"] != "check"]
    for each in lines:
        if each.pop("checks", None):
            each["answers"] = [one for one in each["answers"] if one["question"] < len(each["questions"])]
    lines[-1]["lines"] = len(lines)
    bare = restored(study.client, "\n".join(map(json.dumps, lines)).encode())
    for path, query in ("/ranking", {}), ("/moments", {"order": 2}), ("/leaderboard", {"fresh": True}):
        assert study.get(path, **query) == bare.get(path, **query)
    assert exported(study, "preferences") == exported(bare, "preferences")

    def imported(source):
        target = sqlite_study(**settings)
        ok(study.client.post(f"/studies/{target.id}/comparisons", content=exported(source, "csv")))
        assert target.get("/leaderboard", fresh=True)["annotators"] == 12
        return target.get("/leaderboard", fresh=True)

    assert imported(study) == imported(bare)
    assert {(row["checks_passed"], row["checks_failed"]) for row in csv_rows(study)} == {
        ("1", "0"),
        ("0", "1"),
    }


def test_screening_out_ends_their_part_frees_their_place_and_can_be_undone(new_study):
    study = with_checks(
        new_study, ballots_per_annotator=4, questions_per_ballot=2, max_annotators=1, **SCREENING
    )
    assert not complete(study, "a b", wrongly=True)["done"]
    refused(study.take("next", study.annotator_key), 409, "study_full")
    assert study.get("/ranking")["annotators"] == 1

    ballot = ok(study.take("a b", study.annotator_key))
    ending = {"screened_out": True, "completion_url": "https://example.org/out?who=a%20b"}
    for _ in range(2):
        receipt = ok(put(study, ballot, [answer(each, wrongly=True) for each in ballot["questions"]]))
        assert receipt.items() >= (ending | {"done": True}).items()
    assert (
        study.take("a b", study.annotator_key).json().items() >= (ending | {"code": "annotator_done"}).items()
    )
    assert study.get("/ranking")["annotators"] == 0
    assert study.get("/quality")["checks"] == {"passed": 0, "failed": 0, "screened_out": 1}
    assert study.get("/annotators")["annotators"][0]["screened_out"]
    assert [row["valid"] for row in csv_rows(study)] == ["False"] * 4
    ok(study.take("next", study.annotator_key))
    copy = restored(study.client, exported(study))
    assert copy.take("a b", copy.annotator_key).json()["screened_out"]

    ok(study.request("POST", "/exclusions", {"annotators": ["a b"], "excluded": False}))
    assert not ok(put(study, ballot, []))["screened_out"]
    assert not complete(study, "a b")["done"]
    assert complete(study, "a b")["completion_url"] == SCREENING["completion_url"]
    assert study.get("/ranking")["answers"] == 8


def test_a_mistyped_check_is_voided_as_if_nobody_had_been_given_it(new_study):
    study = with_checks(new_study, 1, checks_per_ballot=2, **SCREENING | {"max_failed_checks": 0})
    ok(study.request("POST", "/checks", {"checks": [check("typo", best=1, worst=0)]}))
    for name in "honest", "careless", "barred":
        assert complete(study, name, wrongly=name == "careless")["screened_out"]
    barred = study.get("/annotators")["annotators"][2]["arrived_at"]
    ok(study.request("POST", "/exclusions", {"since": barred, "until": "2999-01-01T00:00:00Z"}))
    late = ok(study.take("late"))
    ok(study.request("POST", "/exclusions", {"annotators": ["late"], "excluded": False}))
    assert (marks(study), study.get("/ranking")["annotators"]) == ((3, 3), 0)

    for _ in range(2):
        ok(study.request("DELETE", "/checks/typo", void=True))
    assert not ok(study.answer(late, list(map(answer, late["questions"]))))["screened_out"]
    for each in study, restored(study.client, exported(study)):
        assert [(one["retired"], one["void"], one["failed"]) for one in each.get("/checks")["checks"]] == [
            (False, False, 1),
            (True, True, 0),
        ]
        people = each.get("/annotators")["annotators"]
        assert [(one["excluded"], one["screened_out"], one["checks_failed"]) for one in people] == [
            (False, False, 0),
            (True, True, 1),
            (True, False, 0),
            (False, False, 0),
        ]
        assert each.get("/quality")["checks"] == {"passed": 2, "failed": 0, "screened_out": 1}
        assert each.get("/ranking")["annotators"] == 2
        assert {row["annotator"] for row in csv_rows(each) if row["checks_failed"] != "0"} == {"careless"}


def test_a_closed_study_screens_nobody_out_of_its_results(sqlite_study):
    study = with_checks(sqlite_study, **SCREENING | {"max_failed_checks": 0})
    ballot = ok(study.take("ann", study.annotator_key))
    answers = [answer(each, wrongly=True) for each in ballot["questions"]]
    ok(put(study, ballot, answers[:3]))
    ok(study.request("PATCH", "", {"status": "closed"}))
    before = study.get("/ranking")
    assert not ok(put(study, ballot, answers))["screened_out"]
    assert (study.get("/ranking"), marks(study)) == (before, (0, 0))
    ok(study.request("PATCH", "", {"status": "open"}))
    assert marks(study) == (0, 1)


@pytest.mark.parametrize("ends_wrong", [False, True])
def test_a_slip_can_be_mended_until_the_last_answer_and_nothing_tells_before(sqlite_study, ends_wrong):
    study = with_checks(sqlite_study, questions_per_ballot=1, checks_per_ballot=2, max_failed_checks=0)
    ballot = ok(study.take("ann", study.annotator_key))

    def revise(wrongly, count):
        answers = [answer(each, wrongly) for each in ballot["questions"][:count]]
        receipt = ok(put(study, ballot, answers, revise=True))
        quality = study.get("/quality", key=study.viewer_key)
        return receipt, quality["checks"], quality["flags"], marks(study)

    assert revise(True, 2) == revise(False, 2)
    verdict = revise(ends_wrong, 3)
    assert verdict[0]["screened_out"] == ends_wrong
    assert revise(not ends_wrong, 3) == verdict


def test_checks_are_added_retired_and_translated_while_a_study_runs(new_study):
    study = new_study(language="en")
    early = ok(study.take("early", study.annotator_key))
    for _ in range(2):
        assert len(ok(study.request("POST", "/checks", {"checks": [check("a/b")]}))["checks"]) == 1
    refused(
        study.request("POST", "/checks", {"checks": [check("new"), check("a/b", best=None)]}),
        409,
        "check_exists",
    )
    assert ok(study.take("early", study.annotator_key))["questions"] == early["questions"]

    listed = study.get("/translations")["texts"]
    assert [each["original"] for each in listed if each["part"] == "check"] == ["Sense a/b", "Nonsense a/b"]
    ok(study.request("PATCH", "/translations", {"translations": {"es": {"Sense a/b": "Sense en español"}}}))
    ballot = ok(study.take("ann", study.annotator_key, language="es"))
    assert "Sense en espa" in json.dumps(ballot)

    ok(study.request("DELETE", "/checks/a/b"))
    refused(study.request("DELETE", "/checks/new"), 404, "check_not_found")
    assert ok(study.take("ann", study.annotator_key))["questions"] == ballot["questions"]
    assert len(ok(study.take("late", study.annotator_key))["questions"]) == 5
    complete(study, "ann")
    assert marks(study) == (1, 0)


def test_an_order_has_no_more_options_than_the_candidates_that_are_left(sqlite_study):
    study = with_checks(sqlite_study, ask="rank", candidates=options(3))
    assert [len(each["options"]) for each in ok(study.take("ann"))["questions"]] == [3, 3]
    complete(study, "ann")
    assert marks(study) == (1, 0)


@pytest.mark.parametrize(
    ("settings", "written", "cause"),
    [
        ({"kind": "directions", "dimension": 2}, check("k"), "takes no attention checks"),
        ({}, check("k", options=[{"levels": {"Price": 1}}, "Two"]), "need `levels` in a profiles study"),
        (PROFILES, check("k"), "need `levels` in a profiles study"),
        (PROFILES, check("k", options=[{"levels": {"Price": 7}}] * 2), "whose levels are"),
        ({}, check("k", "rank"), "as many `options`"),
        ({}, check("k", options=["Same", "Same "]), "the same"),
        ({}, check("k", prompt="Why?"), "may not have a `prompt`"),
        (MODELS, check("k"), "needs a `prompt`"),
        ({}, check("k", best=None, worst=None), "needs `best` or `worst`"),
        ({}, check("k", best=2), "from 0 to 1"),
        ({}, check("k", options=["One", {}]), "needs `text` or `image_url`"),
        ({"ask": "rating"}, check("k", "rating", ratings=[0, 1, 2, 3, 4]), "but not all"),
        ({"ask": "rating"}, check("k", "rating", ratings=[5]), "from 0 to 4"),
    ],
)
def test_a_check_that_would_stand_out_or_has_no_answer_is_refused(sqlite_study, settings, written, cause):
    study = sqlite_study(**settings)
    assert cause in refused(study.request("POST", "/checks", {"checks": [written]}), 422, "invalid_request")
    assert study.get("/checks") == {"checks": []}


@pytest.mark.parametrize("ask", SIZES)
def test_checks_survive_a_restore_and_go_with_an_erased_person(new_study, ask):
    study = with_checks(new_study, ask=ask, checks_per_ballot=2, **MODELS)
    complete(study, "ann"), complete(study, "bob", wrongly=True)
    for number in range(6):  # some have answered only a check
        ballot = ok(study.take(f"begun {number}", study.annotator_key))
        ok(put(study, ballot, [answer(ballot["questions"][0])]))
    ok(study.request("DELETE", "/checks/k0"))
    copy = restored(study.client, exported(study))
    assert json_lines(copy)[1:] == json_lines(study)[1:]
    assert [copy.get(each) for each in ("/checks", "/quality")] == [
        study.get("/checks"),
        study.get("/quality"),
    ]
    assert ok(copy.take("begun 5", copy.annotator_key))["questions"] == ballot["questions"]

    for each in study, copy:
        for name in "bob", *(f"begun {number}" for number in range(6)):
            ok(each.request("DELETE", f"/annotators/{name}"))
        assert (marks(each), each.get()["annotators"], each.get()["answers"]) == ((2, 0), 1, 5)


@pytest.mark.parametrize("damage", [{"turn": 9}, {"options": [0, 0]}, {"options": [0, 2]}, {"id": "other"}])
def test_a_damaged_check_in_an_export_is_named(sqlite_study, damage):
    study = with_checks(sqlite_study)
    complete(study, "ann")
    lines = json_lines(study)
    lines[-2]["checks"][0] |= damage
    reply = restore(study.client, "\n".join(map(json.dumps, lines)).encode())
    assert refused(reply, 422, "invalid_export").startswith(f"Line {len(lines) - 1}")


def test_a_reason_is_kept_with_its_answer_and_changes_no_reading(new_study):
    study = new_study(reasons=True, scale="difference", questions_per_ballot=3, max_annotators=1)
    ballot = ok(study.take("ann", study.annotator_key))
    too_long = "x" * (ballot["max_reason_length"] + 1)
    assert "reason" in refused(put(study, ballot, [SKIP | {"reason": too_long}]), 422, "invalid_request")
    assert "missing" in refused(put(study, ballot, [{"reason": "Alone"}]), 422, "invalid_request")
    answers = [
        {"value": 5, "reason": " =1+1 "},
        {"choice": "tie", "reason": "Même"},
        SKIP | {"reason": "Dull"},
    ]
    ok(put(study, ballot, answers[:2]))
    stored = ok(study.take("ann", study.annotator_key, secret=ballot["secret"]))["answers"]
    assert stored == [{"value": 5, "reason": "=1+1"}, {"value": 0, "reason": "Même"}]
    ok(put(study, ballot, answers))
    assert [row["reason"] for row in csv_rows(study)] == ["'=1+1", "Même", "Dull"]

    ranking, reworded = study.get("/ranking"), [{"value": 5, "reason": "Clearer"}, {"value": 0, "reason": ""}]
    refused(put(study, ballot, reworded), 409, "already_answered")
    ok(put(study, ballot, reworded, revise=True))
    copy = restored(study.client, exported(study))
    assert [row["reason"] for row in csv_rows(copy)] == ["Clearer", "", "Dull"]
    assert study.get("/ranking") == ranking


def test_a_reason_needs_the_setting_and_does_not_make_a_skip_an_opinion(sqlite_study):
    skip = SKIP | {"reason": "Dull"}
    plain = sqlite_study()
    assert "max_reason_length" not in (ballot := ok(plain.take("ann")))
    assert "does not take a `reason`" in refused(plain.answer(ballot, [skip]), 422, "invalid_request")

    study = with_checks(sqlite_study, reasons=True, max_annotators=1)
    ballot = ok(study.take("ann"))
    ok(study.answer(ballot, [answer(each) if is_check(each) else skip for each in ballot["questions"]]))
    ok(study.take("next"))
