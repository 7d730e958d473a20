"""What looks wrong in a file that could be read."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from hustings.formats.comparisons import layout
from hustings.formats.comparisons.sheet import LEFT, RIGHT, Games, Sheet, Whole
from hustings.formats.comparisons.verdicts import TIE_WORDS, USUAL
from hustings.formats.tables.cells import TableError, column_key, quote
from hustings.formats.tables.roles import Roles

ONE_SIDED, FEWEST_TO_TELL = 0.85, 10
MANY_FOR_ONE = 100  # answers
_TELLING = {
    "criterion|criteria|dimension|aspect|attribute|metric|axis|quality|trait": "The rows were pooled over {}."
    " If it names different questions, choose one with `--where COLUMN=VALUE`, or rank each with"
    " `--split COLUMN`.",
    "(is_|was_|order_|sides?_|positions?_)?(swap(ped)?|flip(ped)?|reversed)": "The column {} was not used."
    " If the verdicts are about the sides as they were shown, the rows that it marks were read backwards.",
    "(is_|has_)?(flagged|finished|completed?|consent(ed)?|test|preview|duplicate|anonymous)": "The column {}"
    " was not used. If some of its rows should not count, choose with `--where COLUMN=VALUE`.",
}
"""Unused columns that may change what the rows mean."""
_PERHAPS_COUNT = (
    "num|number|nb|total|sum|amount|qty|quantity|size|len|repeats|reps|games|matches|trials|responses|w|0"
    "|anzahl|gewicht|nombre|poids|cantidad|peso"
)
_NO_COUNT = "(.+_)?(id|index|year|season|round|turn|date|time|timestamp|tstamp)"
_AMOUNT = re.compile(r"\d+([.,]\d+)?")


def one_sided(outcomes: Whole) -> list[str]:
    wins = {"first": int((outcomes == LEFT).sum()), "second": int((outcomes == RIGHT).sum())}
    decided = sum(wins.values())
    return [
        f"The {side} side won {own:,} of {decided:,} decided comparisons. Unless the better candidate was"
        " always put there, the judges favour a position, or the outcomes are coded otherwise."
        for side, own in wins.items()
        if decided >= FEWEST_TO_TELL and own >= ONE_SIDED * decided
    ]


def lone_annotator(names: Sequence[str], answers: int) -> list[str]:
    if len(names) != 1 or answers < MANY_FOR_ONE:
        return []
    return [
        f"All answers are by {quote(names[0])}, who counts as one person of many. If that is an automatic"
        " judge, give `--automatic`."
    ]


def unheeded(roles: Roles) -> list[str]:
    return [
        warning.format(quote(roles.names[place]))
        for pattern, warning in _TELLING.items()
        for place in _unused(roles, pattern)
    ]


def unheeded_words(sheet: Sheet) -> list[str]:
    """A column under an unknown name may void rows, or hold the verdicts where no other does."""
    roles, table = sheet.account.roles, sheet.account.table
    telling = dict.fromkeys(["rejected", "spam"], "To leave such rows out, give `--where COLUMN!=VALUE`.")
    if sheet.layout.kind == layout.WINNERS:
        telling |= dict.fromkeys(TIE_WORDS, "If it marks ties, give it as `--tie COLUMN`.")
    if sheet.layout.kind == layout.SCORES:
        telling |= dict.fromkeys([*TIE_WORDS, *USUAL], "If it says who won, give it as `--winner COLUMN`.")
    return [
        f"The column {quote(roles.names[place])} was not used, but holds {quote(word)}."
        f" {telling[column_key(word)]}"
        for place in _unused(roles)
        if (word := next((cell for cell in table.first_cells(place) if column_key(cell) in telling), ""))
    ]


def unheeded_counts(sheet: Sheet, games: Games) -> list[str]:
    """A table of totals has each outcome of a pair once, and a column of numbers under whatever name.

    If that name is a usual one for counts, and for other things too, this raises `TableError`.
    """
    roles, table = sheet.account.roles, sheet.account.table
    if {"count", "weight", "left_wins", "wins"} & sheet.layout.places.keys():
        return []
    likely, unlikely = _unused(roles, _PERHAPS_COUNT), roles.matches(_NO_COUNT)
    places = [
        place
        for place in _unused(roles)
        if place not in unlikely and _may_count(table.first_cells(place), place in likely)
    ]
    if not places or not _are_distinct(games):
        return []
    doubts = {
        place: f"No two rows are alike, so {quote(roles.names[place])} may say how much each counts. Give it"
        " as `--count COLUMN` or `--weight COLUMN`, or else give `--ignore COLUMN`."
        for place in places
    }
    for place in doubts.keys() & likely:
        raise TableError(doubts[place])
    return list(doubts.values())[:1]


def _unused(roles: Roles, pattern: str = ".*") -> list[int]:
    return [place for place in roles.matches(pattern) if place not in roles.choosing]


def _may_count(cells: list[str], is_named_so: bool) -> bool:
    """Whether they are amounts that differ, and neither flag the rows nor number them."""
    if not cells:  # Parquet has no sample
        return is_named_so
    if set(cells) <= {"0", "1"} or not all(map(_AMOUNT.fullmatch, cells)):
        return False
    steps = np.diff([float(cell.replace(",", ".")) for cell in cells])
    return bool(steps.any() and (steps != 1).any())


def _are_distinct(games: Games) -> bool:
    """Whether no two of the first rows say the same."""
    first, rows = games.take(np.arange(min(len(games.source), 10_000))), dict[int, list[Any]]()
    value = first.outcome if first.value is None else np.nan_to_num(first.value)
    for row, *game in zip(first.source, first.left, first.right, first.outcome, value, strict=True):
        rows.setdefault(row, []).extend(game)
    return len(set(map(tuple, rows.values()))) == len(rows)
