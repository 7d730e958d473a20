"""Automatic judges: out of people's results, with leaderboards of their own, and held against people."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest

from tests.service.evaluations import (
    LENGTHS,
    SCORES,
    board,
    import_votes,
    play,
    scores,
    send,
    settings,
    table,
    votes,
)
from tests.support.driving import by_scores, ok, refused
from tests.support.exports import csv_rows, differences, exported, restored

JUDGE = {"source": "gpt", "automatic": True}


def everything(study):
    paths = "/ranking", "/leaderboard", "/committee", "/segments", "/moments"
    found = [study.request("GET", path, fresh=True).json() for path in paths]
    found += [study.get(path) for path in ("/quality", "/annotators", "/tags")]
    return [*found, study.get()["answers"], study.get()["annotators"], exported(study, "preferences")]


def test_importing_a_judge_changes_no_default_result(new_study):
    study = new_study(**settings())
    play(study, 60, liking=0)
    ok(send(study, table("worker,context,left,right,winner", [("ann", *row) for row in votes(30, 0)])))
    before = everything(study)
    rows = [("ann", *row, "judged") for row in votes(500, liking=2, seed=3)]
    ok(send(study, table("judge,context,left,right,winner,category", rows), **JUDGE))
    assert everything(study) == before
    assert [each["automatic"] for each in study.get("/imports")["imports"]] == [False, True]
    assert {row["valid"] for row in csv_rows(study) if row["source"] == "gpt"} == {"False"}
    assert board(study, source="gpt", tag="judged")["answers"] == 500
    copy = restored(study.client, exported(study))
    for path, query in ("/leaderboard", {}), ("/leaderboard", {"source": "gpt"}), ("/agreement", {}):
        assert not differences(copy.get(path, **query), study.get(path, **query))
    ok(study.request("DELETE", "/imports/2"))
    assert everything(study) == before


@pytest.mark.parametrize("has_candidates", [True, False])
def test_a_name_that_only_a_judge_brought_is_only_on_its_own_leaderboard(sqlite_study, has_candidates):
    study = sqlite_study() if has_candidates else sqlite_study(candidates=[])
    if has_candidates:
        study.play({"ann": by_scores({f"c{each}": each for each in range(6)})})
    before = everything(study)
    ok(send(study, "left,right,winner\nc0,new,left\nnew,c0,left\n", automatic=True))
    assert everything(study) == before
    assert {each["id"] for each in board(study, source="judge")["candidates"]} == {"c0", "new"}
    ok(send(study, "left,right,winner\nc0,new,left\nnew,c0,left\n"))
    assert "new" in {each["id"] for each in board(study)["candidates"]}


def test_a_judges_leaderboard_is_narrow_and_can_be_read_once_the_study_has_closed(sqlite_study):
    study = sqlite_study(**settings(speaks_for="panel", annotator_fields={"age": ["young", "old"]}))
    play(study, 5, liking=0)
    ok(study.request("PATCH", "", {"status": "closed"}))
    rows = [  # about 400 prompts of its own
        (n // 10, left, right, choice, LENGTHS[prompt, left], LENGTHS[prompt, right])
        for n, (prompt, left, right, choice) in enumerate(votes(4000, liking=0.8))
    ]
    assert ok(send(study, table("prompt,left,right,winner,left_tokens,right_tokens", rows), **JUDGE))[
        "counted"
    ]
    plain, controlled = (
        board(study, source="gpt", key=study.viewer_key, control=each, bounds="fixed")
        for each in ([], "length")
    )
    assert (plain["automatic"], plain["annotators"], plain["answers"]) == (True, 1, 4000)
    assert plain["warnings"] == [plain["explained_lead"]["warning"]]
    for each in controlled["candidates"]:
        assert each["lower"] < SCORES[each["id"]] < each["upper"] < each["lower"] + 0.5
    assert not differences(
        board(restored(study.client, exported(study)), source="gpt", bounds="fixed"), plain
    )
    refused(study.request("GET", "/leaderboard", source="gpt", where="age:old"), 422, "invalid_request")


def test_a_source_is_either_people_or_a_judge_and_only_the_admin_sees_people_apart(sqlite_study):
    study, rows = sqlite_study(**settings()), votes(30, 0)
    play(study, 5, liking=0)
    import_votes(study, rows, source="pilot")
    assert (board(study, source="pilot")["answers"], board(study)["answers"]) == (30, 55)
    refused(study.request("GET", "/leaderboard", key=study.viewer_key, source="pilot"), 403, "forbidden")
    refused(study.request("GET", "/report", source="pilot"), 403, "forbidden")  # it gets passed on
    refused(study.request("GET", "/leaderboard", source="other"), 404, "source_not_found")
    content = table("context,left,right,winner", rows)
    refused(send(study, content, source="pilot", automatic=True), 409, "source_taken")
    for name in "one", "another":
        ok(send(study, content, source=name, automatic=True))
    refused(send(study, content, source="one", automatic=True), 409, "already_imported")


def winners(rows):
    found = defaultdict(list)
    for *who, prompt, left, right, choice in rows:
        found[prompt, frozenset([left, right])].append((who, {"left": left, "right": right}.get(choice)))
    return found


def test_agreement_is_a_plain_count_whichever_side_came_first(new_study):
    study, rng = new_study(**settings()), np.random.default_rng(0)

    def with_ties(rows):
        return [(*row[:-1], rng.choice([row[-1], "tie", "both_bad"], p=[0.8, 0.1, 0.1])) for row in rows]

    people = play(study, 30, liking=0)
    past = [(f"w{n % 7}", *row) for n, row in enumerate(with_ties(votes(100, 0, prompts=range(31))))]
    ok(send(study, table("worker,context,left,right,winner", past)))
    import_votes(study, judged := with_ties(votes(300, 0.3, seed=3, prompts=range(31))), **JUDGE)
    ok(send(study, "left,right,winner\nbest,good,left\n", source="no prompts", automatic=True))

    theirs, its = winners(people + past), winners(judged)
    shared = theirs.keys() & its.keys()
    matches = [np.mean([one == other for _, one in theirs[key] for _, other in its[key]]) for key in shared]
    pairs = [
        [a == b for (one, a), (other, b) in combinations(theirs[key], 2) if one != other] for key in shared
    ]
    result = study.get("/agreement", key=study.viewer_key)
    found, unmatched = result["sources"]
    assert (found["name"], found["answers"], found["shared"]) == ("gpt", 300, len(shared))
    assert found["lower"] < found["agreement"] == pytest.approx(np.mean(matches), abs=1e-9)
    assert found["people_shared"] == sum(map(bool, pairs)) > 10
    assert found["people_agreement"] == pytest.approx(np.mean([np.mean(each) for each in pairs if each]))
    assert (unmatched["shared"], unmatched["agreement"], unmatched["position_bias"]) == (0, None, None)
    assert "'no prompts'" in result["warnings"][-1]
    assert study.get("/agreement", tag="odd")["sources"][0]["shared"] == sum(
        int(key[0][1:]) % 2 for key in shared
    )


def test_position_bias_is_the_same_from_two_rows_as_from_two_columns(sqlite_study):
    study = sqlite_study(**settings())
    assert study.get("/agreement")["sources"] == []
    verdicts = [("left", "right")] * 6 + [("left", "left")] * 3 + [("tie", "right")]  # as each was shown
    rows = [(f"p{n}", "best", "good", first) for n, (first, _) in enumerate(verdicts)]
    rows += [(f"p{n}", "good", "best", second) for n, (_, second) in enumerate(verdicts)]
    import_votes(study, rows, **JUDGE)
    merged = table(
        "context,left,right,winner,winner_swapped",
        [(*row, both[1]) for row, both in zip(rows, verdicts, strict=False)],
    )
    ok(send(study, merged, source="merged", automatic=True, swapped_sides="shown"))
    for each in restored(study.client, exported(study)).get("/agreement")["sources"]:
        bias = each["position_bias"]
        assert (bias["questions"], bias["estimate"], bias["consistency"]) == (10, 12.5 / 20, 0.6)


def test_a_judge_in_a_closed_study_keeps_its_votes_about_new_names(sqlite_study):
    study = sqlite_study()
    study.play({"ann": by_scores({f"c{each}": each for each in range(6)})})
    ok(study.request("PATCH", "", {"status": "closed"}))
    before = everything(study)
    ok(send(study, "left,right,winner\nc0,new,left\nnew,c0,left\nnew,c0,left\nc0,c1,tie\n", **JUDGE))
    for each in study, restored(study.client, exported(study)):
        found = board(each, source="gpt")
        assert found["answers"] == 4
        assert scores(found)["new"] - scores(found)["c0"] == pytest.approx(np.log(2))
    assert everything(study) == before


def test_a_name_that_only_a_judge_brought_hinders_nothing_later(sqlite_study):
    study = sqlite_study(ask="rank", candidates=[{"id": each} for each in "abc"])
    ok(send(study, "left,right,winner\na,new,left\nnew,a,left\n", **JUDGE))
    listed = study.get("/candidates")["candidates"]
    assert [each["asked"] for each in listed] == [True, True, True, False]
    assert study.get()["candidate_count"] == len(listed)
    prompt = {"id": "p", "text": "Why?", "responses": {each: f"Because {each}" for each in "abc"}}
    ok(study.request("POST", "/candidates", {"contexts": [prompt]}))
    check = {"id": "k", "prompt": "How?", "options": ["x", "y", "z"], "best": 0}
    ok(study.request("POST", "/checks", {"checks": [check]}))
    for each in study, restored(study.client, exported(study)):
        assert {len(question["options"]) for question in ok(each.take("ann"))["questions"]} == {3}
        assert scores(board(each)).keys() == set("abc")
        ok(each.request("POST", "/candidates", {"candidates": [{"id": "new", "responses": {"p": "So"}}]}))
        assert scores(board(each)).keys() == {*"abc", "new"}
        assert board(each, source="gpt")["answers"] == 2
