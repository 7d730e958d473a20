"""Polars takes the plain cells and lines, and Python the others. Both ways must give the same."""

import csv
import io
import json

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hustings.formats.comparisons import people, shrinking
from hustings.formats.comparisons.reading import Destination, read_comparisons
from hustings.formats.tables import TableError, encoding, objects, read_table
from hustings.schemas.imports import Columns

AWKWARD = st.text("aZ0.'=;[\"é\u0301 \xa0\u2003\x1c\x85\t\n", max_size=5)


def as_csv(rows):
    csv.writer(file := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(rows)
    return io.BytesIO(file.getvalue().encode())


def outcome(file, context, **options):
    try:
        found = read_comparisons(file, Columns(context=context), **options)
    except TableError as error:
        return str(error)
    return found.annotators, found.records.tobytes(), list(found.details.rows()), found.reading


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(AWKWARD, AWKWARD, AWKWARD), min_size=1, max_size=3))
@example([("ann", "q1", "yes"), ("bo", "q2", " no "), ("ann", "q1", "'=1")])
def test_people_prompts_and_responses_read_as_they_do_one_by_one(cells):
    header = "worker", "prompt", "response_a", "response_b", "left", "right", "winner"
    rows = [header, *((*own, "b", "x", "y", "left") for own in cells)]
    quick = outcome(as_csv(rows), "prompt")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(people, "PLAIN_ID", "never")
        patch.setattr(shrinking, "PLAIN_ID", "never")
        patch.setattr(shrinking, "_NOT_PLAIN_TEXT", "")
        assert outcome(as_csv(rows), "prompt") == quick


def test_one_pass_reads_as_an_imports_two_passes_of_many_runs(monkeypatch):
    monkeypatch.setattr(encoding, "RUN_CELLS", 3)
    monkeypatch.setattr("hustings.formats.tables.delimited.BLOCK", 300)
    rows = [("judge", "question_id", "length_a", "length_b", "model_a", "model_b", "winner")]
    rows += [(*own, "x", "y", "tie") for own in np.random.default_rng(0).integers(30, size=(200, 4))]
    found = outcome(as_csv(rows), "question_id")
    assert found == outcome(as_csv(rows), "question_id", study=Destination())
    assert [row["context"] for row in found[2]] == [str(row[1]) for row in rows[1:]]


@pytest.mark.parametrize(
    "line",
    [
        *('{"a": 1, "b": "x"}', '{"b":-1.5e3,"a":"\\u00e9\\""}', '{"a": NaN}', '{"a": null}', "{}", " "),
        *('{"c": 1}', '{"a": {"c": "\\n"}}', '{"a": "\\"c\\": 1"}', '{"\\u0063": 1}', '{"a": 1, "a": 2}'),
        *('{"a": 01}', '{"a": 1,}', '{"a": "\t"}', '{"a": "\\x"}', '{"a": 1}{"a": 2}', '{"a": 1', "[1]"),
    ],
)
def test_a_late_line_of_json_reads_as_python_reads_it(monkeypatch, line):
    def read():
        try:
            table = read_table(io.BytesIO("\n".join([*usual, line, *usual]).encode()))
            return table.header, list(table.rows)
        except TableError as error:
            return str(error)

    usual = [json.dumps({"a": number, "b": "x"}) for number in range(20)]
    monkeypatch.setattr(objects, "_PIECE", 50)
    quick = read()
    monkeypatch.setattr(objects, "_is_flat", lambda *_: False)
    monkeypatch.setattr(objects, "count_lines", lambda _: -9)
    assert read() == quick


def test_a_conversation_that_cannot_be_measured_is_named():
    turns = json.dumps([{"role": "tool", "content": "42"}])
    rows = [("left", "right", "winner", "response_a", "response_b"), ("x", "y", "left", "yes", turns)]
    (warning,) = read_comparisons(as_csv(rows), Columns()).reading.warnings
    assert "lengths are lost" in warning and "Row 2, column 'response_b'" in warning
    with pytest.raises(TableError, match="is a conversation in which"):
        read_comparisons(as_csv(rows), Columns(control=["length"]))
