"""Merged cells. A spreadsheet keeps their text in the first row, and leaves the others blank."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hustings.formats.tables.cells import quote, quote_all
from hustings.formats.tables.column import Column
from hustings.formats.tables.roles import Roles
from hustings.formats.tables.table import Batch, Table


def filled_down(table: Table, names: Sequence[str]) -> Table:
    """With each blank of these columns replaced by the last text above it."""
    if not names:
        return table
    import polars as pl

    merged = {Roles(table.header).place_of(name, "fill down") for name in names}

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        above = dict.fromkeys(merged, "")
        for numbers, frame in table.batches(places):
            for place, name in zip(places, frame.columns, strict=True):
                if place in merged and len(frame):
                    filled = pl.when(pl.col(name).str.strip_chars() != "").then(pl.col(name))
                    frame = frame.with_columns(filled.forward_fill().fill_null(pl.lit(above[place])))
                    above[place] = frame[name][-1]
            yield numbers, frame

    table.notes.append(f"A blank in {quote_all(names)} was read as the cell above it.")
    return replace(table, batches=batches)


def looks_merged(column: Column) -> bool:
    """Whether it starts with a text, and most of its texts have a blank under them."""
    if not column.table.is_spreadsheet or all(map(str.strip, column.cells)):
        return False
    filled = column.filled()
    heads = np.count_nonzero(filled[:-1] & ~filled[1:])
    return bool(filled[0] and (~filled).sum() > 1 and 3 * heads >= 2 * filled.sum())


def merged_doubt(column: Column) -> str:
    return (
        f"The column {quote(column.name)} has gaps, as merged cells leave them. If a blank means the same as"
        " the cell above, give `--fill-down COLUMN`."
    )
