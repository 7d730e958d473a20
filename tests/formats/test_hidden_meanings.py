"""What a file says in unexpected places: inside objects, in a status, in a code, or under its header."""

import csv
import io
import json
import math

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


def people_of(found):
    return [found.annotators[each] if each >= 0 else None for each in found.records["annotator"]]


def by_turns(*users):
    return [{"winner": "P", "loser": "Q", "user": user} for user in users]


@pytest.mark.parametrize("save", [as_lines, as_csv])
@pytest.mark.parametrize(
    ("users", "people"),
    [
        ([{"id": "ann"}, "bo", "ann", {"id": "bo"}], ["ann", "bo", "ann", "bo"]),
        (["ann"] * 300 + [{"id": "ann"}, {"id": "bo"}], None),
        ([{"id": 7}, 7, {"id": 7.0}, {"id": 8}], ["7", "7", "7", "8"]),
        ([{"id": "ann", "age": math.nan}, {"id": "bo", "age": 1}] * 2, ["ann", "bo"] * 2),
        ([{"id": 10**20 + n} for n in (0, 1, 0)], [str(10**20 + n) for n in (0, 1, 0)]),
        ([{"id": "ann"}, {"id": "ann"}, {"id": None}, {"id": math.nan}, None, {}], ["ann"] * 2 + [None] * 4),
    ],
    ids=["texts", "late objects", "numbers", "NaN", "long integers", "nobody"],
)
def test_people_keep_their_ids_whatever_shape_their_rows_have(save, users, people):
    content = save(by_turns(*users))
    if people is None and save is as_csv:  # its first rows show no column of objects
        with pytest.raises(TableError, match="'user' holds objects"):
            read(content)
    else:
        assert people_of(read(content)) == (people or ["ann"] * 301 + ["bo"])


def test_a_text_names_the_person_when_the_objects_are_filtered_out():
    rows = [row | {"round": n} for n, row in enumerate(by_turns({"id": "ann"}, "bo", "bo"))]
    assert people_of(read(as_lines(rows), where=["round!=0"])) == ["bo", "bo"]


@pytest.mark.parametrize("save", [as_lines, as_csv])
@pytest.mark.parametrize(
    "other", [{"email": "bo@example.org"}, {"handle": "bo"}, "{'id': 'bo'}", '{"id": "b']
)
def test_rows_that_name_their_person_in_another_way_are_refused(save, other):
    content = save(by_turns(*[{"id": "ann"}] * 300, other, other))
    with pytest.raises(TableError, match=r"'user\.id'.*--annotator"):
        read(content)
    found = read(content, annotator="user.id")
    assert people_of(found) == ["ann"] * 300 + [None] * 2
    assert "'user.id' is missing from 2 rows" in found.reading.warnings[0]


@pytest.mark.parametrize("save", [as_lines, as_csv])
def test_a_field_is_found_however_late_it_comes(save):
    rows = [{"winner": "P", "loser": "Q", "meta": {"note": "x" * 500}}] * 3_000
    content = save(rows + votes(lambda name, row: {"meta": {"worker": name}}))
    with pytest.raises(TableError, match=r"'meta\.worker' is missing from 3,000 rows"):
        read(content)
    assert people_of(read(content, annotator="meta.worker"))[-4:] == list(PEOPLE)


@pytest.mark.parametrize("author", [{"user_id": "zed"}, {"user": {"id": "zed"}}])
def test_a_person_in_an_object_about_something_else_is_not_taken_for_the_annotator(author):
    content = as_lines(votes(lambda name, row: {"prompt_meta": author, "session_id": name}))
    with pytest.raises(TableError, match=r"'prompt_meta\.user.id' may say who answered"):
        read(content)
    assert people_of(read(content, ignore=["prompt_meta"])) == list(PEOPLE)
    content = as_lines(votes(lambda name, row: {"prompt_meta": author, "worker": name}))
    assert people_of(read(content)) == list(PEOPLE)


@pytest.mark.parametrize(
    "more",
    [
        lambda name, row: {"user": {"handle": name, "response_id": row}},
        lambda name, row: {"meta": {"rater": {"handle": name, "seconds": row}}},
        lambda name, row: {"user": str({"id": name, "seconds": row})},
    ],
)
def test_objects_without_a_known_id_are_refused(more):
    with pytest.raises(TableError, match="holds objects"):
        read(as_lines(votes(more)))


def test_objects_that_are_named_as_the_people_are_warned_of():
    content = as_lines(votes(lambda name, row: {"annotator": {"handle": name, "seconds": row}}))
    assert "'annotator' holds objects" in read(content, annotator="annotator").reading.warnings[0]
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


@pytest.mark.parametrize("name", ["pay_status", "marital_status", "Employment Status"])
def test_the_status_of_something_else_marks_no_ties(name):
    content = f"left,right,winner,{name}\nP,Q,left,drawn\nP,Q,right,equal"
    assert games(read(content)) == {"P>Q": 1, "Q>P": 1}
    assert games(read(content, tie=name)) == {"P=Q": 2}


@pytest.mark.parametrize("name", ["status", "review_status"])
def test_a_status_that_is_named_for_ties_still_voids_rows(name):
    content = f"winner,loser,{name}\nP,Q,done\nQ,P,tie\nQ,P,rejected"
    assert games(read(content, tie=name)) == {"P>Q": 1, "P=Q": 1}


@pytest.mark.parametrize(
    ("ratings", "code"),
    [
        ("1 5 -99.0 -99", "-99.0"),
        ("1 5 -99.00", "-99.00"),
        ("0 100 -99", "-99"),
        ("-3 3 -999", "-999"),
        ("1 7 99", "99"),
        ("1 5 -1", "-1"),
        ("0 10 -9", "-9"),
        ("60 80 99", None),
        ("-1 0 1", None),
        ("-1 1 1", None),
        ("-100 -99 100", None),
        ("-9 -2 4", None),
    ],
)
def test_a_code_for_a_missing_rating_is_refused_until_it_is_explained(ratings, code):
    content = "candidate,rating\n" + "\n".join(f"P,{each}" for each in ratings.split())
    numbers = list(map(float, ratings.split()))
    assert read(content, keep_outliers=bool(code)).records["value"].tolist() == numbers
    if code:
        with pytest.raises(TableError, match=f"Row 4, column 'rating': '{code}' may .*COLUMN!={code}`"):
            read(content)
        assert read(content, where=[f"rating!={code}"]).records["value"].tolist() == numbers[:2]


def test_leaving_one_code_out_does_not_let_another_in():
    with pytest.raises(TableError, match="'-9' may stand for no answer"):
        read("candidate,rating\nP,1\nP,5\nP,-99\nP,-9", where=["rating!=-99"])


@pytest.mark.parametrize("columns", ["value,x", "left_score,right_score", "value,winner"])
def test_such_a_code_is_refused_among_differences_and_scores(columns):
    other = "" if "winner" in columns else 1
    content = f"left,right,{columns}\nP,Q,2,{other}\nP,Q,-99,{other}\nP,Q,2,{other}"
    with pytest.raises(TableError, match="'-99' may stand for no answer"):
        read(content)
    assert games(read(content, keep_outliers=True)) == {"P>Q": 2, "Q>P": 1}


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
