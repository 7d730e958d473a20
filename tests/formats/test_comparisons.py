import io
import json

import numpy as np
import pytest

from hustings.formats.comparisons.reading import read_comparisons
from hustings.formats.tables import TableError
from hustings.schemas.imports import Columns
from hustings.stats.leaderboard.tally import ZERO


def read(content, **named):
    return read_comparisons(io.BytesIO(content.encode()), Columns(**named))


def outcomes(content, **named):
    """Each answer as its annotator and a line such as `A>B`."""
    found, lines = read(content, **named), []
    for annotator, left, right, choice, _ in found.records.tolist():
        sides = [found.candidates[left], found.candidates[right]]
        line = ">".join(sides[::choice]) if choice else "=".join(sorted(sides))
        lines.append(f"{found.annotators[annotator]}: {line}" if annotator >= 0 else line)
    return lines


ARENA = [
    {"model_a": "007", "model_b": "NA", "winner": "model_a", "judge": "x", "turns": [{"text": "Hi"}]},
    {"model_a": "007", "model_b": "NA", "winner": "model_b", "judge": "y"},
    {"model_a": "NA", "model_b": "007", "winner": "tie (bothbad)", "judge": "y"},
]


@pytest.mark.parametrize(
    "content",
    [
        "prompt,model_x,model_y,worker,winner,left,right\n8,1,2,x,left,007,NA\n8,1,2,y,right,007,NA\n8,1,2,y,tie,NA,007",
        "model_a,model_b,winner,judge\n007,NA,model_a,x\n007,NA,model_b,y\nNA,007,both_bad,y",
        "model_a,model_b,winner_model_a,winner_model_b,winner_tie,judge\n007,NA,1,0,0,x\n007,NA,0,1,0,y\nNA,007,0,0,1,y",
        "worker,left,right,label\nx,007,NA,007\ny,007,NA,NA\ny,NA,007,tie",
        "annotator,winner,loser,tie\nx,007,NA,no\ny,NA,007,no\ny,NA,007,yes",
        "annotator,left,right,value\nx,007,NA,2.5\ny,007,NA,-1\ny,NA,007,0",
        "annotator,left,right,winner,value\nx,007,NA,left,2.5\ny,007,NA,,-1\ny,NA,007,tie,",
        '\ufeffVotes, 2025\r\n\r\nMODEL A;Model B; Winner;Judge;Note\r\n007;NA;A;x;"a;\r\nb"\r\n;;;;\r\n'
        "007 ;NA;Model B;y;\r\nNA;007;TIE;y\r\n",
        json.dumps(ARENA, indent=2),
        "\n".join(map(json.dumps, ARENA)),
    ],
)
def test_every_layout_gives_the_same_answers(content):
    assert outcomes(content) == ["x: 007>NA", "y: NA>007", "y: 007=NA"]


def test_all_our_ideas():
    content = (
        "Session ID,Winner ID,Winner Text,Loser ID,Loser Text,Prompt ID,Left Choice ID,Valid\n"
        '5,11,"Trees, many",12,Pool,900,12,TRUE\n5,12,Pool,13,Lights,901,12,FALSE\n'
    )
    found = read(content)
    assert outcomes(content) == ["5: 11>12"]
    assert (found.candidates, found.texts) == (["11", "12"], {"11": "Trees, many", "12": "Pool"})
    assert found.skipped == {"marked invalid": 1}


def test_ratings_alone_and_among_comparisons():
    assert read("Candidate;Rating\nA;4,5\nB;2").records.tolist() == [
        (-1, 0, ZERO, 0, 4.5),
        (-1, 1, ZERO, 0, 2),
    ]
    records = read("left,right,winner,candidate,rating\nA,B,right,,\n,,,B,3").records
    assert records[["left", "right", "choice"]].tolist() == [(0, 1, -1), (1, ZERO, 0)]
    np.testing.assert_array_equal(records["value"], [np.nan, 3])


def test_any_header_is_mapped_by_options():
    content = "who,old,new,best,winner\nx,A,B,new,?\n,A,B,A,?"
    named = {"left": "Old", "right": "new", "winner": "best"}
    assert outcomes(content, **named, annotator="who") == ["x: B>A", "A>B"]
    assert outcomes("judge,winner,loser\nx,A,B", independent=True) == ["A>B"]
    assert outcomes("winner,loser\nA,B", winner="loser", loser="winner") == ["B>A"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("left,right,winner\nright,left,left\nright,left,tie", ["right>left", "left=right"]),
        ("left,right,label\nright,left,left", ["left>right"]),
        ("left,right,winner\ntie,scarf,tie\ntie,scarf,scarf", ["tie>scarf", "scarf>tie"]),
        ("left,right,winner\nB,A,A", ["A>B"]),
        ('winner,loser\n"two\nlines",caf\u00e9\ncafe\u0301,\'=1', ["two lines>café", "café>=1"]),
    ],
)
def test_awkward_names_are_not_mistaken(content, expected):
    assert outcomes(content) == expected


def test_rows_that_are_no_comparison_are_skipped_and_counted():
    found = read(
        "type,left,right,winner\npair,A,B,left\npair,C,C,left\npair,A,D,skip\npick,A,,\ndirection,,,left"
    )
    assert (len(found.records), found.candidates) == (1, ["A", "B"])
    assert found.skipped == {"not a pair": 2, "answered with skip": 1, "a candidate against itself": 1}


@pytest.mark.parametrize(
    ("content", "named", "message"),
    [
        ("left,right,winner\nA,B,left\n\nA,B,maybe", {}, "Row 4, column 'winner': 'maybe' is not an outcome"),
        ("left,right,winner\nA,B,", {}, "Row 2, column 'winner': '' is no verdict.*--skip-blank"),
        ("left,right,winner\nA,B,1", {}, "'1' is not an outcome"),
        ("left,right,winner\nA,B,A\nC,D,A", {}, "Row 3, column 'winner': 'A' is not an outcome"),
        ("left,right,label\nA,B,C", {}, "'C' is not an outcome"),
        ("model_a,model_b,winner_model_a,winner_model_b\nA,B,1,1", {}, "Row 2.*exactly one"),
        ("winner,loser\nA,B\nA", {}, "Row 3, column 'loser': '' is no candidate"),
        ("winner,loser\nA,B\0", {}, "cannot be an id"),
        ('{"winner": "\\ud800", "loser": "B"}', {}, "cannot be an id"),
        ("winner,loser\nA," + "B" * 201, {}, "at most 200"),
        ("winner,loser,loser_text\nA,B,\0", {}, "is not text"),
        ("winner,loser,valid\nA,B,perhaps", {}, "'perhaps' is neither true nor false"),
        ("left,right,value\nA,B,inf", {}, "Row 2, column 'value': 'inf' is not a finite number"),
        ("candidate;rating\nA;2,5\nB;1.200", {}, "Row 3.*thousands point"),
        ("candidate,rating\nA,1e200", {}, "further than"),
        ("first,second\nA,B", {}, "No layout is known for this file. Row 1 has 'first', 'second'"),
        ("winner,loser\nA,B", {"annotator": "who"}, "no column 'who'"),
        ("winner,loser\nA,B", {"left": "winner", "right": "winner"}, "two roles"),
    ],
)
def test_a_fault_is_named_with_its_row_column_and_value(content, named, message):
    with pytest.raises(TableError, match=message):
        read(content, **named)
