"""Rows that hold several comparisons, as Hustings' own export writes an order or a best and worst."""

from dataclasses import replace

import numpy as np
from pydantic import TypeAdapter, ValidationError

from hustings.formats.comparisons.layout import Layout
from hustings.formats.tables import guard_cell
from hustings.formats.tables.column import Column

_COMPARISONS = TypeAdapter(list[tuple[str, str, str]])
_PARTS = "left", "right", "winner"


def unpacked(columns: dict[int, Column], layout: Layout, most: int) -> dict[int, Column]:
    """With a row of its own for each entry of the column `comparisons`."""
    if not {"comparisons", "type"} <= layout.places.keys():
        return columns
    if not (packed := columns[layout.places["comparisons"][0]]).filled().any():
        return columns
    lists = []
    for code, cell in enumerate(packed.cells):
        try:
            lists.append(_COMPARISONS.validate_json(cell) if cell.strip() else [])
        except ValidationError:
            packed.refuse(packed.codes == code, 'is not JSON like [["a", "b", "left"]]')
    counts = np.array(list(map(len, lists)))[packed.codes]
    packed.refuse(np.cumsum(counts) > most, f"takes the file past {most:,} comparisons")
    source = np.repeat(np.arange(len(counts)), np.maximum(counts, 1))
    rows = packed.rows[source]
    longer = {place: replace(each, rows=rows, codes=each.codes[source]) for place, each in columns.items()}
    for part, (place,) in enumerate(map(layout.places.__getitem__, _PARTS)):
        column = longer[place]
        known = {cell: code for code, cell in enumerate(column.cells)}
        cells = (entry[part] for code in packed.codes.tolist() for entry in lists[code])
        column.codes[counts[source] > 0] = [
            known.setdefault(guard_cell(cell) if packed.table.is_spreadsheet else cell, len(known))
            for cell in cells
        ]
        # A column keeps no cell that none of its rows holds, such as the blank that has just been filled in.
        all_cells, (used, codes) = list(known), np.unique(column.codes, return_inverse=True)
        longer[place] = replace(
            column, cells=[all_cells[each] for each in used], codes=codes.astype(np.int32)
        )
    return longer
