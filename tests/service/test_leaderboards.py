import json
import math

import numpy as np
import pytest

from hustings.results.leaderboard_fit import Fitting
from hustings.studies import imports
from tests.support.driving import by_scores, ok, options, refused
from tests.support.servers import bearer

SCORES = {f"c{number}": number for number in range(6)}
PAST = "worker,left,right,winner\nann,c0,c1,left\nann,c0,c1,left\nbob,c1,c0,left\n,c0,c1,left\n"


def upload(study, content, key=None, **columns):
    headers = {"Content-Type": "text/csv", **(bearer(key) if key else {})}
    return study.client.post(
        f"/studies/{study.id}/comparisons", content=content, params=columns, headers=headers
    )


def board(study, **query):
    result = study.get("/leaderboard", fresh=True, **query)
    return result, {standing["id"]: standing for standing in result["candidates"]}


def record(standing):
    return standing["wins"], standing["losses"], standing["ties"]


def test_an_empty_list_gains_a_files_candidates_and_can_then_be_asked(new_study):
    study = new_study(candidates=[])
    assert board(study)[0]["candidates"] == []
    receipt = ok(upload(study, PAST + "bob,c1,c1,tie\n"))
    assert receipt.pop("reading")["rows"] == 4
    assert receipt == {
        "id": 1,
        "imported": 4,
        "skipped": 1,
        "skipped_because": {"a candidate against itself": 1},
        "new_candidates": 2,
        "counted": True,
    }
    result, of = board(study)
    assert (result["annotators"], result["answers"], record(of["c0"])) == (3, 4, (3, 1, 0))
    assert of["c0"]["estimate"] == pytest.approx(math.log(3) / 2)
    assert study.get("/ranking")["answers"] == 0

    study.play({"ann": by_scores(SCORES)})
    result, of = board(study)
    assert (result["annotators"], result["answers"], record(of["c0"])) == (3, 5, (3, 2, 0))


def test_without_answers_there_are_no_scores(sqlite_study):
    result, of = board(sqlite_study())
    assert {(each["estimate"], each["lower"], each["upper"], each["rank"]) for each in of.values()} == {
        (None,) * 4
    }
    assert (result["graph"]["components"], len(result["graph"]["suggested_pairs"])) == (6, 5)


def test_a_tally_kept_current_agrees_with_one_built_afresh(new_study):
    study, rng = new_study(ballots_per_annotator=None, questions_per_ballot=3), np.random.default_rng(0)
    choices = ["left", "left", "right", "tie", "both_bad", "skip"]
    given = []

    def anyhow(_):
        given.append(str(rng.choice(choices)))
        return {"choice": given[-1]}

    for size in 10, 20, 15:
        study.play({f"p{number}": anyhow for number in range(size)})
        kept, of = board(study)
    assert kept["answers"] == len(given) - given.count("skip")
    assert sum(each["ties"] for each in of.values()) == 2 * (given.count("tie") + given.count("both_bad"))
    ok(study.take("passer-by"))
    ok(study.request("DELETE", "/annotators/passer-by"))
    assert board(study)[0] == kept


def test_live_and_imported_differences_share_one_scale(sqlite_study):
    study = sqlite_study(scale="difference")

    def measure(question):
        return {"value": SCORES[question["left"]["id"]] - SCORES[question["right"]["id"]]}

    study.play({f"p{number}": measure for number in range(20)})
    ok(upload(study, "left,right,value\nc5,best,-4.5\n"))
    _, of = board(study, model="paired_linear")
    assert [of[name]["estimate"] - of["c0"]["estimate"] for name in of] == pytest.approx(
        [9.5, 5, 4, 3, 2, 1, 0]
    )


def test_a_model_needs_its_kind_of_answer(sqlite_study):
    study = sqlite_study()
    for model in "cardinal", "paired_linear":
        assert "Import" in refused(study.request("GET", "/leaderboard", model=model), 409, "not_identifiable")
    refused(study.request("GET", "/leaderboard", bounds="worst_case"), 422, "invalid_request")
    ok(
        upload(
            study,
            json.dumps([{"item": "c1", "stars": 5}, {"item": "c2", "stars": 2}]),
            candidate="item",
            rating="stars",
        )
    )
    _, of = board(study, model="cardinal")
    assert [(of[name]["estimate"], of[name]["mean_rating"]) for name in ("c1", "c2", "c3")] == [
        (1.5, 5),
        (-1.5, 2),
        (None, None),
    ]


