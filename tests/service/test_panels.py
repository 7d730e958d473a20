"""Results that speak for exactly the people who answered."""

import json

import numpy as np
import pytest
from pytest import approx

from benchmarks.lists import speaking_for
from benchmarks.worlds.truth import win_rates
from tests.support.driving import by_scores, by_type, ok, options, refused, side
from tests.support.exports import exported
from tests.support.servers import wait_until

RATERS, MODELS, PROMPTS = 5, 8, 50


def table(result, *names):
    """By candidate, in their order."""
    rows = sorted(result["candidates"], key=lambda each: each["id"])
    return np.array([[each[name] for each in rows] for name in names])


def half_width(result):
    return np.ptp(table(result, "lower", "upper"), axis=0).max() / 2


def covers(result, truth):
    lower, upper = table(result, "lower", "upper")
    return np.all((lower - 1e-9 <= truth) & (truth <= upper + 1e-9))


def names_the_remedy(result):
    return "speak for that panel" in " ".join(result["warnings"])


@pytest.fixture(scope="module")
def experts(sqlite_study):
    """Five raters with 400 answers each on 8 models, and their scores [rater, prompt, model]."""
    rng = np.random.default_rng(0)
    scores = np.linspace(-1, 1, MODELS) + rng.normal(0, 0.7, (RATERS, 1, MODELS))
    scores = scores + rng.normal(0, 1.5, (RATERS, PROMPTS, MODELS))
    contexts = [
        {
            "id": str(each),
            "text": "A prompt",
            "responses": {f"c{model}": f"{each} {model}" for model in range(MODELS)},
        }
        for each in range(PROMPTS)
    ]
    study = sqlite_study(
        candidates=options(MODELS), contexts=contexts, questions_per_ballot=50, ballots_per_annotator=8
    )

    def rater(own):
        def answer(question):
            (prompt, left), (_, right) = (
                map(int, question[each]["text"].split()) for each in ("left", "right")
            )
            return side(own[prompt, left] - own[prompt, right])

        return answer

    for _ in range(8):
        study.play({f"rater-{each}": rater(own) for each, own in enumerate(scores)})
    return study, scores.reshape(-1, MODELS)


def test_five_experts_get_a_narrow_ranking_that_covers(experts):
    study, scores = experts
    wide, found = study.get("/ranking"), study.get("/ranking", speaks_for="panel")
    assert (wide["speaks_for"], found["speaks_for"], found["answers"]) == ("population", "panel", 2_000)
    assert half_width(wide) > 0.5 and names_the_remedy(wide)
    assert half_width(found) < 0.2 and covers(found, win_rates(scores).mean(axis=0))
    assert not names_the_remedy(found) and "exactly the people who answered" in found["assumes"][0]


@pytest.mark.parametrize(("bounds", "most"), [("anytime", 0.35), ("fixed", 0.25), ("pointwise", 0.18)])
def test_five_experts_get_a_narrow_leaderboard(experts, bounds, most):
    study, scores = experts
    wide, found = (
        study.get("/leaderboard", bounds=bounds, speaks_for=each) for each in ("population", "panel")
    )
    assert half_width(wide) > 2 * most and names_the_remedy(wide)
    assert half_width(found) < most and found["speaks_for"] == "panel"
    if bounds != "pointwise":
        assert covers(found, speaking_for.bradley_terry((scores[:, :, None] > scores[:, None]).mean(axis=0)))


def test_five_experts_get_a_narrow_side_bias(experts):
    wide, found = (
        experts[0].get("/quality", speaks_for=each)["side_bias"] for each in ("population", "panel")
    )
    assert wide["upper"] - wide["lower"] > 1.5
    assert -0.15 < found["lower"] < 0 < found["upper"] < 0.15


@pytest.mark.parametrize("kind", ["list", "features"])
def test_a_panel_that_has_answered_every_pair_gets_its_exact_result(sqlite_study, kind):
    rng = np.random.default_rng(0)
    scores, candidates = rng.normal(size=(RATERS, 5)), options(5)
    if kind == "features":
        candidates = [each | {"features": rng.normal(size=2).tolist()} for each in candidates]
    study = sqlite_study(kind=kind, candidates=candidates, questions_per_ballot=10, speaks_for="panel")
    ids = [each["id"] for each in candidates]
    study.play(
        {f"rater-{each}": by_scores(dict(zip(ids, own, strict=True))) for each, own in enumerate(scores)}
    )
    wins = (scores[:, :, None] > scores[:, None]).mean(axis=0)
    for result, truth in [
        (study.get("/ranking"), win_rates(scores).mean(axis=0)),
        (study.get("/moments", order=2), (win_rates(scores) ** 2).mean(axis=0)),
        (study.get("/leaderboard"), speaking_for.bradley_terry(wins)),
    ]:
        assert table(result, "lower", "estimate", "upper") == approx(np.tile(truth, (3, 1)), abs=1e-6)
    assert half_width(study.get("/ranking", speaks_for="population")) > 0.5


def test_each_member_counts_once_on_a_leaderboard_and_anonymous_rows_keep_their_share(sqlite_study):
    study = sqlite_study(candidates=options(2))
    rows = "annotator,winner,loser\n" + "busy,c0,c1\n" * 280 + "idle,c1,c0\n" * 20 + ",c0,c1\n" * 100
    ok(
        study.client.post(
            f"/studies/{study.id}/comparisons", content=rows, headers={"content-type": "text/csv"}
        )
    )
    found = study.get("/leaderboard", speaks_for="panel")
    assert table(found, "estimate")[0, 0] == approx(np.log(250 / 150) / 2)
    assert (found["answers"], *table(found, "wins")[0]) == (400, 380, 20)


