"""One table gives one result, however it was saved."""

import csv
import gzip
import io
import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings.formats.tables import TableError, delimited, objects, read_table
from hustings.formats.tables.cells import csv_line
from tests.support.files import games, opened, options_in, parquet, read, workbook

SAVED = Path(__file__).with_name("saved")
ENDINGS = ".xlsx", ".xls", ".ods", ".csv", "-de.csv"


@pytest.mark.parametrize("ending", ENDINGS)
def test_what_libreoffice_saved(ending):
    found = read((SAVED / f"votes{ending}").read_bytes())
    assert games(found) == {"Café; terrace>007": 1200, "12>NA": 2, "12=Café; terrace": 1}
    assert found.annotators == ["ann", "bob", "cat"]
    assert (found.reading.left_out[0].rows, found.reading.unused_columns) == ([7], ["Seconds"])
    assert options_in((SAVED / f"options{ending}").read_bytes())[0] == [
        {"id": "007", "text": 'Trees, "many"; tall', "cost": 1200.5},
        {"id": "12", "text": "Heat the pool\nall year", "cost": 35_000},
    ]


COLUMNS = {
    "winner": [7.0, 8.0],
    "loser": ["é", "NA"],
    "tie": [None, True],
    "n": [2, 1],
    "x": [float("nan"), 1.5],
}
ROWS = pl.DataFrame(COLUMNS).to_dicts()


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(parquet(pl.DataFrame(COLUMNS).cast({"loser": pl.Categorical})), id="parquet"),
        "\ufeff" + "\r\n".join(map(json.dumps, ROWS)),
        json.dumps(ROWS, indent=1),
        json.dumps(COLUMNS),
        json.dumps({name: dict(enumerate(cells)) for name, cells in COLUMNS.items()}, indent=1),
        json.dumps(dict(enumerate(ROWS))),
        json.dumps({"columns": list(COLUMNS), "index": [0, 1], "data": [list(row.values()) for row in ROWS]}),
        json.dumps({"schema": {}, "data": ROWS}),
    ],
)
def test_what_data_frames_write(content):
    assert games(read(content)) == {"7>é": 2, "8=NA": 1}


def test_lists_and_objects_in_parquet():
    entry = {"id": "a", "text": 'Say "hi"', "features": [0.1, -2.0], "responses": {"p": 'é "x"'}}
    assert options_in(parquet([entry]))[0] == options_in(json.dumps(entry))[0] == [entry]


def test_of_several_sheets_with_answers_one_must_be_chosen():
    content = workbook(May=[["winner", "loser"], ["P", 1]], June=[["winner", "loser"], ["Q", 1]])
    with pytest.raises(TableError, match=r"'May', 'June'.*--sheet"):
        read(content)
    found = read(content, sheet="june")
    assert (games(found), found.reading.sheet) == ({"Q>1": 1}, "June")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (parquet(COLUMNS)[:-20], "damaged"),
        (workbook(A=[["x"]])[:200], "damaged"),
        (gzip.compress(b"winner,loser\nP,Q"), "compressed"),
        ("winner,loser\nP,Q".encode("utf-16"), "not UTF-8"),
        (b'[{"winner": "P", "loser": "Q"}]\n[{"winner": "Q", "loser": "P"}]', "goes on after"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_no_table_is_refused_with_the_cause(content, cause):
    with pytest.raises(TableError, match=cause):
        read(content)


def body(content):
    return list(read_table(opened(content), lambda keys: "first" in keys).rows)


@settings(max_examples=150)
@given(st.lists(st.text('ab,"\n x^', max_size=8), max_size=6), st.sampled_from([5, 1000]))
def test_csv_reads_as_pythons_reader_does_wherever_the_blocks_end(lines, block):
    content = "first,second,third\n" + "\n".join(lines)
    try:
        rows = list(enumerate(csv.reader(io.StringIO(content), skipinitialspace=True, strict=True), 1))[1:]
    except csv.Error:
        rows = None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK", block)
        if rows is None or any("".join(cells[3:]).strip() for _, cells in rows):
            with pytest.raises(TableError):
                body(content)
        else:
            found = [(row, [cell.strip() for cell in cells]) for row, cells in body(content)]
            padded = [(row, [cell.strip() for cell in [*cells, "", "", ""][:3]]) for row, cells in rows]
            assert found == [(row, cells) for row, cells in padded if any(cells)]


@pytest.mark.parametrize("indent", [None, 2])
def test_json_reads_the_same_wherever_the_blocks_end(monkeypatch, indent):
    rows = [{"first": f"}}, {{{number}\u2028", "second": [number, {"a": "]"}]} for number in range(400)]
    monkeypatch.setattr(objects, "BLOCK", 397)
    for content in (
        json.dumps(rows, indent=indent),
        "\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
    ):
        found = [(number, first, json.loads(second)) for number, (first, second) in body(content)]
        assert found == [(number, *row.values()) for number, row in enumerate(rows, 1)]


@settings(max_examples=150)
@given(st.text("=a;\t\n,\"' ", max_size=8))
def test_exported_text_is_no_formula_whichever_separator_is_expected(text):
    line = csv_line(["x", text, [text]])
    for separator in ",;\t":
        cells = [
            cell for row in csv.reader(io.StringIO(line, newline=""), delimiter=separator) for cell in row
        ]
        assert not any(cell.lstrip().startswith("=") for cell in cells)
    assert json.loads(next(csv.reader(io.StringIO(line, newline="")))[2]) == [text]


@pytest.mark.parametrize("text", ["\\nabla", 'a "b"\n\tc', "\\\\ \u00e9 \x01"])
def test_texts_inside_lists_and_objects_come_out_as_they_went_in(text):
    row = {"turns": [{"role": "user", "content": text}], "responses": {"m": text}}
    for content in json.dumps(row) + "\n" + json.dumps(row), parquet([row, row]):
        assert [list(map(json.loads, cells)) for _, cells in body(content)] == [list(row.values())] * 2
