"""The CSV export gives the study's own leaderboards, whether it is ranked or imported elsewhere."""

import io

import pytest

from hustings.formats.comparisons.reading import read_comparisons
from hustings.formats.tables import TableError
from hustings.results.leaderboard_report import rank_file
from hustings.schemas.imports import Columns
from hustings.schemas.leaderboard import LeaderboardQuery
from tests.service.evaluations import board, import_votes, play, scores, send, settings, table, votes
from tests.support.driving import ok
from tests.support.exports import exported, restored

BOTH = ["length", "position"]


def read(study, split=None, **columns):
    return read_comparisons(io.BytesIO(exported(study, "csv")), Columns(**columns), split=split)


def ranked(comparisons, **query):
    return rank_file(comparisons, LeaderboardQuery(**query)).model_dump()


def assert_alike(found, expected):
    def figures(result):
        parts = [*result["candidates"], *result["controls"]]
        return [result["answers"], *(each[name] for each in parts for name in ("estimate", "lower", "upper"))]

    assert list(scores(found)) == list(scores(expected))
    assert figures(found) == pytest.approx(figures(expected), abs=1e-6)


def import_winners(study, count):
    rows = [
        (prompt, *((left, right) if choice == "left" else (right, left)))
        for prompt, left, right, choice in votes(count, liking=0.5, seed=5)
    ]
    ok(send(study, table("context,winner,loser", rows)))


def test_winners_and_losers_come_back_without_a_side(sqlite_study):
    study = sqlite_study(**settings())
    import_winners(study, 300)
    found = read(study)
    assert not any("side won" in each for each in found.reading.warnings)
    assert ranked(found)["available_controls"] == ["length"]


def test_sides_lengths_and_tags_of_live_and_imported_answers_come_back(sqlite_study):
    study, other = sqlite_study(**settings()), sqlite_study(**settings())
    play(study, 30, liking=0.5)
    import_winners(study, 100)
    import_votes(study, votes(20, 0.5, prompts=[30]))  # neither the study nor the file has these lengths
    own = [(*row, 10 + n % 7, 10 + n % 11, "odd") for n, row in enumerate(votes(50, 0, 7, prompts=[30]))]
    ok(send(study, table("context,left,right,winner,left_tokens,right_tokens,category", own)))

    expected = board(study, control=BOTH)
    assert expected["answers"] == 300
    assert_alike(ranked(read(study), control=BOTH), expected)
    assert_alike(ranked(read(study).tagged("odd")), board(study, tag="odd"))
    ok(send(other, exported(study, "csv")))
    for each in other, restored(other.client, exported(other)):
        assert_alike(board(each, control=BOTH), expected)
        assert_alike(ranked(read(each), control=BOTH), expected)


def test_judges_come_back_apart_from_people_and_from_each_other(sqlite_study):
    study, other = sqlite_study(**settings()), sqlite_study(**settings())
    play(study, 10, liking=0)
    import_votes(study, votes(200, 1), source="one", automatic=True)
    twice = [(*row, ("left", "right", "tie")[n % 3]) for n, row in enumerate(votes(90, 0, seed=4))]
    content = table("context,left,right,winner,winner_swapped", twice)
    ok(send(study, content, source="two", automatic=True, swapped_sides="shown"))

    ok(send(other, exported(study, "csv")))
    ok(send(other, exported(study, "csv"), automatic=True, source="two", where="source=two"))
    assert_alike(board(other), board(study))
    assert other.get("/agreement")["sources"][0]["position_bias"]["estimate"] == pytest.approx(
        study.get("/agreement")["sources"][1]["position_bias"]["estimate"]
    )

    ok(study.request("DELETE", "/candidates/weak"))
    people = read(study)
    assert people.skipped["an automatic judge's vote"] == 290
    assert_alike(ranked(people), board(study))
    with pytest.raises(TableError, match=r"several judges: 'one'.* 'two'"):
        read(study, automatic=True)
    assert_alike(
        ranked(read(study, automatic=True, where=["source=one"]), control=BOTH),
        board(study, source="one", control=BOTH),
    )
    judges = dict(read(study, "source", automatic=True).split())
    assert list(judges) == ["one", "two"]
    assert_alike(ranked(judges["two"]), board(study, source="two"))
