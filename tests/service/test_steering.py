"""Changing and steering a study while it runs."""

from collections import Counter

import numpy as np
import pytest

from benchmarks.lists.deciding import decide
from benchmarks.worlds.scores import rankings
from tests.support.driving import ok, options, refused
from tests.support.people import people
from tests.support.servers import wait_until

LEFT = {"choice": "left"}


def crowd(scores, names, prefix="ann"):
    return people(scores, f"{prefix} ", names)


def ids(count):
    return [each["id"] for each in options(count)]


def test_focus_certifies_a_winner_with_far_fewer_answers():
    rng = np.random.default_rng(0)
    scores = rankings(rng, rng.normal(0, 0.4, 100))
    alone, even, aimed = (
        np.array([decide(scores, each, seed) for seed in range(3)])
        for each in ("intervals alone", "uniform", "focus")
    )
    assert alone[:, 0].sum() > 1.5 * even[:, 0].sum() > 1.5 * 3 * aimed[:, 0].sum()
    assert max(even[:, 1].max(), aimed[:, 1].max()) <= 0.1


def test_a_focused_study_asks_mostly_about_its_contenders(sqlite_study):
    study = sqlite_study(candidates=options(20), sampling="focus")
    quality = np.r_[2, 2, np.zeros(18)]
    study.play(crowd(quality + np.random.default_rng(0).normal(size=(1_000, 20)), ids(20)))
    ballots = ok(study.request("POST", "/ballots/batch", {"annotators": list(map(str, range(100)))}))[
        "ballots"
    ]
    asked = [{each["left"]["id"], each["right"]["id"]} for ballot in ballots for each in ballot["questions"]]
    assert len(asked) == 500
    assert np.mean([bool(pair & {"c0", "c1"}) for pair in asked]) > 0.8


def test_a_study_closes_itself_when_decided_and_not_before(new_study):
    study = new_study(close_when_decided=True, margin=0.1)
    scores = np.arange(6) + np.random.default_rng(0).normal(0, 0.5, (400, 6))
    study.play(crowd(scores[:10], ids(6), "early"))
    winner = study.get("/ranking")["winner"]
    assert (winner["decided"], study.get()["status"]) == (False, "open")
    assert winner["annotators_needed"] is None  # it would be noise
    study.play(crowd(scores, ids(6)))
    wait_until(lambda: study.get()["status"] == "closed")
    winner = study.get("/ranking")["winner"]
    assert [winner[each] for each in ("id", "decided", "promise", "annotators_needed")] == [
        "c5",
        True,
        "simultaneous",
        0,
    ]


@pytest.mark.parametrize("sampling", ["uniform", "focus"])
def test_late_candidates_can_win_and_a_retired_one_is_gone(sqlite_study, sampling):
    names = [*ids(8), "late/one", "late two"]
    scores = np.r_[np.linspace(0, 1, 8), 3, 2] + np.random.default_rng(0).normal(size=(3_000, 10))
    study = sqlite_study(candidates=options(8), sampling=sampling)
    study.play(crowd(scores[:1_000], names, "early"))
    ok(study.request("POST", "/candidates", {"candidates": [{"id": name} for name in names[8:]]}))
    ok(study.request("DELETE", "/candidates/c7"))
    study.play(crowd(scores[1_000:], names))

    assert not any("c7" in str(ok(study.take())["questions"]) for _ in range(20))
    ranking = study.get("/ranking", confidence=0.9999)
    truth = dict(
        zip(
            names,
            np.sign(scores[:, :, None] - np.delete(scores, 7, 1)[:, None]).mean(axis=(0, 2)),
            strict=True,
        )
    )
    assert {each["id"] for each in ranking["candidates"]} == set(names) - {"c7"}
    assert all(
        each["lower"] <= truth[each["id"]] <= each["upper"] < each["lower"] + 0.65
        for each in ranking["candidates"]
    )
    assert (ranking["winner"]["id"], ranking["winner"]["decided"]) == ("late/one", True)
    assert b'"options":["c7",' in study.request("GET", "/export").content


def test_an_issued_ballot_outlives_a_retirement_but_two_candidates_must_stay(new_study):
    study = new_study(candidates=[{"id": "a/b"}, {"id": "c"}, {"id": "d"}])
    ballot = ok(study.take("ann"))
    ok(study.request("DELETE", "/candidates/a%2Fb"))
    ok(study.answer(ballot, [LEFT] * 3))
    assert sorted(each["estimate"] for each in study.get("/ranking")["candidates"]) == [-0.5, 0.5]
    refused(study.request("DELETE", "/candidates/c"), 409, "too_few_candidates")
    refused(study.request("DELETE", "/candidates/e"), 404, "candidate_not_found")


def test_people_who_always_click_left_decide_nothing_and_are_noticed(sqlite_study):
    study = sqlite_study()
    study.play({str(number): lambda _: LEFT for number in range(1_000)})
    assert not study.get("/ranking", confidence=0.9999)["winner"]["decided"]
    quality = study.get("/quality", key=study.viewer_key)
    assert quality["side_bias"]["lower"] > 0.9
    assert "left side" in quality["warnings"][0]
    assert (quality["choices"]["left"], quality["by_annotator"]) == (5_000, None)


