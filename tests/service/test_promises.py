"""Each result says which promise each of its ranges keeps."""

import numpy as np
import pytest

from benchmarks.worlds.truth import win_rates
from hustings.cli.showing import as_text
from hustings.presentation.about import About
from hustings.presentation.kinds import present
from hustings.schemas.committee import Committee
from hustings.schemas.ranking import Moments, Ranking
from hustings.schemas.study import Settings
from tests.support.driving import by_scores, ok, options

COUNT = 60
FEATURES = np.random.default_rng(0).standard_normal((COUNT, 2))
SCORES = FEATURES[:, 0] + np.random.default_rng(1).standard_normal((400, 1)) * FEATURES[:, 1] / 2
SCORES[:, FEATURES[:, 0].argmin()] = 9  # everyone's favourite looks like the worst


def played(create, kind):
    vectors = [{"features": each} if kind == "features" else {} for each in FEATURES.tolist()]
    study = create(kind=kind, candidates=[a | b for a, b in zip(options(COUNT), vectors, strict=True)])
    ids = [each["id"] for each in options(COUNT)]
    study.play(
        {f"a{number}": by_scores(dict(zip(ids, row, strict=True))) for number, row in enumerate(SCORES)}
    )
    return study


@pytest.fixture(scope="module")
def listed(sqlite_study):
    return played(sqlite_study, "list")


@pytest.fixture(scope="module")
def predicted(sqlite_study):
    return played(sqlite_study, "features")


def promises(value):
    """All that a result states, at any depth."""
    if isinstance(value, dict):
        own = {each for name, each in value.items() if name.endswith("promise")}
        return own | promises(list(value.values()))
    return set().union(*map(promises, value)) if isinstance(value, list) else set()


def test_without_a_prediction_all_ranges_hold_together(listed, predicted):
    for path in "/ranking", "/moments", "/committee":
        assert promises(listed.get(path)) == {"simultaneous"}
        assert promises(predicted.get(path, bounds="worst_case")) == {"simultaneous"}
    for path in "/leaderboard", "/quality":
        assert predicted.get(path)["promise"] == "simultaneous"
    assert listed.get("/segments")["promise"] is None


def test_a_candidate_that_belies_its_features_keeps_the_promise_of_its_own_answers(predicted):
    truth = win_rates(SCORES).mean(axis=0)
    for path in "/ranking", "/moments":
        result = predicted.get(path)
        rows = {int(row["id"][1:]): row for row in result["candidates"]}
        together = [number for number, row in rows.items() if row["promise"] == "simultaneous"]
        assert result["promise"] == "on_average" and len(together) < COUNT
        assert FEATURES[:, 0].argmin() in together
        assert all(rows[each]["lower"] <= round(truth[each], 10) <= rows[each]["upper"] for each in together)


@pytest.mark.parametrize("objective", ["welfare", "risk_adjusted", "nash"])
def test_all_that_is_said_of_unseen_candidates_is_predicted(predicted, objective):
    body = {
        "candidates": [
            {"id": f"new{number}", "features": each} for number, each in enumerate(FEATURES[:9].tolist())
        ]
    }
    assert promises(ok(predicted.request("POST", "/ranking", body, objective=objective))) == {"on_average"}
    assert promises(ok(predicted.request("POST", "/committee", body))) == {"on_average"}


def test_a_regret_bound_is_predicted_if_any_rival_is_even_one_that_is_not_listed(predicted):
    assert predicted.get("/ranking", limit=1)["winner"]["promise"] == "on_average"


@pytest.mark.parametrize(
    ("path", "schema"), [("/ranking", Ranking), ("/moments", Moments), ("/committee", Committee)]
)
def test_the_command_line_marks_predicted_ranges_and_no_others(listed, predicted, path, schema):
    def printed(study):
        about = About(Settings(name="A study", kind="features"))
        return as_text(present(schema(**study.get(path)), about))

    assert "predicted" not in printed(listed)
    text = printed(predicted)
    found = predicted.get(path)
    promises = {
        row["id"]: row.get("promise") or row["welfare_promise"]
        for row in found.get("candidates") or found["members"]
    }
    assert "hold on average" in text
    for name, promise in promises.items():
        assert (f" {name} (predicted)" in text) == (promise == "on_average")
    assert "(predicted)" in text or "Going by predicted ranges" in text
