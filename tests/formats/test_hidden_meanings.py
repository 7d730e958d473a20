"""What a file says in unexpected places: inside objects, in a status, in a code, or under its header."""

import csv
import io
import json

import pytest

from hustings.formats.comparisons.reading import read_comparisons
from hustings.formats.tables import TableError
from hustings.schemas.imports import Columns
from tests.support.files import games, opened, options_in, parquet, read, workbook

PEOPLE = "ann", "bo", "ann", "ann"


def as_lines(rows):
    return "\n".join(map(json.dumps, rows))


def as_csv(rows):
    writer = csv.DictWriter(file := io.StringIO(), rows[0])
    writer.writeheader()
    for row in rows:
        writer.writerow({key: json.dumps(own) if isinstance(own, dict) else own for key, own in row.items()})
    return file.getvalue()


def votes(more):
    return [{"winner": "P", "loser": "Q", **more(name, row)} for row, name in enumerate(PEOPLE)]


@pytest.mark.parametrize("save", [as_lines, as_csv, parquet])
@pytest.mark.parametrize(
    ("column", "more"),
    [
        ("annotator.id", lambda name, row: {"annotator": {"id": name, "seconds": row}}),
        ("meta.worker_id", lambda name, row: {"meta": {"id": row, "name": "x", "worker_id": name}}),
        ("meta.rater.name", lambda name, row: {"meta": {"rater": {"name": name, "age": row}}}),
        ("meta.Session ID", lambda name, row: {"meta": {"Session ID": name, "note": 'a "b"\n'}}),
    ],
)
def test_an_annotator_is_found_inside_an_object(save, column, more):
    found = read(save(votes(more)))
    assert [found.annotators[each] for each in found.records["annotator"]] == list(PEOPLE)
    assert found.reading.columns[column] == "annotator"


def test_a_field_that_may_be_the_annotator_is_asked_about():
    content = as_lines(votes(lambda name, row: {"meta": {"created_by": name, "row": row}}))
    with pytest.raises(TableError, match=r"'meta\.created_by' may say who answered"):
        read(content)
    assert read(content, annotator="meta.created_by").annotators == ["ann", "bo"]
    assert (
        read(content, ignore=["meta.created_by"]).annotators
        == read(content, ignore=["meta"]).annotators
        == []
    )


def test_objects_that_stand_for_people_are_warned_of():
    content = as_lines(votes(lambda name, row: {"annotator": {"handle": name, "seconds": row}}))
    assert "'annotator' holds objects" in read(content).reading.warnings[0]
    found = read(content, annotator="annotator.handle")
    assert (found.annotators, found.reading.warnings) == (["ann", "bo"], [])


def test_any_option_may_name_a_field():
    rows = [
        {"a": "P", "b": "Q", "game": {"won": won, "round": n}} for n, won in ((1, "P"), (2, "Q"), (2, "Q"))
    ]
    content = as_lines([*rows, {"a": "P", "b": "Q", "game": "none"}])
    assert games(read(content, winner="game.won", where=["game.round=2"])) == {"Q>P": 2}
    found = read_comparisons(opened(as_lines(rows)), Columns(winner="game.won"), split="game.round")
    assert {name: games(own) for name, own in found.split()} == {"1": {"P>Q": 1}, "2": {"Q>P": 2}}


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("winner,loser,status\nP,Q,done\nQ,P,tie\nQ,P,rejected", {}),
        ("winner,loser,status\nP,Q,done\nQ,P,tie\nQ,P,open", {"where": ["status!=open"]}),
        ("left,right,winner,Match Status\nP,Q,left,final\nP,Q,,Drawn", {}),
        ("left,right,winner,status\nP,Q,P,decided\nP,Q,P,draw", {}),
        (parquet({"winner": ["P", "Q"], "loser": ["Q", "P"], "status": [None, "tied"]}), {}),
    ],
    ids=range(5),
)
def test_a_status_may_mark_ties(content, named):
    found = read(content, **named)
    assert games(found) == {"P>Q": 1, "P=Q": 1}
    assert any(note.endswith("marks 1 row as tied.") for note in found.reading.notes)


@pytest.mark.parametrize(
    ("ratings", "code"),
    [
        ("1 5 -99.0 -99", "-99"),
        ("0 100 -99", "-99"),
        ("-3 3 -999", "-999"),
        ("1 7 99", "99"),
        ("1 5 -1", "-1"),
        ("0 10 -9", "-9"),
        ("60 80 99", None),
        ("-1 0 1", None),
        ("-100 -99 100", None),
        ("-9 -2 4", None),
    ],
)
def test_a_code_for_a_missing_rating_is_warned_of(ratings, code):
    content = "candidate,rating\n" + "\n".join(f"P,{each}" for each in ratings.split())
    warnings = read(content).reading.warnings
    assert [f"'rating' holds {code} in" in each for each in warnings] == [True] * bool(code)
    if code:
        found = read(content, where=[f"rating!={code}"])
        assert found.records["value"].tolist() == list(map(float, ratings.split()[:2]))


@pytest.mark.parametrize("columns", ["left,right,value,x", "left,right,left_score,right_score"])
def test_such_a_code_is_warned_of_among_differences_and_scores(columns):
    content = f"{columns}\nP,Q,2,1\nP,Q,-99,1\nP,Q,2,1"
    assert sum("holds -99 in 1 row" in each for each in read(content).reading.warnings) == 1


QUALTRICS = [
    ["StartDate", "ResponseId", "winner", "loser"],
    ["Start Date", "Response ID", "Which is better?", "Which is worse?"],
    [f'{{"ImportId":"{name}"}}' for name in ("startDate", "_recordId", "QID1", "QID2")],
    ["2026-01-01", "R_1", "P", "Q"],
]


def saved(rows):
    csv.writer(file := io.StringIO()).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [saved(QUALTRICS), saved(row[2:] for row in QUALTRICS), workbook(Sheet0=[*QUALTRICS[:2], QUALTRICS[3]])],
    ids=["whole", "the questions alone", "workbook"],
)
def test_the_further_headings_of_qualtrics_are_no_answers(content):
    found = read(content)
    assert games(found) == {"P>Q": 1}
    assert any("Qualtrics" in note for note in found.reading.notes)


def test_nor_are_they_options():
    entries, _ = options_in(saved(row[2:3] for row in QUALTRICS), text="winner")
    assert [each["text"] for each in entries] == ["P"]
