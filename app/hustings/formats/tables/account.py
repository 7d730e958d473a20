"""The account that every reading gives of itself: the columns it used, and the rows it left out."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from hustings.formats.tables.cells import TableError, quote, quote_all
from hustings.formats.tables.roles import Roles
from hustings.formats.tables.table import Table
from hustings.presentation.words import counted
from hustings.schemas.files import FileReading, LeftOut
from hustings.stats.arrays import Bools, Ints

ROWS_LISTED = 100


class Account:
    """`keep` says which of the `rows`, given by their numbers, are still in."""

    def __init__(self, table: Table, roles: Roles, rows: Ints) -> None:
        self.table, self.roles, self.rows = table, roles, rows
        self.keep = np.ones(len(rows), bool)
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self._left_out: dict[str, Ints] = {}

    def leave_out(self, rows: Bools, reason: str) -> None:
        if (rows := rows & self.keep).any():
            self._left_out[reason] = np.r_[self._left_out.get(reason, self.rows[:0]), self.rows[rows]]
            self.keep = self.keep & ~rows

    def reading(self, layout: str, used: int | None = None, has_header: bool = True) -> FileReading:
        """`used` is the number of rows, if not all of them were given here."""
        names, taken = self.roles.names, self.roles.choosing | self.roles.taken
        columns = {names[place]: taken[place] for place in sorted(taken) if has_header}
        unused = [name for at, name in enumerate(names) if at not in taken and at not in self.table.spare]
        left_out = [
            LeftOut(reason=reason, count=len(rows), rows=np.sort(rows)[:ROWS_LISTED].tolist())
            for reason, rows in self._left_out.items()
        ]
        by_role: dict[str, list[str]] = {}
        for name, role in columns.items():
            by_role.setdefault(role.replace("_", " "), []).append(name)
        uses = "; ".join(f"{role} from {quote_all(own, 6)}" for role, own in by_role.items())
        if used is None:
            used = int((self.keep & np.r_[True, self.rows[1:] != self.rows[:-1]][: len(self.keep)]).sum())
        notes = [f"Read {counted(used, 'row')} as {layout}{': ' * bool(uses)}{uses}.", *self.table.notes]
        if unused:
            notes.append(f"Columns not used: {quote_all(unused)}.")
        return FileReading(
            format=self.table.format,
            sheet=self.table.sheet,
            layout=layout,
            columns=columns,
            unused_columns=unused,
            rows=used,
            left_out=left_out,
            notes=[*notes, *map(_sentence, left_out), *self.notes],
            warnings=self.warnings,
        )


def _sentence(left_out: LeftOut) -> str:
    rows = ", ".join(map(str, left_out.rows[:5])) + ", ..." * (left_out.count > 5)
    return f"Left out {counted(left_out.count, 'row')} ({rows}): {left_out.reason}."


@contextmanager
def offering_columns(table: Table) -> Iterator[None]:
    """An error then carries the columns' names, so that a page can offer them."""
    try:
        yield
    except TableError as error:
        error.columns = [table.name(place) for place in range(len(table.header)) if place not in table.spare]
        raise


def first_row_of(table: Table) -> str:
    """For an error about a header that was not recognised, which may be no header at all."""
    cells = quote_all([name for name in table.header if name]) or quote("")
    return f"Row {table.first_row} has {cells}" if table.is_spreadsheet else f"The columns are {cells}"