def test_a_panel_closes_its_study_by_its_own_bounds_and_can_be_weighted(sqlite_study):
    candidates = [{"id": "c0", "features": [1, 0]}, {"id": "c1", "features": [0, 1]}]
    study = sqlite_study(
        kind="directions",
        candidates=candidates,
        questions_per_ballot=50,
        ballots_per_annotator=None,
        annotator_fields={"team": ["design", "sales"]},
        targets={"team": {"design": 1, "sales": 3}},
    )
    for _ in range(4):
        study.play({f"design-{each}": by_type([1, 0]) for each in range(3)}, {"team": "design"})
        study.play({f"sales-{each}": by_type([0, 1]) for each in range(2)}, {"team": "sales"})
    found = study.get("/ranking", speaks_for="panel")
    assert covers(found, [0.25, 0.75]) and half_width(found) < 0.2 and found["winner"]["decided"]
    assert covers(study.get("/ranking", speaks_for="panel", weighted=False), [0.6, 0.4])
    assert not study.get("/ranking")["winner"]["decided"]
    closing = {"speaks_for": "panel", "close_when_decided": True}
    assert "`max_annotators`" in refused(study.request("PATCH", json=closing), 422, "invalid_request")
    ok(study.request("PATCH", json=closing | {"max_annotators": 6}))
    study.play({"sales-0": by_type([0, 1])}, {"team": "sales"})
    assert study.get("/ranking")["winner"]["decided"] and study.get()["status"] == "open"
    study.play({"sales-2": by_type([0, 1])}, {"team": "sales"})
    wait_until(lambda: study.get()["status"] == "closed")


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("leaderboard of a file, 5 x 400", 0.34),
        ("directions, 5 x 400", 0.1),
        ("directions, order 2, 5 x 400", 0.11),
        ("features, 5 x 20 of the 28", 0.6),
    ],
)
def test_polled_panels_are_covered(name, most):
    covered, width, for_a_population = speaking_for.measure(speaking_for.PANELS[name], 40)
    assert covered >= 0.9 and width < most < for_a_population


def test_a_weighted_panel_is_not_sure_of_what_its_heaviest_member_has_not_said(sqlite_study):
    fields = {"annotator_fields": {"team": ["a", "b"]}, "targets": {"team": {"a": 1, "b": 1}}}
    study = sqlite_study(candidates=options(8), questions_per_ballot=28, speaks_for="panel", **fields)
    rising, falling = ({f"c{each}": way * each for each in range(8)} for way in (1, -1))
    study.play({f"a{each}": by_scores(rising) for each in range(4)}, {"team": "a"})
    arrival = {"annotators": [{"annotator": "b", "fields": {"team": "b"}}]}
    [ballot] = ok(study.request("POST", "/ballots/batch", arrival))["ballots"]
    ok(study.answer(ballot, [by_scores(falling)(ballot["questions"][0])]))
    found = study.get("/ranking")
    assert covers(found, np.zeros(8)) and not found["winner"]["decided"]


def test_a_panel_is_exact_however_its_questions_were_drawn_and_near_it_when_one_member_is_behind(
    sqlite_study,
):
    """Members answer one after another, under focus, and a candidate joins after the first two."""
    study = sqlite_study(candidates=options(5), sampling="focus", ballots_per_annotator=None)
    scores = np.random.default_rng(0).normal(size=(5, 6))
    members = {
        str(name): by_scores({f"c{at}": each for at, each in enumerate(own)})
        for name, own in enumerate(scores)
    }
    for name, ballots in ("0", 2), ("1", 2), (None, 0), ("2", 3), ("3", 3), ("0", 1), ("1", 1), ("4", 1):
        if name is None:
            ok(study.request("POST", "/candidates", {"candidates": [{"id": "c5"}]}))
        for _ in range(ballots):
            study.play({name: members[name]})
    truth, found = win_rates(scores).mean(axis=0), study.get("/ranking", speaks_for="panel")
    assert covers(found, truth)
    assert half_width(found) <= 1 / 6 + 1e-9
    for _ in range(2):
        study.play({"4": members["4"]})
    found = study.get("/ranking", speaks_for="panel")
    assert table(found, "estimate", "lower", "upper") == approx(np.tile(truth, (3, 1)))
    assert found["winner"]["regret_bound"] == approx(0, abs=1e-9)


def test_a_study_that_becomes_a_panel_stops_aiming_first_ballots_at_once(sqlite_study):
    """A member's weight comes from their first ballot, which must therefore be even."""
    study = sqlite_study(candidates=options(20), sampling="focus")
    study.play({str(each): by_scores({f"c{at}": at for at in range(20)}) for each in range(100)})

    def are_aimed(*names):
        ok(study.request("POST", "/ballots/batch", {"annotators": names}))
        lines = map(json.loads, exported(study).splitlines())
        return {bool(each["draw"]) for each in lines if each.get("annotator") in names}

    assert are_aimed("ann", "bob") == {True}
    ok(study.request("PATCH", json={"speaks_for": "panel"}))
    assert are_aimed("cat", "dan") == {False}
