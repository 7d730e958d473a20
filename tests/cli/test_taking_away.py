"""Saving results from the command line."""

import csv
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import fastexcel
import numpy as np
import pytest
from typer.testing import CliRunner

from hustings.cli import app
from hustings.cli.results import ResultName
from hustings.schemas import overview
from tests.cli.test_commands import document, failure, run, study, surroundings, write  # noqa: F401
from tests.service.test_headlines import crowd, load
from tests.support.driving import by_scores, side

VOTES = (
    "winner,loser,topic\n"
    + "Tacos,Soup,taste\n" * 3
    + "Soup,Tacos,taste\n"
    + "Soup,Tacos,price\nTacos,Soup,price\n"
)


def ids_in(name):
    if name.endswith(".xlsx"):
        return fastexcel.read_excel(name).load_sheet(0).to_polars()["id"].to_list()
    return [row["id"] for row in csv.DictReader(Path(name).read_text("utf-8-sig").splitlines())]


def test_it_offers_every_result():
    assert get_args(ResultName) == get_args(overview.ResultName)


def test_the_outputs_ending_chooses_the_format(sqlite_study):
    created = sqlite_study()
    created.play(crowd(40))
    found = document("results", created.id)
    for name in "a.csv", "a.xlsx":
        assert run("results", created.id, "-o", name) == ""
        assert ids_in(name) == [each["id"] for each in found["candidates"]]
    run("results", created.id, "-o", "a.svg", "--key", created.viewer_key)
    assert ElementTree.parse("a.svg").getroot()[0].text == found["headline"]["title"]
    run("results", created.id, "committee", "-o", "a.html")
    run("report", created.id, "-o", "all.html", "--top", 2)
    assert "<h2>Ranking" not in Path("a.html").read_text() and "top 2" in Path("all.html").read_text()
    assert run("results", created.id, "--format", "csv", "--separator", "semicolon").count("rank;id;") == 1


def test_a_refusal_leaves_the_last_file_as_it_was(study):  # noqa: F811
    write("a.csv", "kept")
    assert "tag" in failure("results", study, "--tag", "none", "-o", "a.csv")
    assert Path("a.csv").read_text() == "kept"
    mistake = CliRunner().invoke(app, ["results", study, "-o", "a.pdf"])
    assert mistake.exit_code == 2 and ".xlsx" in mistake.stderr and not Path("a.pdf").exists()


def test_the_default_is_the_main_result_that_takes_the_options(sqlite_study):
    created = sqlite_study()
    load(created, "winner,loser\n" + "c1,c0\nc1,c0\nc0,c1\n" * 9)
    assert run("results", created.id).startswith("Leaderboard.")
    assert run("results", created.id, "--objective", "risk_adjusted").startswith("Ranking.")
    assert "objective" in document("results", created.id)


@pytest.mark.parametrize("split", [[], ["--split", "topic"]])
def test_a_file_is_ranked_into_the_same_forms(split):
    arguments = "rank", write("votes.csv", VOTES), *split
    for name in "a.csv", "a.xlsx":
        run(*arguments, "-o", name)
        assert sorted(ids_in(name)) == sorted(["Soup", "Tacos"] * (2 if split else 1))
    run(*arguments, "-o", "a.html")
    title = "Where topic is “taste”: " * bool(split) + "“Tacos” tops the leaderboard."
    assert title in Path("a.html").read_text() and title in run(*arguments)
    if not split:
        run(*arguments, "-o", "a.svg")
        assert (
            ElementTree.parse("a.svg").getroot()[0].text == title == document(*arguments)["headline"]["title"]
        )


def test_segments_members_are_saved_under_the_segments_numbers(sqlite_study):
    created = sqlite_study()
    created.play(crowd(90) | crowd(60, by_scores({f"c{number}": number for number in range(6)}), "=o"))
    run("results", created.id, "members", "--count", 2, "-o", "a.csv")
    segments = {
        row["id"]: row["segment"] for row in csv.DictReader(Path("a.csv").read_text("utf-8-sig").splitlines())
    }
    assert len(segments) == 150 and (segments["p0"], segments["'=o0"]) == ("0", "1")
    assert len(document("results", created.id, "members")["annotators"]) == 150


def test_a_lead_that_length_explains_is_said_with_its_remedy(sqlite_study):
    rng, lengths = np.random.default_rng(0), {"brief": 1, "terse": 1, "wordy": 3}
    prompts = [
        {
            "id": f"q{number}",
            "text": "Why?",
            "tags": ["code"],
            "responses": {
                name: name + " so" * int(size * rng.integers(9, 60)) for name, size in lengths.items()
            },
        }
        for number in range(30)
    ]
    created = sqlite_study(candidates=[{"id": name} for name in lengths], contexts=prompts)

    def answer(question):
        left, right = (question[each]["text"] for each in ("left", "right"))
        gap = ("brief" in left) - ("brief" in right) + 2 * np.log(len(left) / len(right))
        return side(gap + rng.logistic())

    created.play(crowd(300, answer))
    load(created, "left,right,choice,context\nbrief,wordy,right,q0\n", source="robot", automatic=True)
    printed = run("results", created.id, "--tag", "code")
    assert "Much of the lead comes from the length" in printed and "--control" not in printed
    assert printed.startswith("Ranking, on prompts tagged “code”.") and "Choosing it" not in printed
    assert "“brief” tops the leaderboard, net of length." in run("results", created.id, "--control", "length")
    assert "of the automatic judge “robot”" in run("results", created.id, "--source", "robot")
    assert "“robot” agrees with people" in run("results", created.id, "agreement")
    assert "<h2>Leaderboard, net of length</h2>" in run("report", created.id)
