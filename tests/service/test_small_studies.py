"""What a ranking says at sizes that people can pay for: a top of several, ranks, chances and forecasts."""

import numpy as np
import pytest

from tests.support.driving import ok, options, refused
from tests.support.people import people
from tests.support.servers import admin_client, wait_until

QUALITY = 3, 2.9, 2.8, 0.5, 0, 0, -0.5, -3


def play(study, count, quality=QUALITY):
    before = study.get()["annotators"]
    scores = quality + np.random.default_rng(before).normal(size=(count, len(quality)))
    study.play(people(scores, first=before))


@pytest.fixture(scope="module")
def study(sqlite_study):
    play(study := sqlite_study(candidates=options(8), margin=0.02, top=3), 150)
    return study


def test_a_top_of_three_is_decided_while_its_winner_is_not(study):
    ranking = study.get("/ranking")
    assert (sorted(ranking["top"]["ids"]), ranking["top"]["decided"]) == (["c0", "c1", "c2"], True)
    assert not ranking["winner"]["decided"] and ranking["winner"]["id"] == ranking["top"]["ids"][0]
    assert sum(each["chance_top"] for each in ranking["candidates"][:3]) > 2.95
    assert sum(each["chance_top"] for each in study.get("/leaderboard")["candidates"][:3]) > 2.95

    assert not study.get("/ranking", top=5)["top"]["decided"]
    assert study.get("/ranking", top=1)["top"]["regret_bound"] == ranking["winner"]["regret_bound"]
    everyone = study.get("/ranking", top=20)["top"]
    assert (len(everyone["ids"]), everyone["regret_bound"]) == (8, 0)
    refused(study.request("GET", "/ranking", top=101), 422, "invalid_request")


def test_model_figures_are_labelled_and_lie_within_the_bound(study):
    for result in study.get("/ranking"), study.get("/leaderboard"):
        winner = result["winner"]
        assert 0 < winner["expected_regret"] < winner["likely_regret"] <= winner.get("regret_bound", np.inf)
        assert sum(each["chance_best"] for each in result["candidates"]) == pytest.approx(1)
        assert any("not bounds" in each for each in result["assumes"])


@pytest.mark.parametrize("path", ["/ranking", "/leaderboard"])
def test_pointwise_ranges_are_narrower_and_say_what_they_are(study, path):
    sure, pointwise = study.get(path), study.get(path, bounds="pointwise")
    assert (sure["promise"], pointwise["promise"]) == ("simultaneous", "pointwise")
    for rank, (wide, narrow) in enumerate(zip(sure["candidates"], pointwise["candidates"], strict=True), 1):
        assert wide["best_rank"] <= narrow["best_rank"] <= rank <= narrow["worst_rank"] <= wide["worst_rank"]
        assert narrow["upper"] - narrow["lower"] < 0.7 * (wide["upper"] - wide["lower"])
    assert (pointwise["candidates"][-1]["best_rank"], sure["candidates"][3]["best_rank"] > 1) == (8, True)
    assert pointwise["winner"] == sure["winner"]


def test_a_committee_has_no_pointwise_bounds(study):
    refused(study.request("GET", "/committee", bounds="pointwise"), 422, "invalid_request")


def test_the_forecast_is_a_range(study):
    winner = study.get("/ranking")["winner"]
    assert (
        0
        < winner["annotators_needed_lower"]
        < winner["annotators_needed"]
        <= winner["annotators_needed_upper"]
    )


def test_a_study_closes_itself_on_its_top(new_study):
    study = new_study(candidates=options(8), close_when_decided=True, margin=0.02)
    assert ok(study.request("PATCH", json={"top": 3}))["top"] == 3
    play(study, 200)
    wait_until(lambda: study.get()["status"] == "closed")
    assert not study.get("/ranking")["winner"]["decided"]


def test_focus_asks_about_those_near_the_cut(sqlite_study):
    study = sqlite_study(candidates=options(12), sampling="focus", top=3)
    play(study, 400, (4, 4, 1.5, 1.5, *[-1] * 8))
    ballots = ok(study.request("POST", "/ballots/batch", {"annotators": list(map(str, range(100)))}))[
        "ballots"
    ]
    asked = [{each["left"]["id"], each["right"]["id"]} for ballot in ballots for each in ballot["questions"]]
    assert np.mean([bool(pair & {"c2", "c3"}) for pair in asked]) > 0.8


def test_a_top_of_several_takes_more_people_in_the_plan(sqlite_server):
    with admin_client(sqlite_server) as client:
        one, five = (
            ok(client.post("/plan", json={"kind": "list", "candidates": 20, "margin": 0.1, "top": top}))[
                "expected"
            ]
            for top in (1, 5)
        )
    assert one < five < 3 * one


def test_a_candidate_with_no_answers_of_its_own_is_not_forecast_to_be_ruled_out_at_once(sqlite_study):
    candidates = [each | {"features": [number, number % 3]} for number, each in enumerate(options(9))]
    study = sqlite_study(kind="features", candidates=candidates[:8], margin=0.1)
    play(study, 100)
    ok(study.request("POST", "/candidates", {"candidates": candidates[8:]}))
    winner = study.get("/ranking")["winner"]
    assert not winner["decided"] and winner["annotators_needed"] > 100


def along(*vectors):
    """A directions study's settings, and an annotator who cares mostly for the first dimension."""

    def person(question):
        return {"choice": "left" if np.dot(question["direction"], [1, 0.3]) > 0 else "right"}

    candidates = [{"id": f"c{number}", "features": each} for number, each in enumerate(vectors)]
    return {"kind": "directions", "dimension": 2, "candidates": candidates}, person


def test_a_vast_candidate_does_not_round_the_others_away(sqlite_study):
    settings, person = along([0, 0.04], [0.04, 0], [-1e9, 0])
    study = sqlite_study(**settings)
    study.play(dict.fromkeys(map(str, range(300)), person))
    best = study.get("/ranking")["candidates"][0]
    assert best["id"] == "c1" and best["lower"] < 0.04 / np.hypot(1, 0.3) < best["upper"] + 1e-3


def test_identical_candidates_share_their_chance(sqlite_study):
    settings, person = along([1, 0], [1, 0], [0, 0], [0, 1])
    study = sqlite_study(**settings)
    study.play(dict.fromkeys(map(str, range(100)), person))
    found = [each["chance_best"] for each in study.get("/ranking")["candidates"]]
    assert found == pytest.approx([0.5, 0.5, 0, 0], abs=0.03)
