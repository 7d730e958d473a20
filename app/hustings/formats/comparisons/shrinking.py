"""Prompts as ids, and responses as lengths, so that a file's long texts never have to be held."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from hustings.formats.options.cells import message_in
from hustings.formats.options.reading import id_of
from hustings.formats.tables.column import PLAIN_ID
from hustings.formats.tables.table import Batch, Table
from hustings.schemas.common import normal_id
from hustings.schemas.conversation import transcript
from hustings.stats.arrays import Ints

if TYPE_CHECKING:
    import polars as pl

_UNPRINTABLE = re.compile(r"[\x00-\x1f]")
_NOT_PLAIN_TEXT = r"^\s*['\[]|[;\t\r\n]'|[\x1c-\x1f]"
"""A cell that may be a conversation, be guarded against formulas, or hold what only Python calls space."""


def shrinking(table: Table, prompts: Container[int], responses: Container[int]) -> Table:
    """With the columns at these places shrunk. Polars does the plain cells, and Python the rest."""

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        for rows, frame in table.batches(places):
            for place, cells in zip(places, frame.get_columns(), strict=True):
                if place in prompts:
                    plain, is_hard, shrink = cells, ~cells.str.contains(f"^{PLAIN_ID}$"), _context
                elif place in responses:
                    plain = cells.str.strip_chars().str.len_chars().cast(str)
                    is_hard, shrink = cells.str.contains(_NOT_PLAIN_TEXT), _length
                else:
                    continue
                if is_hard.any():
                    hard = _each(table, place, rows[is_hard.to_numpy()], cells.filter(is_hard), shrink)
                    plain = plain.clone().scatter(is_hard.arg_true(), hard)
                frame = frame.with_columns(plain)
            yield rows, frame

    return replace(table, batches=batches)


def _each(
    table: Table, place: int, rows: Ints, cells: "pl.Series", shrink: Callable[[str], str]
) -> "pl.Series":
    """Each different cell is shrunk once."""
    shrunk = {}
    for cell in cells.unique(maintain_order=True):
        try:
            shrunk[cell] = shrink(table.text(cell))
        except ValueError as cause:
            raise table.error(int(rows[(cells == cell).arg_true()[0]]), place, cell, cause) from None
    return cells.replace_strict(shrunk)


def _length(cell: str) -> str:
    """In characters. Of a conversation, the assistant's turns."""
    if isinstance(message := message_in(cell), str):
        return str(len(message))
    return str(sum(len(turn.content) for turn in message if turn.role == "assistant"))


def _context(cell: str) -> str:
    """The id that a study gives to a prompt that has none of its own."""
    return as_id(transcript(message_in(cell)))


def as_id(text: str) -> str:
    """Empty if the text leaves nothing that could be one."""
    name = normal_id(_UNPRINTABLE.sub(" ", id_of(text)))
    return name if name.strip(". ") else ""
