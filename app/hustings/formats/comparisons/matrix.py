"""A square table in which each cell is how often its row beat its column."""

from itertools import islice

import numpy as np

from hustings.formats.comparisons.counting import whole_counts
from hustings.formats.comparisons.layout import MATRIX, Layout
from hustings.formats.comparisons.sheet import LEFT, TIE, Games, Sheet
from hustings.formats.tables import Table, TableError, limits
from hustings.formats.tables.cells import MISSING, TOTALS, column_key, quote
from hustings.formats.tables.roles import Roles, words
from hustings.schemas.common import normal_id

_TOTALS = TOTALS | {"all", "wins", "losses", "total_wins", "total_losses"}


def _key(name: str) -> str:
    return normal_id(name).casefold()


def find_matrix(table: Table, roles: Roles) -> Layout | None:
    """If the first column holds the names of the other columns."""
    first, *others = [place for place in range(len(table.header)) if place not in table.spare]
    named = [
        at for at in others if at not in roles.ignored and column_key(table.header[at]) not in {"", *_TOTALS}
    ]
    columns = {_key(table.header[place]): place for place in named}
    cells = [table.text(cell) for _, (cell,) in islice(table.rows_of([first]), len(others) + 3)]
    rows = {_key(cell): cell for cell in cells if column_key(cell) not in {"", *_TOTALS}}
    if len(rows.keys() & columns.keys()) < max(2, len(columns) / 2) or len(columns) < len(named):
        return None
    if len(columns) > limits.MATRIX:
        raise TableError(f"A matrix may have {limits.MATRIX:,} candidates. List the pairs instead.")
    for key in rows.keys() - columns.keys():
        raise TableError(f"This looks like a matrix of wins, but the row {quote(rows[key])} has no column.")
    for key in columns.keys() - rows.keys():
        raise TableError(
            f"This looks like a matrix of wins, but the column {quote(table.header[columns[key]])} has no"
            " row. If it is no candidate, give `--ignore COLUMN`."
        )
    roles.taken |= {first: "names"} | dict.fromkeys(named, "wins")
    return Layout(MATRIX, {"names": [first], "wins": named})


def matrix(sheet: Sheet) -> Games:
    names, columns = sheet["names"], sheet.several("wins")
    sheet.account.leave_out(names.among(_TOTALS) | ~names.filled(), "totals")
    winner, rows = names.ids(sheet.candidates.number, sheet.keep), np.flatnonzero(sheet.keep)
    names.refuse(sheet.keep & (np.bincount(winner + 1)[winner + 1] > 1), "has two rows")
    numbers = {_key(name): number for name, number in sheet.candidates.numbers.items()}
    loser = np.array([numbers.get(_key(each.name), -1) for each in columns])
    size = len(sheet.candidates.numbers)
    wins = np.zeros((size + 1, size + 1))  # the last are for rows that were left out, and their columns
    for column, own in zip(columns, loser, strict=True):
        is_count = sheet.keep & (winner != own) & (own >= 0) & ~column.among(MISSING | {"\u2013", "\u2014"})
        wins[winner, own] = column.amounts(is_count)
    halves = (wins % 1 == 0.5) & (wins.T % 1 == 0.5)  # a tie that was counted as half a win each
    wins -= halves / 2
    for column, own in zip(columns, loser, strict=True):
        whole_counts(column, wins[winner, own])
    if is_turned := words(names.name).startswith("loser"):
        wins = wins.T
    one, other = ("column", "row") if is_turned else ("row", "column")
    sheet.account.notes.append(f"Each cell was read as how often its {one} beat its {other}.")
    if size > 2 and (wins == wins.T).all():
        sheet.account.warnings.append("The matrix is symmetric. It may count meetings, and not wins.")
    if set(np.unique((wins + wins.T + halves)[:size, :size]).tolist()) == {0, 100}:
        sheet.account.warnings.append(
            "Every pair adds up to 100. If these are percentages and not counts, the intervals are wrong."
        )
    times = np.stack([wins, np.triu(halves)], axis=-1)[winner[rows]]
    row, right, is_tie = times.nonzero()
    return Games(rows[row], winner[rows[row]], right, np.where(is_tie, TIE, LEFT), times=times[times > 0])
