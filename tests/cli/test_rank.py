"""`hustings rank`, mostly on files that other tools are known to get wrong."""

import csv
import io
import json
import math
from itertools import pairwise

import numpy as np
import pytest
from typer.testing import CliRunner

from hustings.cli import app
from tests.service.evaluations import LENGTHS, SCORES, table, votes


def run(content, *options):
    return CliRunner().invoke(app, ["rank", "-", *options], input=content.encode(), catch_exceptions=False)


def leaderboard(content, *options):
    result = json.loads(run(content, "--json", *options).stdout, parse_constant=pytest.fail)
    return result, {standing["id"]: standing for standing in result["candidates"]}


def games(*records):
    """From (one, other, wins, losses)."""
    rows = (f"{one},{other}\n" * wins + f"{other},{one}\n" * losses for one, other, wins, losses in records)
    return "winner,loser\n" + "".join(rows)


def test_groups_that_never_met_are_not_ranked_against_each_other():
    result, of = leaderboard(games(("A", "B", 3, 1), ("C", "D", 3, 1)))
    assert [(of[name]["component"], of[name]["rank"]) for name in "ABCD"] == [(0, 1), (0, 2), (1, 1), (1, 2)]
    assert [of[name]["estimate"] * 2 / math.log(3) for name in "ABCD"] == pytest.approx([1, -1, 1, -1])
    assert (result["graph"]["components"], result["graph"]["lambda_2"]) == (2, 0)
    joining = result["graph"]["suggested_pairs"][0]
    assert of[joining["left"]]["component"] != of[joining["right"]]["component"]
    assert "never compared" in result["warnings"][0]


@pytest.mark.parametrize(("record", "order"), [((3, 0), "ABC"), ((0, 3), "CAB")])
def test_a_candidate_that_never_won_or_never_lost_is_flagged(record, order):
    _, of = leaderboard(games(("A", "B", 2, 1), ("A", "C", *record), ("B", "C", *record)))
    assert "".join(of) == order
    assert [of[name]["unbounded"] for name in "ABC"] == [False, False, True]
    assert of["A"]["estimate"] - of["B"]["estimate"] == pytest.approx(math.log(2))
    assert abs(of["C"]["estimate"]) < 3 and of["C"]["standard_error"] > 0.9


def test_a_chain_multiplies_its_odds():
    _, of = leaderboard(games(*((one, other, 3, 1) for one, other in pairwise("ABCD"))))
    strengths = np.exp([of[name]["estimate"] for name in "ABCD"])
    assert strengths / strengths.sum() == pytest.approx([0.675, 0.225, 0.075, 0.025])


def test_a_chain_of_single_wins_keeps_its_order():
    names = "ONMLKJIHGFEDCBA"
    _, of = leaderboard(games(*((one, other, 1, 0) for one, other in pairwise(names))))
    assert [(name, of[name]["rank"]) for name in of] == list(zip(names, range(1, 16), strict=True))
    assert all(standing["unbounded"] for standing in of.values())


def test_only_ties_give_equal_scores_that_are_not_certain():
    _, of = leaderboard("left,right,winner\n" + "A,B,tie\nB,C,tie\n" * 10)
    for standing in of.values():
        assert (standing["estimate"], standing["rank"], standing["unbounded"]) == (0, 1, False)
        assert standing["lower"] < -0.5 and standing["upper"] > 0.5


@pytest.mark.parametrize("bounds", ["anytime", "fixed"])
def test_a_newcomer_has_a_wide_interval_among_well_measured_candidates(bounds):
    known = [("A", "B", 300, 200), ("B", "C", 300, 200), ("A", "C", 350, 150)]
    _, of = leaderboard(games(*known, ("N", "A", 0, 1), ("N", "C", 1, 0)), "--bounds", bounds)
    assert of["N"]["lower"] + 2 < of["N"]["estimate"] < of["N"]["upper"] - 2
    assert of["N"]["standard_error"] > 2.5 * of["A"]["standard_error"]


@pytest.mark.parametrize("for_a", [14, 20])
def test_repeating_an_answer_adds_no_certainty(for_a):
    rows = "".join(f"{person},A,B,{'left' if person < for_a else 'right'}\n" for person in range(20))
    (_, once), (result, repeated) = (leaderboard("worker,left,right,winner\n" + rows * n) for n in (1, 50))
    assert (result["annotators"], result["answers"]) == (20, 1000)
    for field in ("estimate", "standard_error", "lower", "upper"):
        assert repeated["A"][field] == pytest.approx(once["A"][field], rel=0.01)


def test_one_judge_is_one_person_unless_told_otherwise():
    content = "judge,winner,loser\n" + "bot,A,B\n" * 300 + "bot,B,A\n" * 100
    result, of = leaderboard(content)
    assert of["A"]["lower"] < 0 and "panel" in result["warnings"][0]
    assert leaderboard(content, "--independent")[1]["A"]["standard_error"] == pytest.approx(
        75**-0.5 / 2, rel=0.01
    )


