"""Leaderboards net of length, position and a file's numbers, and the warning that calls for them."""

import numpy as np
import pytest
from scipy import optimize, special

from hustings.results import leaderboard_lead
from tests.service.evaluations import (
    LENGTHS,
    PROMPTS,
    SCORES,
    board,
    context,
    import_votes,
    play,
    scores,
    send,
    settings,
    table,
    votes,
)
from tests.support.driving import by_scores, ok, refused
from tests.support.exports import csv_rows, differences, exported, json_lines, restored


def regression(rows, lengths):
    """Centred scores and the coefficient of length, from rows of prompt, left, right and choice."""
    signs = np.array([[(model == left) - (model == right) for model in SCORES] for _, left, right, _ in rows])
    design = np.column_stack([signs[:, 1:], np.log2(np.divide(*np.transpose(lengths)))])
    won = np.array([row[-1] == "left" for row in rows])
    found = optimize.root(lambda x: design.T @ (won - special.expit(design @ x)), np.zeros(4), tol=1e-12).x
    own = np.append(0, found[:3])
    return dict(zip(SCORES, own - own.mean(), strict=True)), found[3]


def lengths_of(rows):
    return [(LENGTHS[prompt, left], LENGTHS[prompt, right]) for prompt, left, right, _ in rows]


def test_a_lead_that_is_owed_to_length_is_pointed_out_and_can_be_taken_away(new_study):
    study = new_study(**settings())
    play(study, 300, liking=0.8)
    ranking, plain, controlled = study.get("/ranking"), board(study), board(study, control="length")
    assert ranking["winner"]["id"] == plain["winner"]["id"] == "wordy"
    for result in ranking, plain:
        found = result["explained_lead"]
        assert (found["controls"], found["leader"], found["controlled_leader"]) == (
            ["length"],
            "wordy",
            "best",
        )
        assert found["warning"] in result["warnings"] and "'best' would lead" in found["warning"]
    assert plain["available_controls"] == ["length", "position"]
    assert (controlled["winner"]["id"], controlled["explained_lead"]) == ("best", None)
    assert all(each["lower"] < SCORES[each["id"]] < each["upper"] for each in controlled["candidates"])
    [length] = controlled["controls"]
    assert 0 < length["lower"] < 0.8 < length["upper"] and "twice as long" in length["meaning"]
    first, last = controlled["candidates"][0], controlled["candidates"][-1]
    assert 10 ** ((first["elo"] - last["elo"]) / 400) == pytest.approx(
        np.exp(first["estimate"] - last["estimate"])
    )
    assert np.mean([each["elo"] for each in controlled["candidates"]]) == pytest.approx(1000)
    assert first["elo_lower"] < first["elo"] < first["elo_upper"]


def test_without_a_liking_nothing_is_said_and_a_poll_reuses_the_last_check(sqlite_study, monkeypatch):
    study, checks, check = sqlite_study(**settings()), [], leaderboard_lead.explained
    monkeypatch.setattr(leaderboard_lead, "explained", lambda *a, **k: checks.append(1) or check(*a, **k))
    play(study, 300, liking=0)
    for seed in range(2, 10):
        play(study, 1, liking=0, seed=seed)
        assert study.get("/ranking")["explained_lead"] is None
    assert 1 <= len(checks) <= 2
    (plain := sqlite_study()).play({"ann": by_scores({f"c{each}": each for each in range(6)})})
    checks.clear()
    assert plain.get("/ranking")["explained_lead"] is board(plain)["explained_lead"] is None and not checks


def test_lengths_are_those_that_were_shown_and_imports_take_the_studys(new_study):
    study = new_study(**settings())
    before = [row[1:] for row in play(study, 40, liking=0.5)]
    import_votes(study, past := votes(100, 0.5))
    ok(
        study.request(
            "PATCH", "/candidates/weak", {"responses": {f"p{each}": "w" * 999 for each in range(PROMPTS)}}
        )
    )
    after = [row[1:] for row in play(study, 40, liking=0.5, seed=5)]
    now = [[999 if model == "weak" else LENGTHS[row[0], model] for model in row[1:3]] for row in after]
    expected, coefficient = regression(before + past + after, lengths_of(before + past) + now)
    result = board(study, control="length")
    assert scores(result) == pytest.approx(expected, abs=1e-6)
    assert result["controls"][0]["estimate"] == pytest.approx(coefficient, abs=1e-6)


def test_an_unknown_context_is_kept_and_matched_once_its_prompt_is_added(new_study):
    study, rows = new_study(**settings()), votes(200, 0.5, prompts=[0, 1, PROMPTS])
    assert "no prompt for 1 of the file's 3" in import_votes(study, rows)["reading"]["warnings"][0]
    assert [row["context"] for row in csv_rows(study)] == [row[0] for row in rows]
    known = sum(row[0] != f"p{PROMPTS}" for row in rows)
    result = board(study, control="length")
    assert (
        result["answers"] == known and f"{200 - known} of 200 answers are left out" in result["warnings"][0]
    )
    assert board(study, tag="even")["answers"] == sum(row[0] == "p0" for row in rows)

    ok(study.request("PATCH", "/contexts/p0", {"text": "Reworded"}))
    ok(study.request("POST", "/candidates", {"contexts": [context(PROMPTS)]}))
    assert scores(board(study, control="length")) == pytest.approx(
        regression(rows, lengths_of(rows))[0], abs=1e-6
    )
    assert board(study, tag="even")["answers"] == sum(row[0] != "p1" for row in rows)
    assert len(json_lines(study, "preferences")) == 200


