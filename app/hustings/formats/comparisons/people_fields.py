"""Annotators inside objects, such as `user.id`, where the rows need not all have the same shape."""

from dataclasses import replace

import numpy as np

from hustings.formats.tables.cells import MISSING, column_key
from hustings.formats.tables.column import Column
from hustings.formats.tables.nested import reach
from hustings.stats.arrays import Bools


def completed(column: Column, is_own_id: bool) -> tuple[Column, Bools]:
    """A field's column, and the rows that lack the field though they have something where it belongs.

    If the field `is_own_id`, as `user.id` is and `meta.user` is not, a text in place of the object is the id.
    """
    lacking = np.zeros(len(column.rows), bool)
    if not (field := column.table.from_fields.get(column.place)) or not (blank := ~column.filled()).any():
        return column, lacking
    cells, codes = {cell: code for code, cell in enumerate(column.cells)}, column.codes.copy()
    places: dict[int, list[int]] = {}  # a row that holds several comparisons has several
    for place, row in zip(np.flatnonzero(blank).tolist(), column.rows[blank].tolist(), strict=True):
        places.setdefault(row, []).append(place)
    for row, [cell] in column.table.rows_of([field.place]):
        if row not in places or not (found := reach(cell, field.keys)).missing:
            continue
        if found.value == {} or column_key(text := found.text) in MISSING:
            continue
        if is_own_id and found.missing == 1 and not text.lstrip().startswith(("{", "[")):
            codes[places[row]] = cells.setdefault(text, len(cells))
        else:
            lacking[places[row]] = True
    used, own = np.unique(codes, return_inverse=True)
    texts = list(cells)
    return replace(column, cells=[texts[code] for code in used], codes=own.astype(np.int32)), lacking
