"""Steps, money and years in a directions study."""

import numpy as np
import pytest

from benchmarks.directions import steps
from benchmarks.worlds.directions import ask, design_for, tallied
from hustings.schemas.numbers import written
from tests.support.driving import by_type, ok, refused, side

HOME = [
    {"name": "Bedrooms", "min": 1, "max": 5, "step": 1},
    {"name": "Year built", "min": 1950, "max": 2020},
    {"name": "Rent", "min": 1000, "max": 3000, "step": 50, "unit": "$/month"},
    {"name": "Walk", "min": 0.1, "max": 0.9, "step": 0.1, "unit": "km"},
]


def test_profiles_show_whole_steps_years_and_money_and_follow_their_direction(sqlite_study):
    study = sqlite_study(kind="directions", attributes=HOME, questions_per_ballot=100)
    assert study.get()["attributes"][1]["step"] == 1
    questions = ok(study.take())["questions"]
    profiles = [each[side]["profile"] for each in questions for side in ("left", "right")]
    bedrooms, years, rents, walks = (
        {line["text"] for line in column} for column in zip(*profiles, strict=True)
    )
    assert bedrooms == set("12345")
    assert years <= set(map(str, range(1950, 2021)))
    assert rents <= {f"${each:,}/month" for each in range(1000, 3001, 50)}
    assert walks == {f"0.{each} km" for each in range(1, 10)}

    values = np.array([[line["value"] for line in each] for each in profiles])
    apart = (values[::2] - values[1::2]) / [each["max"] - each["min"] for each in HOME]
    cosines = np.vecdot(apart, [each["direction"] for each in questions]) / np.linalg.norm(apart, axis=1)
    assert cosines.min() > 0.98


def test_the_effects_of_ranges_are_the_utilities_of_their_ends_and_need_no_candidates(sqlite_study):
    study, rng = (
        sqlite_study(kind="directions", attributes=HOME, questions_per_ballot=20),
        np.random.default_rng(0),
    )
    assert study.get("/effects")["headline"]["state"] == "waiting"
    types = np.array([0.4, 0, -0.9, -0.15]) + 0.2 * rng.standard_normal((400, 4))
    types /= np.linalg.norm(types, axis=1, keepdims=True)
    study.play({f"p{number}": by_type(each) for number, each in enumerate(types)})
    effects, weights = study.get("/effects"), types.mean(axis=0)

    assert study.get("/overview")["results"][0] == "effects"
    assert effects["headline"]["title"] == "“Rent” matters most, and people like “$1,000/month” best."
    assert [each["text"] for each in effects["levels"][:4]] == ["1", "5", "1950", "2020"]
    for each, truth in zip(effects["levels"], np.outer(weights, [-1, 1]).ravel(), strict=True):
        assert (
            each["lower"]
            <= each["pointwise_lower"]
            < each["estimate"]
            < each["pointwise_upper"]
            <= each["upper"]
        )
        assert truth - 0.25 < each["lower"] < truth < each["upper"] < truth + 0.25
    for each, truth in zip(effects["attributes"], 2 * abs(weights), strict=True):
        assert each["lower"] <= min(truth, each["estimate"]) <= max(truth, each["estimate"]) <= each["upper"]
    assert [each["lower"] > 0 for each in effects["attributes"][:3]] == [True, False, True]

    # They are the scores that candidates at those ends get.
    middle = [(each["min"] + each["max"]) / 2 for each in HOME]
    ends = [
        {"id": each["name"], "features": [*middle[:place], each["max"], *middle[place + 1 :]]}
        for place, each in enumerate(HOME)
    ]
    ok(study.request("POST", "/candidates", {"candidates": ends}))
    ranked = {each["id"]: each for each in study.get("/ranking")["candidates"]}
    for each in effects["levels"][1::2]:
        for name in "estimate", "lower", "upper":
            assert each[name] == pytest.approx(ranked[each["attribute"]][name])
    assert study.get("/overview")["results"][:2] == ["ranking", "effects"]


def test_coarse_steps_leave_the_ranges_true_and_raise_no_alarm():
    rng = np.random.default_rng(0)
    missed, alarms, error, _ = np.mean([steps.study(rng, (4, 3, 0)) for _ in range(20)], axis=0)
    assert (missed <= 0.05, alarms, error < 0.06) == (True, 0, True)


@pytest.mark.parametrize(
    ("counts", "people", "study", "widest"),
    [
        ((4, 3, 3), "all alike", {}, 0.3),
        ((4, 0, 0), "camps", {}, 0.17),
        ((4, 0, 0), "single-minded", {}, 0.25),
        ((4, 0, 0), "single-minded", {"order": 2}, 0.35),
        ((4, 0, 0), "single-minded", {"order": 3, "answers": 2}, 0.6),
        ((20, 0, 0), "single-minded", {"annotators": 20_000}, 0.06),
    ],
)
def test_ranges_allow_for_what_steps_do_to_any_people(counts, people, study, widest):
    rng = np.random.default_rng(0)
    found = [steps.study(rng, counts, people, **({"annotators": 3_000} | study)) for _ in range(5)]
    assert not any(each.missed for each in found)
    assert np.mean([each.half_width for each in found]) < widest