def test_a_directions_study_ranks_only_what_was_imported(sqlite_study):
    study = sqlite_study(
        kind="directions", candidates=[{"id": f"c{n}", "features": [n, 1]} for n in range(2)]
    )
    study.play({"ann": lambda _: {"choice": "left"}})
    refused(study.request("GET", "/leaderboard"), 409, "not_identifiable")
    ok(upload(study, PAST))
    assert board(study)[0]["answers"] == 4


def test_each_context_has_its_own_leaderboard(sqlite_study):
    study = sqlite_study(
        kind="features",
        contexts=[{"id": name, "text": name} for name in "xy"],
        candidates=[{"id": f"c{n}", "context": "xy"[n % 2], "features": [n, n * n]} for n in range(6)],
    )
    ok(upload(study, "winner,loser\nc1,c3\nc5,c3\nc0,c2\n"))
    result, of = board(study, context="y")
    assert (result["answers"], sorted(of), record(of["c3"])) == (2, ["c1", "c3", "c5"], (0, 2, 0))
    refused(study.request("GET", "/leaderboard"), 422, "invalid_request")
    assert "different contexts" in refused(upload(study, "winner,loser\nc0,c1\n"), 422, "invalid_file")
    detail = refused(upload(study, "winner,loser\nc0,c2\nc0,new\n"), 422, "invalid_file")
    assert detail.startswith("Row 3, column 'loser': 'new' is not one of the study's candidates")


def test_a_bad_file_leaves_nothing_behind(new_study, monkeypatch):
    monkeypatch.setattr(imports, "MOST_ROWS", 5)
    study = new_study(candidates=[])
    detail = refused(upload(study, PAST + "eve,c0,c2,unsure\n"), 422, "invalid_file")
    assert detail.startswith("Row 6, column 'winner': 'unsure'")
    assert "more than 5 rows" in refused(upload(study, PAST + ",c0,c1,tie\n" * 2), 422, "invalid_file")
    assert upload(study, PAST, key=study.viewer_key).status_code == 403
    assert (board(study)[0]["candidates"], study.get("/annotators")["annotators"]) == ([], [])


def test_a_failure_while_storing_leaves_nothing_behind(new_study, monkeypatch):
    def fail(*_, **__):
        raise imports.Problem(503, "unavailable", "The disk is full.")

    study, add = new_study(candidates=[]), imports.imports.add_answers
    monkeypatch.setattr(imports.imports, "add_answers", lambda *arguments: fail(add(*arguments)))
    refused(upload(study, PAST), 503, "unavailable")
    assert (board(study)[0]["candidates"], study.get("/annotators")["annotators"]) == ([], [])
    monkeypatch.undo()
    ok(upload(study, PAST))
    assert board(study)[0]["answers"] == 4


def test_annotators_stay_apart_across_slices_chunks_and_files(new_study, monkeypatch):
    monkeypatch.setattr(imports, "SLICE", 4)
    monkeypatch.setattr(imports.imports, "CHUNK", 7)
    study = new_study()
    for people in range(10), range(5, 14):
        ok(upload(study, "worker,winner,loser\n" + "".join(f"p{n},c0,c1\n" * (n + 1) for n in people)))
    ok(study.request("DELETE", "/annotators/p9"))
    result, _ = board(study)
    assert (result["annotators"], result["answers"]) == (13, 55 + 90 - 20)
    study.play({"newcomer": by_scores(SCORES)})
    assert board(study)[0]["annotators"] == 14


def test_imported_rows_follow_their_annotators_exclusion_and_erasure(new_study):
    study = new_study()
    ok(upload(study, PAST))
    for excluded, expected in (True, (1, 1, 0)), (False, (3, 1, 0)):
        ok(study.request("POST", "/exclusions", {"annotators": ["ann"], "excluded": excluded}))
        assert record(board(study)[1]["c0"]) == expected
    ok(study.request("DELETE", "/annotators/bob"))
    assert record(board(study)[1]["c0"]) == (3, 0, 0)
    assert study.request("GET", "/export", format="csv").text.count("imported") == 3


