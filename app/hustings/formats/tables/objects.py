"""JSON: an object on each line, an array of objects, or one object as a data frame writes it.

A first pass checks the objects and finds every key, since a late row may have one that changes its meaning.
Polars then reads the columns that are wanted.
"""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from typing import IO, Any

import numpy as np
import polars as pl

from hustings.formats.tables import limits
from hustings.formats.tables.cells import TableError
from hustings.formats.tables.nested import DECODER, FieldSearch
from hustings.formats.tables.table import Batch, Table, without_nulls
from hustings.formats.tables.text import BLOCK, as_text, block, count_lines

Schema = dict[str, type[pl.String]]
Lines = tuple[int, str]
"""The number of a row, and the JSON of it and of those that follow, one on each line. Some may be blank."""

_BETWEEN_ITEMS = re.compile(r"\s*([,\]])\s*")
_PIECE = BLOCK // 8  # decoding a piece stops every other thread
_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_SCALAR = rf"(?:{_STRING}|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null)"
_MOST_KEYS_MATCHED = 100


def read_json(file: IO[bytes]) -> Table:
    keys: dict[str, None] = {}
    start: list[dict[str, Any]] = []
    search = FieldSearch()
    for first, content in _lines(file, _PIECE):
        if start and _is_flat(content, keys):
            continue
        keys |= dict.fromkeys(chain.from_iterable(items := _objects(first, content)))
        start = start or items[: limits.SAMPLE_ROWS]
        if len(keys) > limits.COLUMNS:
            raise TableError(f"The file has more than {limits.COLUMNS:,} columns.")
        search.add(pl.Series([content]), (map(item.get, keys) for item in items))
    if not (names := tuple(key.encode(errors="replace").decode() for key in keys)):
        raise TableError("The file has no rows.")

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        schema = {names[place]: pl.String for place in places}
        for first, content in _lines(file, min(BLOCK, 4 * limits.BATCH_CELLS // len(places))):
            data = content.encode()
            frame = _by_polars(data, schema)
            # As a rule each line is a row with something in it, and there is no need to look at them.
            lines = count_lines(data) + (not data.endswith(b"\n"))
            if frame is not None and len(frame) == lines and not all(each.has_nulls() for each in frame):
                yield first + np.arange(lines), without_nulls(frame)
            else:
                yield from _line_by_line(first, content, schema)

    sample = [[str(item.get(key, ""))[:100] for key in keys] for item in start]
    return Table("json", names, batches, sample=sample, fields=search.fields)


def _is_flat(content: str, keys: Collection[str]) -> bool:
    """Whether each line is a valid object of numbers and texts under these keys.

    Polars tells that in a tenth of the time that Python takes to decode them.
    """
    if len(keys) > _MOST_KEYS_MATCHED:
        return False
    known = "|".join(key for key in keys if re.fullmatch(r"[\w -]{1,100}", key, re.ASCII))
    field = f'"(?:{known})": ?{_SCALAR}'
    pattern = rf"\A(?:\{{{field}(?:, ?{field})*\}}(?:\n|\z))*\z"
    return bool(known and pl.Series([content]).str.contains(pattern).item())


def _by_polars(data: bytes, schema: Schema) -> pl.DataFrame | None:
    """None where it fails, as for NaN, or would write texts in a list or an object without their escapes."""
    with suppress(pl.exceptions.PolarsError):
        frame = pl.read_ndjson(data, schema=schema)
        if b"\\" not in data or not any(each.str.contains(r"^[\[{]").any() for each in frame):
            return frame
    return None


def _line_by_line(first: int, content: str, schema: Schema) -> Iterator[Batch]:
    """Blank lines and empty objects are no rows."""
    lines = pl.Series(content.split("\n"), dtype=pl.String).str.replace(r"^\s*(\{\s*\}\s*)?$", "")
    if (is_row := (lines != "").to_numpy()).any():
        content = "\n".join(lines.to_list())
        frame = _by_polars(content.encode(), schema)
        frame = _by_python(first, content, schema) if frame is None else frame
        yield first + np.flatnonzero(is_row), without_nulls(frame)


def _by_python(first: int, content: str, schema: Schema) -> pl.DataFrame:
    wanted = ({name: _flat(item.get(name)) for name in schema} for item in _objects(first, content))
    try:
        return pl.read_ndjson("\n".join(map(json.dumps, wanted)).encode(), schema=schema)
    except pl.exceptions.PolarsError as error:
        raise TableError(f"A row from {first} on cannot be read ({str(error)[:100]}).") from None


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _objects(first: int, content: str) -> list[dict[str, Any]]:
    lines = content.split("\n")
    filled = list(filter(str.strip, lines))
    try:
        items: list[Any] = DECODER.decode(f"[{','.join(filled)}]")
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
        item, end = DECODER.raw_decode(content, position)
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
            yield 1, "\n".join(map(json.dumps, rows))
            return
        text.seek(0)
        first = 1
        while content := block(text, size):
            yield first, content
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
                yield first, "\n".join(items)
                first, items, content, position = row, [], (content[position:] + more).lstrip(), 0
        items.append(content[position:end].replace("\n", " "))
        position = after.end()
        if after[1] == "]":
            break
    if items and (content[position:] + text.read(size)).strip():
        raise TableError("The file goes on after the end of its JSON array.")
    yield first, "\n".join(items)


def _document(text: IO[str]) -> list[Any] | None:
    """The rows, if the whole file is one object: with a list of them, by column, or itself the only row."""
    start = block(text, 2**14).strip()
    if re.match(r"\{.*\}[ \t]*\n", start):
        return None
    try:
        document: dict[str, Any] = DECODER.decode(start + text.read(limits.ROW_LENGTH))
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
