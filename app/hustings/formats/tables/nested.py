"""The fields of the objects that a column holds, as columns of their own, named like `meta.annotator`."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from hustings.formats.tables.table import Batch, Field, Table

DEEPEST, MOST_FIELDS = 4, 1_000
_KEY = re.compile(r"[\w .:()-]{1,100}")
"""One that a JSON path can hold without escapes."""


def fields_in(rows: Iterable[Iterable[Any]]) -> list[Field]:
    """In a table's first rows. A cell may hold an object, or an object's JSON."""

    def paths(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        if isinstance(value, dict) and len(path) < DEEPEST:
            for key, inner in value.items():
                if _KEY.fullmatch(key):
                    yield from paths(inner, (*path, key))
        elif path:
            yield path

    found = (
        Field(place, path)
        for cells in rows
        for place, cell in enumerate(cells)
        if isinstance(value := _decoded(cell), dict)
        for path in islice(paths(value, ()), MOST_FIELDS)
    )
    return list(dict.fromkeys(found))[:MOST_FIELDS]


def _decoded(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def with_fields(table: Table, is_wanted: Callable[[Sequence[str]], bool]) -> Table:
    """With a column at the end for each field that `is_wanted`, given its column's name and its keys."""
    named = {
        ".".join(names): each
        for each in table.fields
        if is_wanted(names := [table.name(each.place), *each.keys])
    }
    if not (added := {name: each for name, each in named.items() if name not in table.header}):
        return table
    import polars as pl

    fields = dict(enumerate(added.values(), len(table.header)))
    parents = {place: each.place for place, each in fields.items()}

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        sources = sorted({parents.get(place, place) for place in places})

        def column(place: int) -> pl.Expr:
            cells = pl.nth(sources.index(parents.get(place, place)))
            if place in fields:
                path = "$" + "".join(f"['{key}']" for key in fields[place].keys)
                cells = cells.str.json_path_match(path).fill_null("")
            return cells.alias(str(place))

        for rows, frame in table.batches(sources):
            yield rows, frame.select(map(column, places))

    return replace(table, header=(*table.header, *added), batches=batches, parents=parents)