def test_a_files_details_outlast_an_erasure_an_export_and_a_restore(new_study):
    study, rng, past = new_study(candidates=[]), np.random.default_rng(0), votes(300, 0.8)
    rows = [
        (
            f"w{n % 25}",
            *row,
            ["code", "maths"][n % 2],
            *lengths,
            rng.integers(9),
            rng.integers(9),
            rng.normal(),
        )
        for n, (row, lengths) in enumerate(zip(past, lengths_of(past), strict=True))
    ]
    header = "worker,prompt,model_a,model_b,winner,category,length_a,length_b,bold_a,bold_b,warmth"
    ok(send(study, table(header, rows), control="warmth"))
    ok(study.request("DELETE", "/annotators/w3"))
    kept = [row[1:5] for row in rows if row[0] != "w3"]
    assert scores(board(study, control="length")) == pytest.approx(
        regression(kept, lengths_of(kept))[0], abs=1e-6
    )
    assert board(study)["available_controls"] == ["length", "position", "bold", "warmth"]
    assert board(study, tag="code")["answers"] == sum(row[5] == "code" and row[0] != "w3" for row in rows)
    assert [each["name"] for each in study.get("/tags")["tags"]] == ["code", "maths"]
    assert study.get("/ranking", tag="code")["answers"] == 0
    refused(study.request("GET", "/leaderboard", tag="poems"), 404, "tag_not_found")

    copy = restored(study.client, exported(study))
    for query in {}, {"tag": "maths", "control": ["length", "position", "bold", "warmth"]}:
        assert not differences(board(copy, **query), board(study, **query))
    assert [each for each in json_lines(copy) if each["type"] in ("import", "comparison")] == [
        each for each in json_lines(study) if each["type"] in ("import", "comparison")
    ]


def test_the_same_verdicts_about_other_prompts_are_no_repeat(sqlite_study):
    study, rows = sqlite_study(candidates=[]), votes(30, 0)
    import_votes(study, rows)
    import_votes(study, [(f"other-{prompt}", *rest) for prompt, *rest in rows])
    refused(send(study, table("context,left,right,winner", rows[::-1])), 409, "already_imported")


def test_controls_that_cannot_be_fitted_are_refused_with_the_cause(sqlite_study):
    study = sqlite_study()
    assert board(study, control="position")["answers"] == 0
    study.play({f"a{each}": by_scores({f"c{c}": c * each % 7 for c in range(6)}) for each in range(20)})
    for control, cause in ("length", "always the same text"), ("tokens", "They have 'position'"):
        assert cause in refused(
            study.request("GET", "/leaderboard", control=control), 409, "not_identifiable"
        )
    assert len(board(study, control=["position", "position"])["controls"]) == 1
    ok(study.request("POST", "/candidates", {"candidates": [{"id": "unmet"}]}))
    assert scores(board(study, control="position"))["unmet"] is None


@pytest.mark.parametrize("query", [{"speaks_for": "panel"}, {"where": "age:old"}, {"model": "thurstone"}])
def test_controls_go_with_panels_weights_and_subgroups(sqlite_study, query):
    fields = {"annotator_fields": {"age": ["young", "old"]}, "targets": {"age": {"young": 0.5, "old": 0.5}}}
    study = sqlite_study(**settings(**fields))
    play(study, 120, liking=0.8, fields={"age": "old"})
    play(study, 40, liking=0.8, seed=7, fields={"age": "young"})
    result, scale = board(study, control=["length", "position"], **query), 0.6 if "model" in query else 1
    assert result["weighted"] and result["answers"] == board(study, **query)["answers"]
    truths = [scale * SCORES[each["id"]] for each in result["candidates"]] + [scale * 0.8, 0]
    for each, truth in zip(result["candidates"] + result["controls"], truths, strict=True):
        assert each["lower"] < truth < each["upper"] < each["lower"] + 2.5


def test_in_an_order_position_is_being_listed_earlier(sqlite_study):
    study, rng = sqlite_study(**settings(ask="rank")), np.random.default_rng(0)

    def answer(question):
        shown = [each["id"] for each in question["options"]]
        liked = {each: SCORES[each] + (place == 0) + rng.gumbel() for place, each in enumerate(shown)}
        return {"order": sorted(shown, key=liked.get, reverse=True)}

    study.play({f"a{each}": answer for each in range(100)})
    result = board(study, control=["position", "length"])
    position, length = result["controls"]
    assert result["answers"] == board(study)["answers"] == study.get()["answers"]
    assert position["lower"] > 0 and length["lower"] < 0 < length["upper"]


def test_nobody_is_told_to_stop_while_length_explains_the_lead(sqlite_study):
    advice = {}
    for liking in 0, 1.5:
        play(study := sqlite_study(**settings() | {"margin": 0.3}), 300, liking=liking)
        ranking = study.get("/ranking")
        assert ranking["winner"]["decided"] and bool(ranking["explained_lead"]) == bool(liking)
        advice[liking] = ranking["headline"]["advice"]
    assert advice == {
        0: "You can stop asking.",
        1.5: "Before you stop asking, see the leaderboard net of length.",
    }
