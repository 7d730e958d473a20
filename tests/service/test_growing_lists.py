"""Lists that gain and lose candidates while they run, through the service."""

import numpy as np
import pytest

from benchmarks.worlds.truth import win_rates
from tests.support.driving import by_scores, ok, options, refused

AGES = {"age": ["young", "old"]}


def play(study, name, count, scores, **fields):
    """People who all have these scores, by candidate number."""
    reply = by_scores({f"c{number}": each for number, each in enumerate(scores)})
    for start in range(0, count, 50):
        study.play({f"{name}{number}": reply for number in range(start, start + 50)}, fields)


def add(study, *numbers):
    ok(study.request("POST", "/candidates", {"candidates": [{"id": f"c{each}"} for each in numbers]}))


def covers(ranking, truth):
    return all(
        each["lower"] - 1e-9 <= truth[int(each["id"][1:])] <= each["upper"] + 1e-9
        for each in ranking["candidates"]
    )


def test_five_that_beat_both_seeds_are_ranked_among_themselves_and_the_seeds_can_go(sqlite_study):
    study, scores = sqlite_study(candidates=options(2)), np.arange(7)
    play(study, "early", 50, scores)
    add(study, 2, 3, 4, 5, 6)
    ranking = study.get("/ranking")
    assert sorted(ranking["catching_up"]) == ["c2", "c3", "c4", "c5", "c6"] and covers(
        ranking, win_rates(scores)
    )
    assert "c6" in str(ok(study.take())["questions"])

    play(study, "late", 400, scores)
    ranking = study.get("/ranking")
    assert [each["id"] for each in ranking["candidates"]] == [f"c{each}" for each in scores[::-1]]
    assert ranking["winner"]["decided"] and not ranking["catching_up"] and covers(ranking, win_rates(scores))

    for number in range(5):
        ok(study.request("DELETE", f"/candidates/c{number}"))
    assert [each["estimate"] for each in study.get("/ranking")["candidates"]] == [0.5, -0.5]
    refused(study.request("DELETE", "/candidates/c5"), 409, "too_few_candidates")


@pytest.mark.parametrize("targets", [{}, {"age": {"young": 1, "old": 1}}])
def test_bounds_allow_for_a_late_candidate_that_only_the_young_came_in_time_for(sqlite_study, targets):
    study = sqlite_study(candidates=options(4), annotator_fields=AGES, targets=targets)
    old, young = np.array([1, 2, 3, 4, 0]), np.array([1, 2, 3, 4, 5])
    play(study, "old", 400, old, age="old")
    add(study, 4)
    play(study, "young", 400, young, age="young")
    ranking = study.get("/ranking")
    assert covers(ranking, (win_rates(old) + win_rates(young)) / 2) and not ranking["winner"]["decided"]
    assert any("differ in 'age'" in each for each in ranking["warnings"])


def test_a_steady_mix_of_people_costs_no_width(sqlite_study):
    study, scores = sqlite_study(candidates=options(4), annotator_fields=AGES), np.arange(5)
    for turn in range(12):
        if turn == 4:
            add(study, 4)
        play(study, f"turn{turn}-", 50, scores, age=AGES["age"][turn % 2])
    ranking = study.get("/ranking")
    assert max(each["upper"] - each["lower"] for each in ranking["candidates"]) < 0.4
    assert not ranking["warnings"]


def test_a_name_that_an_import_brought_joins_the_list_when_it_is_added(sqlite_study):
    """Its number is older than that of a candidate which joined before it."""
    study, scores = sqlite_study(candidates=options(3)), np.array([1, 2, 3, 9, 0])
    play(study, "first", 100, scores)
    ok(study.client.post(f"/studies/{study.id}/comparisons", content="left,right,winner\nc3,c0,left\n"))
    add(study, 4)
    play(study, "second", 600, scores)
    add(study, 3)
    play(study, "third", 300, scores)
    ranking = study.get("/ranking")
    assert covers(ranking, win_rates(scores))
    assert (
        max(abs(each["estimate"] - win_rates(scores)[int(each["id"][1:])]) for each in ranking["candidates"])
        < 0.08
    )


@pytest.mark.parametrize("added", [1, 6])
def test_an_audit_allows_for_opponents_that_joined_after_its_picks(sqlite_study, added):
    """The newcomers beat the whole committee, so what the picks read is too high."""
    study, scores = sqlite_study(candidates=options(12)), np.arange(12 + added)
    ok(study.request("POST", "/audits", {"members": ["c10", "c11"]}))
    play(study, "early", 1_500, scores)
    add(study, *range(12, 12 + added))
    committee = study.get("/committee", members=["c10", "c11"], fresh=True)
    assert committee["lower"] <= win_rates(scores)[11] <= committee["upper"]
    assert committee["audited"] == (1_500 if added == 1 else 0)
