"""The fields of the objects that a column holds, as columns of their own, named like `meta.annotator`."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from hustings.formats.tables.table import Batch, Field, Table

if TYPE_CHECKING:
    import polars as pl

DEEPEST, MOST_FIELDS = 4, 1_000
DECODER = json.JSONDecoder(parse_constant=lambda _: None)
"""Python and pandas write NaN for a missing number, which is not JSON."""
_KEY = re.compile(r"[\w .:()-]{1,100}")
"""One that a JSON path can hold without escapes."""
_WHOLE_FLOAT = r"^-?\d+(\.0|(\.\d+)?e\+?\d+)$"


def fields_in(rows: Iterable[Iterable[Any]]) -> list[Field]:
    """A cell may hold an object, or an object's JSON."""

    def paths(value: dict[str, Any], path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        for key, inner in value.items():
            if _KEY.fullmatch(key):
                yield (*path, key)
                if isinstance(inner, dict) and len(path) + 1 < DEEPEST:
                    yield from paths(inner, (*path, key))

    found = (
        Field(place, path)
        for cells in rows
        for place, cell in enumerate(cells)
        if isinstance(value := _decoded(cell), dict)
        for path in islice(paths(value, ()), MOST_FIELDS)
    )
    return list(dict.fromkeys(found))[:MOST_FIELDS]


class FieldSearch:
    """Finds the fields of a whole file, piece by piece, and walks only through pieces that have a new key."""

    def __init__(self) -> None:
        self.fields: list[Field] = []
        self._keys: set[str] = set()

    def add(self, text: "pl.Series", rows: Iterable[Iterable[Any]]) -> None:
        """`text` is the JSON in the `rows`."""
        if len(self.fields) < MOST_FIELDS:
            keys = set(text.str.extract_all(r'"[^"\\]+"\s*:').explode().unique())
            if not keys <= self._keys:
                self._keys |= keys
                self.fields = list(dict.fromkeys([*self.fields, *fields_in(rows)]))[:MOST_FIELDS]


def _all_fields(table: Table) -> Sequence[Field]:
    """A spreadsheet knows only those of its first rows, which tell what columns to search."""
    if not table.is_spreadsheet:
        return table.fields
    searches = {each.place: FieldSearch() for each in table.fields}
    for _, frame in table.batches(places := sorted(searches)) if searches else ():
        for place, cells in zip(places, frame, strict=True):
            searches[place].add(cells, ([cell] for cell in cells))
    return [Field(place, each.keys) for place, own in searches.items() for each in own.fields][:MOST_FIELDS]


def _decoded(cell: Any) -> Any:
    if isinstance(cell, str) and cell.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return DECODER.decode(cell)
    return cell


class Reached(NamedTuple):
    """Where the way to a field ends: at its value, or with some keys `missing`, at what stands there."""

    value: Any
    missing: int

    @property
    def text(self) -> str:
        """The value as a cell of a `Table`."""
        value = int(self.value) if isinstance(self.value, float) and self.value.is_integer() else self.value
        if value is None or isinstance(value, str):
            return (value or "").encode(errors="replace").decode()
        return json.dumps(value)


def reach(cell: str, keys: Sequence[str]) -> Reached:
    value = _decoded(cell)
    for depth, key in enumerate(keys):
        if not isinstance(value, dict) or key not in value:
            return Reached(value, len(keys) - depth)
        value = value[key]
    return Reached(value, 0)


def _values(cells: "pl.Series", keys: Sequence[str]) -> "pl.Series":
    """Polars finds nothing in an object that has a NaN, and rounds long integers. Python reads those."""
    values = cells.str.json_path_match("$" + "".join(f"['{key}']" for key in keys))
    doubtful = values.str.contains(_WHOLE_FLOAT).fill_null(True) & (cells != "")
    if len(places := doubtful.arg_true()):
        found = (reach(cell, keys) for cell in cells.gather(places))
        values = values.scatter(places, ["" if each.missing else each.text for each in found])
    return values.fill_null("")


def with_fields(table: Table, is_wanted: Callable[[Sequence[str]], bool]) -> Table:
    """With a column at the end for each field that `is_wanted`, given its column's name and its keys."""
    named = {
        ".".join(names): each
        for each in _all_fields(table)
        if is_wanted(names := [table.name(each.place), *each.keys])
    }
    if not (added := {name: each for name, each in named.items() if name not in table.header}):
        return table
    import polars as pl

    fields = dict(enumerate(added.values(), len(table.header)))

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        wanted = {place: fields.get(place, Field(place, ())) for place in places}
        sources = sorted({each.place for each in wanted.values()})
        for rows, frame in table.batches(sources):
            cells = dict(zip(sources, frame, strict=True))
            columns = {
                str(place): _values(cells[source], keys) if keys else cells[source]
                for place, (source, keys) in wanted.items()
            }
            yield rows, pl.DataFrame(columns)

    return replace(table, header=(*table.header, *added), batches=batches, from_fields=fields)
