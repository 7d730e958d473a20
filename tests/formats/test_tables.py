import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings.formats.tables import TableError, guard_cell, read_table, unguard_cell


def read(content, is_header=None):
    table = read_table(io.BytesIO(content.encode() if isinstance(content, str) else content), is_header)
    places = [place for place in range(len(table.header)) if place not in table.spare]
    header = tuple(table.header[place] for place in places)
    return header, [[table.text(cell) for cell in cells] for _, cells in table.rows_of(places)]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n007,"a, b"\nNA,c\n',
        '\ufeffid,text\r\n007,"a, b"\r\nNA,c',
        'id,text\r007,"a, b"\rNA,c\r',
        "id;text\n007;a, b\nNA;c\n",
        "id\ttext\n007\ta, b\nNA\tc\n",
        "sep=;\nid;text\n007;a, b\nNA;c\n",
        'Ideas\n\nid,text\n\n007,"a, b"\n,\n  \nNA,c\n\n',
        'Ideas,,\n,,\nid,text,\n007,"a, b",\nNA,c,\n',
        'id , text\n007 , "a, b"\n NA, c \n',
        'id,text\n007,"a, b"\nid,text\nNA,c\n',
        '{"id": "007", "text": "a, b"}\n\n{"text": "c", "id": "NA"}\n',
        '\ufeff [\n {"id": "007",\n  "text": "a, b"} ,\n {"id": "NA", "text": "c"}\n]\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert read(content) == (("id", "text"), [["007", "a, b"], ["NA", "c"]])


def test_a_known_header_is_found_under_notes_as_wide_as_itself():
    content = "Exported,Monday\nWinner ID,Loser-ID\na,b\n"
    assert read(content, lambda keys: "loser_id" in keys) == (("Winner ID", "Loser-ID"), [["a", "b"]])


def test_a_row_of_numbers_may_equal_the_header():
    assert read("1,2\n1,2\n2,1\n") == (("1", "2"), [["1", "2"], ["2", "1"]])


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    table = read_table(io.BytesIO(b'Title\nid,text\na,"two\nlines"\n\nb,c\n'))
    assert list(table.rows) == [(3, ["a", "two\nlines"]), (5, ["b", "c"])]


def test_json_has_a_column_for_a_key_that_only_a_late_row_has():
    header, rows = read('{"id": 1}\n' * 500 + '{"id": 2.0, "features": [1, 0.5], "note": null}')
    assert header == ("id", "features", "note")
    assert (rows[0], rows[-1]) == (["1", "", ""], ["2", "[1, 0.5]", ""])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        (",,\n \n", "no rows"),
        ("[]", "no rows"),
        ("id,text\na,b\nc,d,e\nf,g\n", "Row 3 has 3 cells"),
        ('id,text\na,"b\nc,d\n', "Row 2 is not valid CSV"),
        ("id,text\na,café\n".encode("cp1252"), "not UTF-8"),
        ('{"id": 1}\n{"id": \n', "Row 2 is not a JSON object"),
        ('```json\n{"id": 1, "text": "a"}\n```', "Row 1 is not a JSON object"),
        ('{"id": 1}\n[1]\n', "Row 2 is not a JSON object"),
        ('{"id": 1} {"id": 2}\n', "Row 1 goes on"),
        ('[{"id": 1}, {"id": 2}', "Row 2 is followed by neither"),
        pytest.param('{"id": ' + "[" * 100_000, "Row 1 is not a JSON object", id="deep"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(content, message):
    with pytest.raises(TableError, match=message):
        read(content)


def test_a_column_is_found_in_any_case_unless_there_are_two():
    table = read_table(io.BytesIO(b"Model A,x,X\n"))
    assert (table.find("model_a"), table.find("right")) == (0, None)
    with pytest.raises(TableError, match="Two columns"):
        table.find("x")


def test_numbers_may_have_a_decimal_comma_where_that_is_certain():
    commas, semicolons = (read_table(io.BytesIO(header)) for header in (b"a,b", b"a;b"))
    assert [commas.number(cell) for cell in ("1,5", "0,125", " \N{MINUS SIGN}2 ")] == [1.5, 0.125, -2]
    assert semicolons.number("1,250") == 1.25
    for cell, cause in [("1,250", "thousands"), ("nan", "finite"), ("1e999", "finite"), ("", "not a number")]:
        with pytest.raises(ValueError, match=cause):
            commas.number(cell)


@settings(derandomize=True, max_examples=200)
@given(st.text("'=+-@ \t\r\na,;(|\"", max_size=7))
def test_guarded_text_is_no_formula_and_comes_back(text):
    guarded = guard_cell(text)
    assert not guarded.lstrip().startswith(tuple("=+-@"))
    assert unguard_cell(guarded) == text

    file = io.StringIO()
    csv.writer(file).writerows([["id", "text"], ["a", guard_cell(text.strip())]])
    assert read(file.getvalue())[1] == [["a", re.sub("\r\n?", "\n", text.strip())]]
