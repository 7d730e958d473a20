"""Bounds hold when what they allow for, beyond chance, turns out as badly as it can."""

import numpy as np
import pytest

from benchmarks.worlds.truth import win_rates
from tests.support.driving import by_scores, ok, options

AGES = {"annotator_fields": {"age": ["young", "old"]}, "targets": {"age": {"young": 1, "old": 1}}}


def scoring(scores):
    return by_scores({f"c{number}": each for number, each in enumerate(scores)})


def come(study, count, answer, most=None, **fields):
    """So many more people, who leave after the first `most` questions."""
    before = study.get()["annotators"]
    arrivals = [{"annotator": f"person-{before + each}", "fields": fields} for each in range(count)]
    ballots = ok(study.request("POST", "/ballots/batch", {"annotators": arrivals}))["ballots"]
    answered = [
        {"id": each["id"], "answers": list(map(answer, each["questions"][:most]))} for each in ballots
    ]
    ok(study.request("POST", "/answers/batch", {"ballots": answered}))


def assert_covers(result, truth):
    rows = sorted(result["candidates"], key=lambda each: each["id"])
    lower, upper = np.array([[each["lower"], each["upper"]] for each in rows]).T
    assert np.all((lower <= truth + 1e-9) & (truth <= upper + 1e-9)), (lower, truth, upper)
    return upper - lower


def test_a_weighted_spread_allows_for_the_full_weight_of_those_who_left_early(sqlite_study):
    """The old are a tenth of the sample and half of the town. Only they have a view, and they answer once."""
    study = sqlite_study(candidates=options(3), questions_per_ballot=3, **AGES)
    come(study, 540, scoring([0, 0, 0]), age="young")
    come(study, 60, scoring([2, 1, 0]), most=1, age="old")
    found = study.get("/moments", order=2, bounds="fixed")
    assert assert_covers(found, np.array([4 / 9, 0, 4 / 9]) / 2).max() < 0.8 * 4 / 9
    assert "50% of annotators have answered too little" in " ".join(found["warnings"])


def test_one_answer_was_enough_for_the_spread_of_two_candidates_but_not_once_a_third_has_joined(sqlite_study):
    """Half of the people answer once. The others care nothing for the list, and would hide the spread."""
    study, scores = (
        sqlite_study(candidates=options(2), questions_per_ballot=3),
        np.array([[1, 1, 2], [0] * 3]),
    )
    for is_late in False, True:
        if is_late:
            ok(study.request("POST", "/candidates", {"candidates": [{"id": "c2"}]}))
        for _ in range(4):
            come(study, 50, scoring(scores[0]), most=1)
            come(study, 50, scoring(scores[1]))
    found = study.get("/moments", order=2, bounds="pointwise")
    assert assert_covers(found, (win_rates(scores) ** 2).mean(axis=0)).max() < 4 / 9


def test_the_regret_bound_holds_if_all_of_an_unseen_category_prefer_the_other(sqlite_study):
    """Two in three of the young prefer the first. All the old prefer the second, which so leads by 1/3."""
    study = sqlite_study(candidates=options(2), **AGES)
    come(study, 800, scoring([1, 0]), age="young")
    come(study, 400, scoring([0, 1]), age="young")
    winner = study.get("/ranking", confidence=0.8)["winner"]
    assert winner["id"] == "c0"
    assert 1 / 3 <= winner["regret_bound"] < 0.4
    assert winner["annotators_needed_lower"] is None  # no number of young people will decide it


def test_a_panels_regret_bound_holds_when_its_last_answer_could_turn_the_result(sqlite_study):
    """Of two prompts, one member gives the second a win and a tie. Another has yet to answer the last."""
    contexts = [{"id": each, "text": each, "responses": {"c0": "one", "c1": "other"}} for each in "ab"]
    study = sqlite_study(candidates=options(2), contexts=contexts, questions_per_ballot=2, speaks_for="panel")

    def preferring(*texts):
        wanted = iter(texts)

        def answer(question):
            text = next(wanted)
            return {"choice": next((x for x in ("left", "right") if question[x]["text"] == text), "tie")}

        return answer

    come(study, 1, preferring("other", None))
    come(study, 1, preferring("one"), most=1)
    winner = study.get("/ranking")["winner"]
    assert winner["id"] == "c0"
    assert winner["regret_bound"] == pytest.approx(1 / 4)  # if the last answer is for the other


def two_camps_and_some_who_answer_once(study, count, brief):
    come(study, count, scoring([3, 2, 1, 0]))
    come(study, count, scoring([2, 3, 0, 1]))
    come(study, brief, scoring([3, 2, 1, 0]), most=1)


def test_the_forecast_allows_for_those_who_answer_too_little_to_show_the_spread(sqlite_study):
    """However many more like them come, they keep the bounds wide, and leave less of the margin for noise."""
    study = sqlite_study(candidates=options(4), questions_per_ballot=4, margin=0.1)
    two_camps_and_some_who_answer_once(study, 200, 120)
    assert study.get("/ranking", objective="risk_adjusted")["winner"]["annotators_needed"] > 2_000
    two_camps_and_some_who_answer_once(study, 600, 360)
    assert not study.get("/ranking", objective="risk_adjusted")["winner"]["decided"]


def test_the_allowance_for_a_late_candidate_does_not_last_so_a_decision_is_still_forecast(sqlite_study):
    study = sqlite_study(candidates=options(3), questions_per_ballot=3, margin=0.02)
    two_camps_and_some_who_answer_once(study, 200, 1)
    ok(study.request("POST", "/candidates", {"candidates": [{"id": "c3"}]}))
    come(study, 3, scoring([3, 2, 1, 0]))
    winner = study.get("/ranking")["winner"]
    assert not winner["decided"] and winner["annotators_needed"]
