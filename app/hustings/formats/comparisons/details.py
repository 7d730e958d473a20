"""The columns that say more of a comparison: its context and tags, its responses' lengths, other numbers.

Prompts and responses shrink to ids and lengths as they are read: see `shrinking.py`.
"""

import math
import re
from collections.abc import Callable, Container, Mapping, Sequence

import numpy as np

from hustings.formats.comparisons import layout
from hustings.formats.comparisons.shrinking import as_id, shrinking
from hustings.formats.options.cells import tags_in
from hustings.formats.tables.account import Account
from hustings.formats.tables.cells import MISSING, TableError, quote, quote_all
from hustings.formats.tables.column import Column
from hustings.formats.tables.limits import CELLS
from hustings.formats.tables.roles import Roles, words
from hustings.formats.tables.table import Table
from hustings.schemas import limits
from hustings.schemas.imports import Columns
from hustings.schemas.leaderboard import MOST_CONTROLS
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.leaderboard.details import (
    COLUMN,
    CONTEXT,
    LEFT_LENGTH,
    LENGTH,
    POSITION,
    RIGHT_LENGTH,
    TAGS,
    Details,
    Labels,
)

_LABELS = {
    CONTEXT: (
        *("context", "(context|prompt|question|instruction)_id", "prompt", "(prompt|question)_text"),
        *("instruction", "question", "query"),
    ),
    TAGS: ("tags?", "category|categories", "topics?"),
}
_LENGTHS = (
    "((response|answer|output)_)?(length|len)",
    "((n|num)_)?(tokens|chars|characters|words)|(token|char|word)_count",
)
_RESPONSES = "response|answer|output|completion|conversation|text"
_DIFFERENCE = ".+_(diff|difference|delta)|(diff|delta)_.+"
_NO_MEASURE = f"(.+_)?(id|index|name|{'|'.join(layout.THINGS)})"