def test_steps_decide_no_winner_that_everyone_likes_less_and_mislead_no_audit(sqlite_study):
    """Everyone would take one more bedroom over the best of all else. Their answers overrate all else."""
    attributes = [HOME[0], *({"name": name, "min": -1, "max": 1} for name in "abcdefg")]
    listed = [{"id": "larger", "features": [4] + [-1] * 7}, {"id": "nicer", "features": [3] + [1] * 7}]
    weights = np.array([1] + [0.001] * 7)

    def answer(question):
        if question["type"] == "pick":
            return {"pick": "larger"}
        left, right = ([line["value"] for line in question[each]["profile"]] for each in ("left", "right"))
        return side(weights @ np.subtract(left, right))

    study = sqlite_study(kind="directions", attributes=attributes, candidates=listed)
    ok(study.request("POST", "/audits", {"members": ["larger", "nicer"]}))
    study.play({f"p{number}": answer for number in range(1_500)})
    winner = study.get("/ranking")["winner"]
    assert (winner["id"], winner["decided"]) == ("nicer", False)
    assert 0.49 < winner["regret_bound"] < 3  # a bedroom is a quarter of a range of 2
    assert winner["annotators_needed_lower"] is None  # the bias outlasts any number of answers
    committee = study.get("/committee", members=["larger", "nicer"])
    assert committee["audited"] == 1_500
    assert committee["lower"] < 0.49 < committee["upper"]


def test_a_plan_says_what_steps_add(sqlite_study):
    listed = [{"id": "a", "features": [1, 1990]}, {"id": "b", "features": [4, 2000]}]
    body = {"kind": "directions", "attributes": HOME[:2], "candidates": listed, "annotators": 300}
    assumes = ok(sqlite_study().client.post("/plan", json=body))["assumes"]
    assert any(each.startswith("Steps add about 0.0") for each in assumes)


def test_a_response_model_gets_back_the_weights_behind_the_noise_or_refuses_the_steps(sqlite_study):
    rng, taste, model = np.random.default_rng(0), np.array([0.6, 0.8, 0]), {"link": "logistic", "scale": 0.5}
    attributes = [{"name": name, "min": -1, "max": 1, "step": 0.1} for name in "abc"]
    design = design_for(np.eye(3), attributes=attributes, response_model=model)

    def by_profiles(rng, rows, owner):
        return (rows[:, 3:6] - rows[:, 6:]) @ taste + 0.5 * rng.logistic(size=len(rows))

    found = tallied(design, 1, ask(design, rng, [5] * 4_000, by_profiles)).moment(
        design.scope(), steps.ANYTIME
    )
    assert found.estimate == pytest.approx(taste, abs=0.06)
    assert np.all(found.upper - found.lower < 0.2)  # noise smooths the steps' bias away
    body = {"name": "Homes", "kind": "directions", "attributes": HOME, "response_model": model}
    assert "'Bedrooms'" in refused(sqlite_study().client.post("/studies", json=body), 422, "invalid_request")


def test_strength_is_not_read_among_coarse_steps(sqlite_study):
    listed = [{"id": "a", "features": [3, 1990]}]
    study = sqlite_study(kind="directions", attributes=HOME[:2], scale="graded", candidates=listed)
    reply = study.request("GET", "/moments", order=2, estimator="graded")
    assert reply.json()["code"] == "not_identifiable" and "'Bedrooms'" in reply.json()["detail"]


def test_a_liking_for_the_middle_is_still_found_among_steps(sqlite_study):
    def likes_three_bedrooms(question):
        left, right = (abs(question[side]["profile"][0]["value"] - 3) for side in ("left", "right"))
        return {"choice": "left" if left < right else "right" if right < left else "tie"}

    study = sqlite_study(
        kind="directions", attributes=HOME[:2], candidates=[{"id": "a", "features": [3, 1990]}]
    )
    study.play({f"p{number}": likes_three_bedrooms for number in range(100)})
    ranking = study.get("/ranking")
    assert ranking["refuted"]
    assert "'Bedrooms'" in ranking["warnings"][0]
    assert "confidence" not in str(ranking["headline"])
    effects = study.get("/effects")
    assert (effects["refuted"], effects["headline"]["state"]) == (True, "caution")
    assert "confidence" not in study.request("GET", "/report").text


@pytest.mark.parametrize(
    ("step", "cause"), [(3, "whole number of steps"), (2, "kind: profiles"), (0, "step")]
)
def test_a_step_that_does_not_fit_is_refused(sqlite_study, step, cause):
    body = {"name": "Homes", "kind": "directions", "attributes": [HOME[0] | {"step": step}, HOME[1]]}
    assert cause in refused(sqlite_study().client.post("/studies", json=body), 422, "invalid_request")


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ((-4.5, "£"), "-£4.50"),
        ((250_000, "US$ a year"), "US$250,000 a year"),
        ((1_200.5, "€", "de-AT"), "1\N{NARROW NO-BREAK SPACE}200,50 €"),
        ((2.5, "%"), "2.5%"),
        ((1_200, "EUR"), "1,200 EUR"),
        ((0.00002, "g"), "0.00002 g"),
    ],
)
def test_amounts_are_written_as_people_write_them(given, text):
    assert written(*given) == text


def test_a_default_step_never_rules_out_a_response_model(sqlite_study):
    attributes = [{"name": "Year", "min": 2020, "max": 2025}, {"name": "Size", "min": 0, "max": 1}]
    plain = sqlite_study(kind="directions", attributes=attributes)
    noisy = sqlite_study(
        kind="directions", attributes=attributes, response_model={"link": "probit", "scale": 1}
    )
    assert [each.created["attributes"][0].get("step") for each in (plain, noisy)] == [1, None]