def test_names_that_nearly_match_are_pointed_out():
    result, _ = leaderboard(games(("Alpha", "B", 1, 1), ("ALPHA.", "B", 1, 1)))
    assert result["warnings"][-1].endswith("count apart: 'ALPHA.' and 'Alpha'.")


def test_a_candidate_against_itself_is_skipped_and_counted():
    result, of = leaderboard(games(("A", "B", 2, 1), ("A", "A", 1, 0)))
    assert (result["answers"], of["A"]["wins"], of["A"]["losses"]) == (3, 2, 1)
    assert result["reading"]["left_out"] == [
        {"reason": "a candidate against itself", "count": 1, "rows": [5]}
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            "left,right,winner\nA,B,left\nA,B,unsure\n",
            [],
            "Row 3, column 'winner': 'unsure' is not an outcome",
        ),
        ("left,right,winner\n", [], "no comparisons"),
        ("winner,loser\nA,B\n", ["--model", "cardinal"], "no ratings"),
        ("winner,loser\nA,B\n", ["--left", ""], "`left` may not be empty"),
    ],
)
def test_a_failure_prints_its_cause_and_no_result(content, options, message):
    result = run(content, *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_file_of_numbers_gets_the_model_that_suits_it():
    result, of = leaderboard("left,right,value\nA,B,3\nB,A,-1\n")
    assert (result["model"], of["A"]["estimate"], of["A"]["wins"]) == ("paired_linear", pytest.approx(1), 2)
    result, of = leaderboard("item,stars\nA,5\nA,4\nB,2\n", "--candidate", "item", "--rating", "stars")
    assert (result["model"], of["A"]["mean_rating"], of["A"]["estimate"]) == (
        "cardinal",
        4.5,
        pytest.approx(1.25),
    )


def test_csv_output_keeps_names_as_text_and_scores_as_numbers():
    output = run(games(("=SUM(A1)", '"x, y"', 1, 3)), "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(output)))
    assert [row["id"] for row in rows] == ["x, y", "'=SUM(A1)"]
    assert float(rows[1]["estimate"]) == pytest.approx(-math.log(3) / 2)


def test_csv_output_can_have_semicolons_and_decimal_commas():
    output = run(games(("v1.5", "B", 3, 1)), "--format", "csv", "--separator", "semicolon").stdout
    first = next(csv.DictReader(io.StringIO(output), delimiter=";"))
    assert (first["id"], first["estimate"][:5]) == ("v1.5", "0,549")


def test_the_table_lists_each_component_apart(tmp_path):
    path = tmp_path / "games.csv"
    path.write_text(games(("A", "B", 3, 1), ("C", "D", 1, 0)))
    lines = [line.split() for line in CliRunner().invoke(app, ["rank", str(path)]).stdout.splitlines()]
    assert [line[:2] for line in lines if "Part" in line] == [["Part", "1,"], ["Part", "2,"]]
    assert (lines[4][:2], lines[4][-2:]) == (["1", "0.55"], ["3-1-0", "A"])
    assert ["D", "(one-sided)"] in [line[-2:] for line in lines]


def test_a_judges_file_says_when_length_explains_the_lead_and_can_be_controlled_by_tag():
    rows = [
        (
            "gpt",
            f"q{n // 5}",
            ["code", "maths"][n % 2],
            left,
            right,
            won,
            *(LENGTHS[prompt, each] for each in (left, right)),
        )
        for n, (prompt, left, right, won) in enumerate(votes(2000, liking=0.8))
    ]
    content = table("judge,question_id,category,model_a,model_b,winner,length_a,length_b", rows)
    [warning] = [line for line in run(content).output.splitlines() if "--control length" in line]
    assert warning.startswith("Note: Much of the lead of 'wordy' is explained by length")
    assert "give `--automatic`" in run(content).output
    result, of = leaderboard(content, "--automatic", "--control", "length", "--tag", "code")
    assert (result["answers"], result["winner"]["id"], result["warnings"]) == (1000, "best", [])
    assert all(
        each["lower"] < SCORES[name] < each["upper"] < each["lower"] + 1.5 for name, each in of.items()
    )


def test_chances_allow_for_the_doubt_in_a_coefficient():
    rng, usual = np.random.default_rng(0), {"long": 1, "short": -1, "a": 0, "b": 0, "c": 0, "d": 0}
    rows = []
    for left, right in (rng.permutation(list(usual))[:2] for _ in range(3000)):
        gap = 1.5 * (abs(usual[left]) - abs(usual[right]))
        size = usual[left] - usual[right] + rng.normal(0, 0.1)
        rows.append((left, right, "left" if gap + rng.logistic() > 0 else "right", size))
    _, of = leaderboard(table("left,right,winner,size", rows), "--control", "size")
    # The two move in opposite ways with the coefficient, so their errors add up.
    lead = (of["long"]["estimate"] - of["short"]["estimate"]) / (2 * of["long"]["standard_error"])
    assert of["long"]["chance_best"] == pytest.approx((1 + math.erf(lead / 2**0.5)) / 2, abs=0.06)
