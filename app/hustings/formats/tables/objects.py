"""JSON: an object on each line, an array of objects, or one object as a data frame writes it.

Python's reader checks the objects and finds every key, since a late row may have one that changes its
meaning. Polars then reads the columns that are wanted.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from typing import IO, Any

import numpy as np
import polars as pl

from hustings.formats.tables import limits
from hustings.formats.tables.cells import TableError
from hustings.formats.tables.table import Batch, Table
from hustings.formats.tables.text import BLOCK, as_text, block

Lines = tuple[int, list[str]]
"""The number of a row, and the JSON of it and of those that follow. Some may be blank."""

# Python and pandas write NaN for a missing number, which is not JSON.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
_BETWEEN_ITEMS = re.compile(r"\s*([,\]])\s*")
_PIECE = BLOCK // 8  # decoding a piece stops every other thread


def read_json(file: IO[bytes]) -> Table:
    keys: dict[str, None] = {}
    start: list[dict[str, Any]] = []
    for first, lines in _lines(file, _PIECE):
        keys |= dict.fromkeys(chain.from_iterable(items := _objects(first, lines)))
        start = start or items[: limits.SAMPLE_ROWS]
        if len(keys) > limits.COLUMNS:
            raise TableError(f"The file has more than {limits.COLUMNS:,} columns.")
    if not (names := tuple(key.encode(errors="replace").decode() for key in keys)):
        raise TableError("The file has no rows.")

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        schema = {names[place]: pl.String for place in places}
        for first, lines in _lines(file, min(BLOCK, 4 * limits.BATCH_CELLS // len(places))):
            is_row = (~pl.Series(lines, dtype=pl.String).str.contains(r"^\s*(\{\s*\}\s*)?$")).to_numpy()
            if not is_row.all():
                lines = [line if wanted else "" for line, wanted in zip(lines, is_row, strict=True)]
            if is_row.any():
                yield first + np.flatnonzero(is_row), _frame(first, lines, schema).fill_null("")

    sample = [[str(item.get(key, ""))[:100] for key in keys] for item in start]
    return Table("json", names, batches, sample=sample)


def _frame(first: int, lines: list[str], schema: dict[str, type[pl.String]]) -> pl.DataFrame:
    with suppress(pl.exceptions.PolarsError, UnicodeError):  # such as for NaN
        frame = pl.read_ndjson((content := "\n".join(lines)).encode(), schema=schema)
        # Polars writes the texts inside a list or an object without their escapes.
        if "\\" not in content or not any(each.str.contains(r"^[\[{]").any() for each in frame):
            return frame
    wanted = ({name: _flat(item.get(name)) for name in schema} for item in _objects(first, lines))
    try:
        return pl.read_ndjson("\n".join(map(json.dumps, wanted)).encode(), schema=schema)
    except pl.exceptions.PolarsError as error:
        raise TableError(f"A row from {first} on cannot be read ({str(error)[:100]}).") from None


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _objects(first: int, lines: list[str]) -> list[dict[str, Any]]:
    filled = list(filter(str.strip, lines))
    try:
        items: list[Any] = _DECODER.decode(f"[{','.join(filled)}]")
        if len(items) == len(filled) and set(map(type, items)) <= {dict}:
            return items
    except (ValueError, RecursionError):
        pass
    items = []
    for row, line in enumerate(map(str.strip, lines), first):  # one at a time, to name the row at fault
        if line:
            item, end = _object(line, 0, row)
            if end < len(line):
                raise TableError(f"Row {row} goes on after its object. JSON Lines has one on each line.")
            items.append(item)
    return items


def _object(content: str, position: int, row: int) -> tuple[dict[str, Any], int]:
    try:
        item, end = _DECODER.raw_decode(content, position)
    except (ValueError, RecursionError) as error:
        raise TableError(f"Row {row} is not a JSON object ({getattr(error, 'msg', error)}).") from None
    if not isinstance(item, dict):
        raise TableError(f"Row {row} is not a JSON object.")
    return item, end


def _lines(file: IO[bytes], size: int) -> Iterator[Lines]:
    with as_text(file) as text:
        start = text.read(2**14).lstrip()
        if start.startswith("["):
            yield from _array(text, start[1:].lstrip(), size)
            return
        text.seek(0)
        if (rows := _document(text)) is not None:
            yield 1, list(map(json.dumps, rows))
            return
        text.seek(0)
        first = 1
        while content := block(text, size):
            yield first, content.split("\n")
            first += content.count("\n")


def _array(text: IO[str], content: str, size: int) -> Iterator[Lines]:
    """`content` is what has been read after the opening bracket."""
    first, items, position = 1, list[str](), 0
    for row in count(1) if not content.startswith("]") else ():
        while True:
            try:
                _, end = _object(content, position, row)
                if not (after := _BETWEEN_ITEMS.match(content, end)):
                    raise TableError(
                        f"Row {row} is followed by neither a comma nor the end of the JSON array."
                    )
                break
            except TableError:  # unless the rest of the item has yet to be read
                length = len(content) - position
                if length > limits.ROW_LENGTH or not (more := text.read(max(size, length))):
                    raise
                yield first, items
                first, items, content, position = row, [], (content[position:] + more).lstrip(), 0
        items.append(content[position:end].replace("\n", " "))
        position = after.end()
        if after[1] == "]":
            break
    if items and (content[position:] + text.read(size)).strip():
        raise TableError("The file goes on after the end of its JSON array.")
    yield first, items


def _document(text: IO[str]) -> list[Any] | None:
    """The rows, if the whole file is one object: with a list of them, by column, or itself the only row."""
    start = block(text, 2**14).strip()
    if re.match(r"\{.*\}[ \t]*\n", start):
        return None
    try:
        document: dict[str, Any] = _DECODER.decode(start + text.read(limits.ROW_LENGTH))
    except (ValueError, RecursionError):
        return None
    values = list(document.values())
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"} and _all(list, values):
        names, rows = document["columns"], document["data"]
        if _all(list, rows) and all(len(row) == len(names) for row in rows):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    if _all(dict, values) and all(map(str.isdigit, document)):
        return values
    if _all(dict, values) and all(each.keys() == values[0].keys() for each in values):
        return [{name: column[index] for name, column in document.items()} for index in values[0]]
    if len(tables := [each for each in values if isinstance(each, list) and _all(dict, each)]) == 1 and (
        len(values) == 1 or any(document.get(name) is tables[0] for name in ("data", "rows", "results"))
    ):
        return tables[0]
    if _all(list, values) and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document]


def _all(kind: type, values: list[Any]) -> bool:
    return bool(values) and all(isinstance(each, kind) for each in values)
