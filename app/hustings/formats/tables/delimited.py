"""CSV, with whichever separator it was saved.

Polars reads it a block at a time. It refuses or misreads quotation marks that do not keep the standard, and
cannot name a faulty row. So from the first such block on, Python's slower and more lenient reader takes over.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO

import numpy as np
import polars as pl

from hustings.formats.tables import limits
from hustings.formats.tables.cells import TableError
from hustings.formats.tables.grid import known_header, likely_header, reach, table_in
from hustings.formats.tables.opening import HeaderTest
from hustings.formats.tables.table import Batch, Row, Table, without_nulls
from hustings.formats.tables.text import BLOCK, as_text, block, count_lines, lines

DELIMITERS = ",;\t|"
SAMPLE = 2**19
ONE_COLUMN = "\x1f"
"""The separator of a file that has none."""

csv.field_size_limit(limits.ROW_LENGTH)


def read_csv(file: IO[bytes], is_header: HeaderTest | None) -> Table:
    with as_text(file) as text:
        start = list(islice(io.StringIO(block(text, SAMPLE)[: 2 * SAMPLE]), limits.SAMPLE_ROWS))
    samples = {
        delimiter: [row for row in _rows(start, delimiter, 0, strict=False) if reach(row[1])]
        for delimiter in (*DELIMITERS, ONE_COLUMN)
    }
    if not all(samples.values()):
        raise TableError("The file has no rows.")
    delimiter, header = _choose(samples, is_header)
    table = table_in("csv", samples[delimiter], header, lambda: _grid(file, delimiter, header))
    return replace(table, delimiter=delimiter)


def read_lines(file: IO[bytes]) -> Table:
    def batches(_: object) -> Iterator[Batch]:
        with as_text(file) as text:
            rows = (
                (row, [" ".join(line.split())]) for row, line in enumerate(lines(text), 1) if line.strip()
            )
            yield from _leniently(rows, ONE_COLUMN, 1)

    return Table("lines", ("text",), batches)


def _choose(samples: dict[str, list[Row]], is_header: HeaderTest | None) -> tuple[str, Row]:
    """The separator and the header."""

    def regularity(delimiter: str) -> tuple[bool, int, int]:
        width, rows = Counter(len(cells) for _, cells in samples[delimiter]).most_common(1)[0]
        return width > 1, rows, width

    delimiters = sorted(DELIMITERS, key=regularity, reverse=True)
    for delimiter in delimiters:
        if (header := known_header(samples[delimiter], is_header)) and len(header[1]) > 1:
            return delimiter, header
    whole, best = samples[ONE_COLUMN], delimiters[0]
    is_table = regularity(best)[0] and not _is_prose([cells[0] for _, cells in whole], best)
    if (header := known_header(whole[:1] if is_table else whole, is_header)) and (
        not is_table or _is_prose([cells[0] for _, cells in whole], best, words=1)
    ):
        return ONE_COLUMN, header
    return (best, likely_header(samples[best])) if is_table else (ONE_COLUMN, whole[0])


def _is_prose(texts: list[str], mark: str, words: int = 3) -> bool:
    """Whether the mark is punctuation: a space always follows it, and the first line is no list of names."""
    is_spaced = mark in ",;" and not any(re.search(rf"{mark}(?! |\d{{3}}\b)", text) for text in texts)
    return is_spaced and (
        mark not in texts[0] or max(len(each.split()) for each in texts[0].split(mark)) >= words
    )


def _grid(file: IO[bytes], delimiter: str, header: Row) -> Iterator[Batch]:
    (done, names), width = header, len(header[1])
    with as_text(file) as text:
        for _ in islice(_rows(lines(text), delimiter, 0, strict=False), done):
            pass
        while content := _whole_rows(text):
            if (frame := _parse(content, delimiter, len(names))) is None:
                rest = _rows(chain(io.StringIO(content), lines(text)), delimiter, done, strict=True)
                yield from _leniently(rest, delimiter, width)
                return
            yield np.arange(done + 1, done + 1 + len(frame)), frame
            done += len(frame)


def _whole_rows(text: IO[str]) -> str:
    """A block that does not end inside quotation marks, unless they are never closed."""
    parts = [block(text, BLOCK)]
    marks, length = parts[0].count('"') if '"' in parts[0] else 0, 0  # looking is much quicker than counting
    while marks % 2 and length < limits.ROW_LENGTH and (line := next(lines(text), "")):
        parts.append(line)
        marks, length = marks + line.count('"'), length + len(line)
    return "".join(parts)


def _parse(content: str, delimiter: str, width: int) -> pl.DataFrame | None:
    """None if its quotation marks do not keep the standard, or a row is too wide."""
    cell = rf'(?:"(?:[^"]|"")*"|[^"{delimiter}\n]*)'
    if (
        '"' in content
        and not pl.Series([content]).str.contains(rf"\A{cell}(?:[{delimiter}\n]{cell})*\z").item()
    ):
        return None
    # The line in front keeps Polars from taking the first letters for those of a compressed file.
    data = f"\n{content}".encode()
    if (count_lines(data) - 1) * width > limits.BATCH_CELLS:
        return None
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    try:
        frame = pl.read_csv(
            data, has_header=False, separator=delimiter, schema=schema, missing_columns="insert"
        )
    except pl.exceptions.PolarsError:
        return None
    return without_nulls(frame[1:])


def _rows(source: Iterable[str], delimiter: str, done: int, *, strict: bool) -> Iterator[Row]:
    row = done
    try:
        reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict)
        for row, cells in enumerate(reader, done + 1):
            yield row, cells
    except csv.Error as error:
        raise TableError(f"Row {row + 1} is not valid CSV ({error}). Check its quotation marks.") from None


def _leniently(rows: Iterator[Row], delimiter: str, width: int) -> Iterator[Batch]:
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    while True:
        numbers, body, size = [], [], 0
        for row, cells in rows:
            if len(cells) > width and reach(cells) > width:
                raise TableError(
                    f"Row {row} has {reach(cells)} cells, where the table has {width}. "
                    f"Put quotation marks around text that contains {delimiter!r}."
                )
            if cells:
                numbers.append(row)
                body.append(cells[:width] + [""] * (width - len(cells)))
                if (size := size + 8 * width + sum(map(len, cells))) > BLOCK:
                    break
        if not body:
            return
        yield np.array(numbers), pl.DataFrame(body, schema, orient="row")