def test_quality_counts_what_happened_overall_and_per_annotator(new_study):
    study = new_study(scale="graded", annotator_fields={"team": ["red", "blue"]})
    answers = [{"choice": "right", "strong": True}, {"choice": "tie"}, {"choice": "skip"}, LEFT, LEFT]
    ballot = ok(study.take("whole", fields={"team": "red"}))
    ok(study.answer(ballot, answers[:1]))
    assert study.get("/quality")["ballots"] == {"complete": 0, "unfinished": 1, "unanswered": 0}
    ok(study.answer(ballot, answers))
    ok(study.answer(ok(study.take("half")), answers[:2]))
    ok(study.take("none"))
    quality = study.get("/quality")
    assert quality["ballots"] == {"complete": 1, "unfinished": 1, "unanswered": 1}
    assert Counter(quality["choices"]) == Counter(left=2, right=2, tie=2, skip=1, strong=2)
    assert (quality["groups"], quality["warnings"]) == ({"team": {"red": 1, "blue": 0}}, [])
    assert 0 < quality["seconds"]["p10"] <= quality["seconds"]["median"] <= quality["seconds"]["p90"]
    half = quality["by_annotator"]["annotators"][1]
    assert (half["id"], half["unfinished"], half["choices"]) == ("half", True, {"right": 1, "tie": 1})
    assert study.get("/quality", key=study.viewer_key)["groups"] == {"team": {"red": None, "blue": None}}


def test_a_subgroup_equals_the_study_without_the_others_and_exclusion_is_reversible(new_study):
    study = new_study(annotator_fields={"district": ["north", "south", "isle"]})
    rng = np.random.default_rng(0)
    crowds = {
        name: crowd(rng.normal(size=(size, 6)), ids(6), name)
        for name, size in [("north", 40), ("south", 30), ("isle", 3)]
    }
    for name, residents in crowds.items():
        study.play(residents, {"district": name})

    def results(**where):
        asked = [("/ranking", {"objective": "risk_adjusted"}), ("/moments", {"order": 2})]
        asked += [("/leaderboard", {"fresh": True}), ("/committee", {"size": 2, "fresh": True})]
        # A headline names its group, and so differs.
        return [study.get(path, **params, **where) | {"headline": None} for path, params in asked]

    whole, north = results(), results(where="district:north")
    assert [each["annotators"] for each in whole + north] == [73] * 4 + [40] * 4
    assert study.get("/ranking", key=study.viewer_key, where="district:north")["annotators"] == 40
    refused(
        study.request("GET", "/ranking", key=study.viewer_key, where="district:isle"), 403, "group_too_small"
    )

    others = [*crowds["south"], *crowds["isle"]]
    assert ok(study.request("POST", "/exclusions", {"annotators": others})) == {"changed": 33}
    assert results() == north
    assert ok(study.request("POST", "/exclusions", {"excluded": False})) == {"changed": 33}
    assert results() == whole
    for name in others:
        ok(study.request("DELETE", f"/annotators/{name}"))
    assert results() == north


def test_annotators_are_excluded_by_client_or_by_time(new_study):
    study = new_study()
    for name, key in ("direct", None), ("web 1", study.annotator_key), ("web 2", study.annotator_key):
        ok(study.answer(ok(study.take(name, key)), [LEFT]))
    direct, first, second = study.get("/annotators")["annotators"]
    assert (direct["client"], first["client"]) == (None, second["client"])
    assert ok(study.request("POST", "/exclusions", {"client": first["client"]})) == {"changed": 2}
    assert study.get("/ranking")["annotators"] == 1
    ok(study.request("POST", "/exclusions", {"excluded": False, "since": second["created_at"]}))
    assert [each["excluded"] for each in study.get("/annotators")["annotators"]] == [False, True, False]
    refused(study.request("POST", "/exclusions", {}), 422, "invalid_request")


def test_fields_are_checked_and_fixed_by_the_first_answer(new_study):
    study = new_study(annotator_fields={"age": ["young", "old"], "town": ["a", "b"]})
    assert "'middle'" in refused(study.take("ann", fields={"age": "middle"}), 422, "invalid_request")
    assert ok(study.take("ann", fields={"age": "old"}))["missing_fields"] == {"town": ["a", "b"]}
    ballot = ok(study.take("ann", fields={"town": "b"}))
    ok(study.answer(ballot, [LEFT]))
    refused(study.take("ann", fields={"town": "a"}), 409, "fields_differ")
    assert study.get("/ranking", where=["age:old", "town:b"])["annotators"] == 1
    for where in "age", "height:tall", ["age:old", "age:young"]:
        refused(study.request("GET", "/ranking", where=where), 422, "invalid_request")


def test_batches_that_come_back_to_back_are_audited(sqlite_study):
    study = sqlite_study(committee_size=2)
    study.play(crowd(np.arange(6) + np.random.default_rng(0).normal(size=(1_500, 6)), ids(6)))
    assert study.get("/ranking", fresh=True)["answers"] == 1_000 * 5 + 500 * 6