def test_a_group_has_only_its_members_answers(new_study):
    study = new_study(candidates=options(2), annotator_fields={"district": ["north", "south"]})
    study.play({"ann": by_scores(SCORES)}, {"district": "north"})
    study.play({"bob": by_scores(SCORES)}, {"district": "south"})
    ok(upload(study, PAST))
    assert record(board(study, where="district:north")[1]["c0"]) == (2, 1, 0)


def test_a_retired_candidates_comparisons_are_dropped(sqlite_study):
    study = sqlite_study()
    ok(upload(study, "winner,loser\nc0,c1\nc1,c2\nc2,c3\n"))
    ok(study.request("DELETE", "/candidates/c1"))
    result, of = board(study)
    assert (result["answers"], "c1" in of, record(of["c2"])) == (1, False, (1, 0, 0))


@pytest.mark.parametrize("scale", [{}, {"scale": "difference"}])
def test_an_exported_table_imports_to_the_same_leaderboard(sqlite_study, scale):
    names = ["left", "right", "=1+1", "-", "007", 'a, "b"']
    study, rng = sqlite_study(candidates=[{"id": name} for name in names], **scale), np.random.default_rng(0)

    def anyhow(_):
        if scale and rng.random() < 0.8:
            return {"value": round(rng.uniform(-5, 5), 2)}
        return {
            "choice": str(rng.choice(["skip"] if scale else ["left", "right", "tie", "both_bad", "skip"]))
        }

    study.play({f"@{number}": anyhow for number in range(30)})
    ok(upload(study, "left,right,value\n007,-,-2\n"))
    again = sqlite_study(candidates=[])
    ok(upload(again, study.request("GET", "/export", format="csv").content))
    for model in ["bradley_terry", "paired_linear"]:
        (one, of_one), (other, of_other) = board(study, model=model), board(again, model=model)
        assert (one["annotators"], one["answers"]) == (other["annotators"], other["answers"])
        for name in names:
            assert {**of_one[name], "component": 0} == pytest.approx({**of_other[name], "component": 0})


def test_the_plan_orders_topologies_and_prices_ratings(api):
    def plan(**body):
        return ok(api.post("/plan/comparisons", json={"candidates": 16, "answers": 5000, **body}))

    errors = {each["topology"]: each["expected_error"] for each in plan()["topologies"]}
    assert (len(errors), list(errors)[::7]) == (8, ["complete", "path"])
    assert errors["complete"] == pytest.approx(math.pi / 2 * 15**2 / 2 / 5000)
    assert plan(topology="star", candidates=3)["topologies"][0]["edges"] == [[0, 1], [0, 2]]

    even = 1 / math.sqrt(2 * (2 / math.pi) * 16 / 15)
    verdicts = [plan(rating_noise=even * factor)["ratings_or_comparisons"] for factor in (0.99, 1.01)]
    assert [each["better"] for each in verdicts] == ["ratings", "comparisons"]
    assert verdicts[0]["break_even_rating_noise"] == pytest.approx(even)
    assert plan(rating_noise=even * 0.9, rating_cost=2)["ratings_or_comparisons"]["better"] == "comparisons"


def test_only_a_change_in_the_answers_refits_it(sqlite_study, monkeypatch):
    fits, run = [], Fitting.run
    monkeypatch.setattr(Fitting, "run", lambda fitting: fits.append(fitting) or run(fitting))
    study = sqlite_study()
    ok(upload(study, PAST))
    wide = board(study)[1]["c0"]
    narrow = board(study, confidence=0.8, bounds="fixed")[1]["c0"]
    ok(study.client.patch(f"/studies/{study.id}", json={"name": "Another name"}))
    assert board(study)[1]["c0"] == wide
    assert wide["lower"] < narrow["lower"]
    assert len(fits) == 1

    ok(upload(study, "worker,left,right,winner\nann,c0,c1,left\n"))
    assert board(study)[1]["c0"]["estimate"] == pytest.approx(math.log(4) / 2)
    assert len(fits) == 2
