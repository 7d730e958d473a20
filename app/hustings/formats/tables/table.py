"""A table, whatever file it came from."""

import math
import re
import unicodedata
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hustings.formats.tables import limits
from hustings.formats.tables.cells import TableError, column_key, quote, unguard_cell
from hustings.formats.tables.column import Column
from hustings.schemas.files import FileFormat
from hustings.schemas.limits import CANDIDATES
from hustings.stats.arrays import Ints

if TYPE_CHECKING:
    import polars as pl

Row = tuple[int, list[str]]
Batch = tuple[Ints, "pl.DataFrame"]
"""Some rows: their numbers, and a column of text without nulls for each column that was asked for."""

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?:([ '])\d{3})+(?:[.,]\d+)?|[+-]?\d{1,3}(?:([.,])\d{3})+(?!\2)[.,]\d+")


def without_nulls(frame: "pl.DataFrame") -> "pl.DataFrame":
    """As a `Batch` needs it."""
    return frame.fill_null("") if any(column.has_nulls() for column in frame) else frame


class Field(NamedTuple):
    """Where a value is within the objects that the column at `place` holds."""

    place: int
    keys: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """A header, and the rows under it, which are read from the file whenever they are asked for.

    A row's number is the spreadsheet's in CSV and workbooks, the line in JSON Lines and PrefLib, and
    otherwise its place from 1. Blank rows are left out. Every cell is text: a null is empty, a whole number
    has no decimals, and a list or an object is its JSON.
    """

    format: FileFormat
    header: tuple[str, ...]
    batches: Callable[[Sequence[int]], Iterator[Batch]]
    """Reads the columns at these places, of which there is at least one."""
    delimiter: str | None = None
    sheet: str | None = None
    first_row: int = 1
    """Where the header is, or would be."""
    spare: frozenset[int] = frozenset()
    """Columns with neither a name nor, in the first rows, anything under it."""
    notes: list[str] = field(default_factory=list)
    """What the reader should know of how the file was opened."""
    sample: Sequence[Sequence[str]] = ()
    """The first rows of CSV, workbooks and JSON, from which to judge a column without reading it."""
    fields: Sequence[Field] = ()
    """Of a spreadsheet, only those that its first rows have. See `nested.py`."""
    from_fields: Mapping[int, Field] = field(default_factory=dict)
    """The columns that were made from fields, by their places."""

    @property
    def is_spreadsheet(self) -> bool:
        return self.format in ("csv", "workbook")

    @property
    def rows(self) -> Iterator[Row]:
        return self.rows_of(range(len(self.header)))

    def rows_of(self, places: Sequence[int]) -> Iterator[Row]:
        """A row at a time, for files whose texts are too long to hold."""
        for numbers, frame in self.batches(places):
            yield from zip(numbers.tolist(), map(list, frame.iter_rows()), strict=True)

    def columns(
        self, places: Sequence[int], most_rows: float = math.inf, of_candidates: Container[int] = ()
    ) -> dict[int, Column]:
        """Whole columns, by their places, in four bytes for each cell.

        One that is `of_candidates` is refused as soon as it names too many.
        """
        from hustings.formats.tables.encoding import Encoder  # it loads Polars

        is_bounded = most_rows < math.inf or self.format in ("workbook", "parquet")
        encoders, rows, size = [Encoder(is_bounded) for _ in places], [np.zeros(0, np.int64)], 0
        try:
            for numbers, frame in self.batches(places):
                if (size := size + len(numbers)) > most_rows:
                    raise TableError(f"The file has more than {most_rows:,.0f} rows. Import it in parts.")
                rows.append(numbers)
                for place, encoder, texts in zip(places, encoders, frame, strict=True):
                    encoder.extend(texts)
                    if place in of_candidates and encoder.at_least > CANDIDATES:
                        raise TableError(
                            f"{quote(self.name(place))} names more than {CANDIDATES:,} candidates."
                        )
                if is_bounded and sum(each.bytes for each in encoders) > limits.DISTINCT_CELLS:
                    raise TableError(
                        "The different cells of the columns in use take more than"
                        f" {limits.DISTINCT_CELLS // 2**20} MB. Give the file in parts."
                    )
        except TableError:
            for encoder in encoders:  # the error would keep them until the next collection of cycles
                encoder.known.clear()
            raise
        numbers = np.concatenate(rows)
        return {place: Column(self, place, numbers, *encoders.pop(0).finish()) for place in places}

    def first_cells(self, place: int) -> list[str]:
        """How a column's cells in the `sample` begin."""
        return [self.text(cells[place][:100]) if place < len(cells) else "" for cells in self.sample]

    def name(self, place: int) -> str:
        """A column's name, or if it has none its number."""
        return self.header[place] or f"column {place + 1}"

    def find(self, name: str) -> int | None:
        """The place of the column with this name, whatever its case or spacing."""
        key = column_key(name)
        places = [place for place in range(len(self.header)) if column_key(self.name(place)) == key]
        if len(places) > 1:
            raise TableError(f"Two columns are called {quote(key)}. Rename or remove one.")
        return places[0] if places else None

    def text(self, cell: str) -> str:
        """A cell without the space around it or its guard against formulas."""
        return unguard_cell(cell.strip()) if self.is_spreadsheet else cell.strip()

    def number(self, cell: str) -> float:
        """A cell as a finite number, or a ValueError whose message suits `error`."""
        text = unicodedata.normalize("NFKC", self.text(cell)).replace("\N{MINUS SIGN}", "-")
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1] or grouped[2], "")
        elif self.delimiter != ";" and _THOUSANDS.fullmatch(text):
            raise ValueError("may have a decimal or a thousands comma. Write it without the comma")
        try:
            number = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
        except ValueError:
            raise ValueError("is not a number") from None
        if not math.isfinite(number):
            raise ValueError("is not a finite number")
        return number

    def error(self, row: int, column: int, cell: str, cause: object) -> TableError:
        """The error for one cell. `cause` continues the sentence: "is not a number"."""
        return TableError(f"Row {row}, column {quote(self.name(column))}: {quote(cell)} {cause}.")
