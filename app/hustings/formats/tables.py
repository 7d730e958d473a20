"""Tables in files: CSV as people save it, JSON Lines, or a JSON array of objects."""

import csv
import io
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

Row = tuple[int, list[str]]
HeaderTest = Callable[[Sequence[str]], bool]

DELIMITERS = ",;\t|"
SAMPLE_LINES = 200

# A cell may hold a language model's whole conversation, far past the module's default of 128 KB.
csv.field_size_limit(2**24)

_JSON_START = re.compile(r'\s*(?:\{\s*["}]|(\[)\s*[{\]])')
_AFTER_ITEM = re.compile(r"\s*(?:,\s*|(\])\s*\Z)")
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class TableError(ValueError):
    """A file that cannot be read. The message names the place and the cause."""


def guard_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. Not for numbers."""
    return "'" + text if _FORMULA.match(text) else text


def unguard_cell(text: str) -> str:
    """Undo `guard_cell`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def column_key(name: str) -> str:
    """A column's name without regard to case or spacing: `Winner ID` is `winner_id`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip()).casefold()


def quote(text: str) -> str:
    """Text from a file, as a message shows it."""
    return repr(text if len(text) <= 60 else text[:60] + "...")


@dataclass(frozen=True)
class Table:
    """A header and the rows under it, which can be read once.

    A row is its number and one raw cell per column; `text` and `number` read a cell. The number is the
    spreadsheet's row in CSV, the line in JSON Lines and the place, from 1, in a JSON array. Blank rows
    are left out. From JSON, a null or absent value is an empty cell and any other that is not a string
    is its JSON text.
    """

    header: tuple[str, ...]
    rows: Iterator[Row]
    delimiter: str | None

    def find(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has."""
        keys = [column_key(name) for name in self.header]
        for key in map(column_key, names):
            if keys.count(key) > 1:
                raise TableError(f"Two columns are called {quote(key)}. Rename or remove one.")
            if key in keys:
                return keys.index(key)
        return None

    def text(self, cell: str) -> str:
        """A cell without the space around it or its guard against formulas."""
        return unguard_cell(cell.strip()) if self.delimiter else cell.strip()

    def number(self, cell: str) -> float:
        """A cell as a finite number, or a ValueError whose message suits `error`."""
        text = self.text(cell).replace("\N{MINUS SIGN}", "-")
        if self.delimiter != ";" and _THOUSANDS.fullmatch(text):
            raise ValueError("may have a decimal or a thousands comma. Write it without the comma")
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            raise ValueError("is not a number") from None
        if not math.isfinite(number):
            raise ValueError("is not a finite number")
        return number

    def error(self, row: int, column: int, cell: str, cause: object) -> TableError:
        """The error for one cell. `cause` continues the sentence: "is not a number"."""
        return TableError(f"Row {row}, column {quote(self.header[column])}: {quote(cell)} {cause}.")


def read_table(file: IO[bytes], is_header: HeaderTest | None = None) -> Table:
    """Open a seekable UTF-8 file as a table, telling its format from its content.

    In CSV, titles and notes may stand above the header. `is_header` is given the `column_key`s of a row
    and recognises it; failing that, the header is the first row as wide as most. This call and the
    table's rows raise `TableError`.
    """
    with _text(file) as text:
        start = _JSON_START.match(text.read(4096))
    if start is None:
        return _read_csv(file, is_header)
    objects = _array_items if start[1] else _json_lines
    names = list({name: None for _, item in objects(file) for name in item})
    if not names:
        raise TableError("The file has no rows.")
    rows = ((row, [_json_cell(item.get(name)) for name in names]) for row, item in objects(file) if item)
    return Table(tuple(names), rows, delimiter=None)