class DetailColumns:
    """Found in the header, once the layout has taken its own. With `keeps_all`, numbers need not be named."""

    def __init__(
        self, table: Table, roles: Roles, found: layout.Layout, named: Columns, keeps_all: bool
    ) -> None:
        self._table, self._roles, self._sides = table, roles, _side_labels(roles, found)
        self._is_demanded = bool(named.context or named.tags or set(named.control) - {POSITION})
        self._needs_lengths = LENGTH in named.control
        self._labels = {
            role: [roles.place_of(name, f"use as {role}")] if name else roles.likeliest(_LABELS[role])[:1]
            for role, name in ((CONTEXT, named.context), (TAGS, named.tags))
        }
        self._lengths = next(filter(None, map(self._pair, _LENGTHS)), [])
        self._responses = [] if self._lengths else self._pair(_RESPONSES)
        self._named = {
            words(name) or name: self._column(name)
            for name in named.control
            if name != POSITION and not (name == LENGTH and (self._lengths or self._responses))
        }
        self._others = self._unnamed() if keeps_all and self._sides else {}
        for role, places in self._by_role().items():
            roles.taken |= {at: role for at in places if at not in roles.taken and at not in roles.choosing}
        # Prompts are the dearest column to read, and a leaderboard of people's votes does not depend on them.
        if not (keeps_all or named.automatic or named.context):
            self._labels[CONTEXT] = []

    def _by_role(self) -> dict[str, list[int]]:
        numbers = [at for places in (self._named | self._others).values() for at in places]
        return self._labels | {"length": self._lengths or self._responses, "control": numbers}

    def _pair(self, pattern: str) -> list[int]:
        """The columns of left and of right, such as `tokens_a` and `tokens_b`."""
        for labels in self._sides:
            found = [self._roles.likeliest([f"({pattern})_{own}|{own}_({pattern})"]) for own in labels]
            if all(found):
                return [places[0] for places in found]
        return []

    def _stem(self, place: int) -> str | None:
        """What a column is a measure of, if it is one of a pair."""
        name = self._roles.words[place]
        stems = (re.sub(f"^{own}_|_{own}$", "", name) for labels in self._sides for own in labels)
        return next((stem for stem in stems if stem != name and place in self._pair(stem)), None)

    def _column(self, name: str) -> list[int]:
        if not self._sides:
            raise TableError("Only a file with two candidates in each row has numbers to control for.")
        if words(name) and (pair := self._pair(words(name))):
            return pair
        if name == LENGTH and not self._roles.places_of(name):
            raise TableError(
                "To control for length, the file needs its responses, as `response_a` and `response_b`, or"
                " their lengths, as `length_a` and `length_b`."
            )
        if stem := self._stem(place := self._roles.place_of(name, "control for")):
            raise TableError(f"{quote(name)} is about one side. For both, give `--control {stem}`.")
        return [self._roles.take(place, "control")]

    def _unnamed(self) -> dict[str, list[int]]:
        """Differences that are called so, and pairs of columns, unless their first cells are not numbers."""
        roles = self._roles
        found = {roles.words[place]: [place] for place in roles.matches(_DIFFERENCE)}
        free = [at for at in list(roles.matches(".{1,100}"))[:200] if self._may_be_numbers(at)]
        found |= {stem: self._pair(stem) for stem in filter(None, map(self._stem, free))}
        kept = [
            (name, places)
            for name, places in found.items()
            if name not in (LENGTH, POSITION, *self._named)
            and not re.fullmatch(f"{_NO_MEASURE}|{_RESPONSES}", name)
            and all(map(self._may_be_numbers, places))
        ]
        return dict(kept[: MOST_CONTROLS - len(self._named)])

    def _may_be_numbers(self, place: int) -> bool:
        cells = (cell.casefold() for cell in self._table.first_cells(place))
        return all(cell in MISSING or re.fullmatch(r"[+-]?[\d.,]+(e[+-]?\d+)?", cell) for cell in cells)

    @property
    def places(self) -> list[int]:
        return sorted({at for some in self._by_role().values() for at in some})

    def _shrunk_table(self) -> Table:
        return shrinking(self._table, self._labels[CONTEXT], self._responses)

    def columns_with(self, others: Sequence[int], of_candidates: Container[int]) -> dict[int, Column] | None:
        """These columns and the `others`, in one pass over the file.

        None if that cannot be done. Two passes then tell a fault that matters from one that loses details.
        """
        if not self.places or set(self.places) & set(others):
            return None
        try:
            return self._shrunk_table().columns([*others, *self.places], of_candidates=of_candidates)
        except TableError:
            return None

    def read(self, account: Account, is_bounded: bool, columns: Mapping[int, Column] | None) -> Details:
        """For each of the account's rows. Without the `columns`, it reads them."""
        if not (places := self.places):
            return Details(len(account.rows))
        try:
            most_rows = CELLS // len(places) if is_bounded else math.inf
            columns = columns or self._shrunk_table().columns(places, most_rows)
        except TableError as error:
            if self._is_demanded:
                raise
            names = quote_all([self._table.name(at) for at in places])
            account.warnings.append(
                f"Contexts, tags and lengths are lost, as {names} cannot be read. {error}"
            )
            return Details(len(account.rows))
        own_rows = columns[places[0]].rows
        if own_rows is account.rows:
            rows: Ints | slice = slice(None)
            kept = account.keep
        else:  # a row that holds several comparisons is in the account once for each
            rows = np.searchsorted(own_rows, account.rows)
            kept = np.bincount(rows[account.keep], minlength=len(own_rows)) > 0
        labels = {role: _labels(columns[own[0]], role) for role, own in self._labels.items() if own}
        numbers = self._numbers(columns, kept, account)
        known = {role: own for role, own in labels.items() if own.names}
        return Details(len(kept), known, numbers).take(rows)

    def _numbers(self, columns: Mapping[int, Column], kept: Bools, account: Account) -> dict[str, Floats]:
        def read(
            places: Sequence[int], is_demanded: bool, parse: Callable[[Column, Bools], Floats]
        ) -> list[Floats]:
            try:
                return [parse(columns[at], kept & ~columns[at].among(MISSING)) for at in places]
            except TableError as error:
                if is_demanded:
                    raise
                account.notes.append(f"A column that holds more than numbers was not used. {error}")
                for place in places:
                    self._roles.taken.pop(place, None)
                return []

        lengths = read(self._lengths or self._responses, self._needs_lengths, _counts)
        found = dict(zip((LEFT_LENGTH, RIGHT_LENGTH), lengths, strict=False))
        for name, places in (self._named | self._others).items():
            if len(sides := read(places, name in self._named, Column.numbers)) == 2:
                found[COLUMN + name] = (sides[0] - sides[1]).clip(-limits.MAGNITUDE, limits.MAGNITUDE)
            elif sides:
                found[COLUMN + name] = sides[0]
                if name in self._named and not (sides[0] < 0).any():
                    account.warnings.append(
                        f"The column {quote(columns[places[0]].name)} was read as left's number minus"
                        " right's, but it is never negative."
                    )
        return found


def _side_labels(roles: Roles, found: layout.Layout) -> list[tuple[str, str]]:
    """What may mark other columns as left's and right's: first whatever tells those two apart."""
    is_sided = "left" in found.places and "right" in found.places
    if not is_sided and found.kind != layout.WINNERS:
        return []
    one, other = (
        roles.words[found.places[role][0]].split("_")
        for role in (("left", "right") if is_sided else ("winner", "loser"))
    )
    own = [(first, second) for first, second in zip(one, other, strict=False) if first != second][:1]
    usual = [("left", "right"), ("a", "b"), ("1", "2")] if is_sided else [("chosen", "rejected")]
    return [*filter(all, own), *usual]


def _counts(column: Column, where: Bools) -> Floats:
    """A spreadsheet may have grouped their digits. NaN outside `where`."""
    return np.where(where, column.amounts(where), np.nan)


def _labels(column: Column, role: str) -> Labels:
    def tags(cell: str) -> str:
        found = tags_in(column.table.text(cell), column.name)
        return "\n".join(list(dict.fromkeys(filter(None, map(as_id, found))))[: limits.TAGS])

    if role == CONTEXT and "" not in column.cells:
        return Labels(column.cells, column.codes.astype(np.int64))
    own = Labels.of(column.cells if role == CONTEXT else list(map(tags, column.cells)))
    return Labels(own.names, own.codes[column.codes])
