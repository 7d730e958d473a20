"""What a file says of a comparison besides who won: its context, tags, lengths and other numbers."""

import json

import numpy as np
import pytest

from hustings.formats.comparisons.reading import Destination, read_comparisons
from hustings.formats.options.reading import id_of
from hustings.formats.tables import TableError, limits
from hustings.schemas.imports import Columns
from hustings.stats.leaderboard.details import Details
from tests.support.files import opened, parquet, read


def imported(content, **named):
    return read_comparisons(opened(content), Columns(**named), Destination())


def rows(found):
    return list(found.details.rows())


@pytest.mark.parametrize(
    ("header", "named"),
    [
        ("model_a,model_b,winner,length_a,length_b", {}),
        ("left,right,winner,Left Tokens,Right Tokens", {}),
        ("system_1,system_2,winner,n_tokens_1,n_tokens_2", {}),
        ("model_b,model_a,winner,len_b,len_a", {"left": "model_b", "right": "model_a"}),
        ("winner,loser,note,winner_length,loser_length", {}),
    ],
)
def test_lengths_go_with_their_sides_whatever_those_are_called(header, named):
    found = read(f"{header}\nA,B,left,40,10\nB,A,left,0,2\nA,B,left,,3\n", **named)
    assert found.details.covariate("length") == pytest.approx([2, -1, np.nan], nan_ok=True)


@pytest.mark.parametrize(("mark", "length"), [(",", '"1,600"'), (";", "1.600"), (";", "1600,0")])
def test_lengths_may_have_their_digits_grouped(mark, length):
    lines = "left right winner length_a length_b", f"A B left {length} 400", "B A left 100 200"
    found = read("".join(each.replace(" ", mark) + "\n" for each in lines))
    assert found.details.covariate("length") == pytest.approx([2, -1])


def test_responses_and_conversations_are_measured_and_long_prompts_get_the_studys_ids():
    turns = [{"role": "user", "content": "x" * 50}, {"role": "assistant", "content": "a\\b\n"}]
    row = {"model_a": "A", "model_b": "B", "winner": "tie", "prompt": "Why  not? " * 30, "tags": ["é", "b"]}
    for responses in (
        {"response_a": "éééé", "response_b": ""},
        {"conversation_a": turns, "conversation_b": turns[:1]},
    ):
        for content in json.dumps([row | responses]), parquet([row | responses]):
            assert rows(imported(content)) == [
                {"context": id_of(row["prompt"]), "tags": ["é", "b"], "left_length": 4, "right_length": 0}
            ]


def test_a_file_on_its_own_keeps_its_prompts_only_for_a_judge():
    content = "question_id,left,right,winner\n7,A,B,left\n"
    assert rows(read(content, automatic=True)) == [{"context": "7"}]
    assert rows(found := read(content)) == [{}]
    assert found.reading.columns["question_id"] == "context"


def test_details_follow_their_rows_through_filters_counts_and_splits():
    content = "question_id,prompt,category,left,right,winner,count\n"
    content += "1,P,x,A,B,left,2\n\n2,Q,y,A,A,left,1\n3,R,y,A,C,tie,1\n"
    assert [(each["context"], *each["tags"]) for each in rows(imported(content))] == [
        ("1", "x"),
        ("1", "x"),
        ("3", "y"),
    ]
    assert read(content).tagged("y").candidates == ["A", "C"]
    parts = dict(read_comparisons(opened(content), Columns(automatic=True), split="category").split())
    assert rows(parts["y"]) == [{"context": "3", "tags": ["y"]}]
    assert rows(read(content, context="prompt", ignore=["category"], where=["category=y"])) == [
        {"context": "R"}
    ]
    with pytest.raises(TableError, match="The tags are 'x', 'y'"):
        read(content).tagged("z")


def test_an_import_keeps_the_numbers_that_look_like_controls_and_any_that_is_named():
    content = "left,right,winner,bold_a,bold_b,tone_diff,age,model_id_a,model_id_b,note_a,note_b\n"
    content += "A,B,left,5,2,-1,7,1,2,x,y\n"
    assert rows(read(content)) == [{}]
    assert rows(imported(content)) == [{"covariates": {"bold": 3, "tone_diff": -1}}]
    found = imported(content, control=["Age"])
    assert rows(found)[0]["covariates"]["age"] == 7 and "never negative" in found.reading.warnings[0]


@pytest.mark.parametrize(
    ("control", "message"),
    [
        ("length", "needs its responses"),
        ("bold_a", "give `--control bold`"),
        ("note", "Row 2, column 'note': 'x' is not a number"),
        ("other", "no column 'other' to control for"),
        ("winner", "two roles"),
    ],
)
def test_a_control_that_the_file_cannot_give_is_refused(control, message):
    with pytest.raises(TableError, match=message):
        read("left,right,winner,bold_a,bold_b,note\nA,B,left,5,2,x\n", control=[control])


def test_columns_that_nobody_asked_for_never_stop_a_file_from_being_read(monkeypatch):
    found = imported("left,right,winner,length_a,length_b,context\nA,B,left,short,long,.\x01.\n")
    assert rows(found) == [{}] and "length_a" in found.reading.unused_columns
    monkeypatch.setattr(limits, "DISTINCT_CELLS", 1000)
    monkeypatch.setattr("hustings.formats.tables.encoding.RUN_CELLS", 1)
    content = "left,right,winner,context\n" + "".join(f"A,B,left,p{each}\n" for each in range(50))
    assert "are lost" in imported(content).reading.warnings[-1]
    with pytest.raises(TableError, match="different cells"):
        imported(content, context="context")


def test_details_are_the_same_once_stored_or_exported():
    content = (
        "left,right,winner,context,tags,length_a,length_b,x_diff\nA,B,left,p,a;b,1,2,\nA,B,tie,,,,,0.1\n"
    )
    details = imported(content).details
    expected = [
        {"context": "p", "tags": ["a", "b"], "left_length": 1, "right_length": 2},
        {"covariates": {"x_diff": 0.1}},
    ]
    for each in details, Details.unpack(details.pack(), 2), Details.of_rows(expected):
        assert list(each.rows()) == expected
    assert b'"p"' not in details.take([1]).pack()