@contextmanager
def _text(file: IO[bytes]) -> Iterator[IO[str]]:
    """The file as text from its start. The file itself stays open."""
    file.seek(0)
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    try:
        yield text
    except UnicodeDecodeError:
        raise TableError('The file is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from None
    finally:
        if not file.closed:
            text.detach()


def _read_csv(file: IO[bytes], is_header: HeaderTest | None) -> Table:
    with _text(file) as text:
        lines = list(islice(text, SAMPLE_LINES))
    samples = {
        delimiter: [row for row in _csv_rows(iter(lines), delimiter, strict=False) if _reach(row[1])]
        for delimiter in DELIMITERS
    }
    if not all(samples.values()):
        raise TableError("The file has no rows.")
    delimiter, (header_row, header) = _find_header(samples, is_header)
    header = header[: _reach(header)]
    names = tuple(unguard_cell(name.strip()) for name in header)
    return Table(names, _csv_body(file, delimiter, header_row, header), delimiter)


def _find_header(samples: dict[str, list[Row]], is_header: HeaderTest | None) -> tuple[str, Row]:
    def regularity(delimiter: str) -> tuple[bool, int, int]:
        width, rows = Counter(len(cells) for _, cells in samples[delimiter]).most_common(1)[0]
        return width > 1, rows, width

    delimiters = sorted(samples, key=regularity, reverse=True)
    for delimiter in delimiters:
        for row in samples[delimiter]:
            if is_header and is_header([column_key(cell) for cell in row[1]]):
                return delimiter, row
    rows = samples[delimiters[0]]
    reaches = sorted(_reach(cells) for _, cells in rows)
    return delimiters[0], next(row for row in rows if _reach(row[1]) >= reaches[len(reaches) // 2])


def _reach(cells: list[str]) -> int:
    """How many cells there are up to the last that holds something."""
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _csv_rows(lines: Iterator[str], delimiter: str, *, strict: bool) -> Iterator[Row]:
    row = 0
    try:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
        for row, cells in enumerate(reader, 1):
            yield row, cells
    except csv.Error as error:
        raise TableError(f"Row {row + 1} is not valid CSV ({error}). Check its quotation marks.") from None


def _csv_body(file: IO[bytes], delimiter: str, header_row: int, header: list[str]) -> Iterator[Row]:
    width = len(header)
    # Files that were joined end to end repeat their header. One of numbers alone may as well be a row.
    repeated = header if any(map(str.isalpha, "".join(header))) else None
    with _text(file) as text:
        for row, cells in islice(_csv_rows(text, delimiter, strict=True), header_row, None):
            if len(cells) != width:
                if _reach(cells) > width:
                    raise TableError(
                        f"Row {row} has {_reach(cells)} cells under a header of {width}. "
                        f"Put quotation marks around text that contains {delimiter!r}."
                    )
                cells = (cells + [""] * width)[:width]
            if (cells[0].strip() or _reach(cells)) and cells != repeated:
                yield row, cells


def _json_lines(file: IO[bytes]) -> Iterator[tuple[int, dict[str, Any]]]:
    with _text(file) as text:
        for row, line in enumerate(text, 1):
            if line := line.strip():
                item, end = _json_object(line, 0, row)
                if end < len(line):
                    raise TableError(f"Row {row} goes on after its object. JSON Lines has one on each line.")
                yield row, item


def _array_items(file: IO[bytes]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Decode an item at a time: one call for a large array would stop every other thread."""
    with _text(file) as text:
        content = text.read().lstrip()[1:].lstrip()
    row, position, done = 0, 0, content.startswith("]")
    while not done:
        row += 1
        item, position = _json_object(content, position, row)
        after = _AFTER_ITEM.match(content, position)
        if after is None:
            raise TableError(f"Row {row} is followed by neither a comma nor the end of the JSON array.")
        position, done = after.end(), bool(after[1])
        yield row, item


_decode = json.JSONDecoder().raw_decode


def _json_object(content: str, position: int, row: int) -> tuple[dict[str, Any], int]:
    try:
        item, end = _decode(content, position)
    except (ValueError, RecursionError) as error:
        raise TableError(f"Row {row} is not a JSON object ({getattr(error, 'msg', error)}).") from None
    if not isinstance(item, dict):
        raise TableError(f"Row {row} is not a JSON object.")
    return item, end


def _json_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # data frames write the id 7 as 7.0 once its column has a gap
    return "" if value is None else json.dumps(value, ensure_ascii=False)
