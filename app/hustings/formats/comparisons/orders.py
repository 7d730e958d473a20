"""The layouts whose rows hold several comparisons: orders, and bests and worsts."""

import json
import re
from collections.abc import Iterator

import numpy as np

from hustings.formats.comparisons.sheet import TIE, Games, Sheet
from hustings.formats.tables.column import Column
from hustings.formats.tables.roles import words
from hustings.stats.arrays import Bools, Ints

Tiered = tuple[Ints, Ints, Ints]
"""[R] places of rows, [R, K] their candidates or -1, and [R, K] the tier of each, from 0 for the best."""
_NOBODY = {"", "skipped", "undervote", "overvote"}  # as records of ranked ballots mark an empty place


def ranks(sheet: Sheet) -> Games:
    columns = sheet.several("ranks")
    items = _items(sheet, columns)
    _warn_of_numbers(sheet)
    tiers = np.broadcast_to(np.arange(items.shape[1]), items.shape)
    return _pairs(sheet, [(np.flatnonzero(sheet.keep), items[sheet.keep], tiers[sheet.keep])], has_ties=True)


def _warn_of_numbers(sheet: Sheet) -> None:
    if sheet.account.table.format != "preflib" and all(map(str.isdigit, sheet.candidates.numbers)):
        sheet.account.warnings.append(
            "The numbers were read as the ids of the candidates in first place, second place and so on."
            " If they are the places that each candidate was given, the result is wrong."
        )


def choices(sheet: Sheet) -> Games:
    """As in a study's own questions, the best beats the others, and they beat the worst."""
    ends = {role: tier for role, tier in (("best", 0), ("worst", 2)) if role in sheet}
    for role in ends:
        sheet.blank(sheet[role], ~sheet[role].filled())
    items = _items(sheet, sheet.several("items"))
    tiers = np.ones_like(items)
    for role, tier in ends.items():
        chosen = _chosen(sheet, sheet[role], items)
        sheet[role].refuse(sheet.keep & (chosen & (tiers == 0)).any(axis=1), "is the row's best too")
        tiers[chosen] = tier
    return _pairs(sheet, [(np.flatnonzero(sheet.keep), items[sheet.keep], tiers[sheet.keep])], has_ties=False)


def _items(sheet: Sheet, columns: list[Column]) -> Ints:
    items = np.column_stack(
        [each.ids(sheet.candidates.number, sheet.keep & ~each.among(_NOBODY)) for each in columns]
    )
    ordered = np.sort(items, axis=1)
    twice = ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any(axis=1)
    columns[0].refuse(twice, "starts a row that has a candidate twice")
    return items


def _chosen(sheet: Sheet, column: Column, items: Ints) -> Bools:
    """[R, K] which item the column names: by its id, or else throughout by its column, as `Item3` or `3`."""
    keep = sheet.keep
    by_id = (items == column.ids(sheet.candidates.find, keep)[:, None]) & (items >= 0)
    places = {
        name: place
        for place, each in enumerate(sheet.several("items"))
        for name in (words(each.name), *re.findall(r"\d+$|(?<=_)[a-z]$", words(each.name)))
    }
    place = column.read(lambda cell: places.get(words(cell.removesuffix(".0")), -1), keep, -1)
    by_place = (np.arange(items.shape[1]) == place[:, None]) & (items >= 0)
    if not by_id.any(axis=1)[keep].all() and by_place.any(axis=1)[keep].all():
        return np.asarray(by_place)
    column.refuse(keep & ~by_id.any(axis=1), "is not one of the row's items")
    return np.asarray(by_id)


def orders(sheet: Sheet) -> Games:
    column = sheet["order"]
    sheet.blank(column, ~column.filled())
    parsed: list[list[tuple[int, int]]] = []
    # A plain list under `order` is as likely the order in which things were shown.
    may_be_list = bool(sheet.named.order) or words(column.name) != "order"

    def parse(cell: str) -> int:
        tiers = _tiers(column.table.text(cell), may_be_list)
        parsed.append(
            [(sheet.candidates.number(name), tier) for tier, names in enumerate(tiers) for name in names]
        )
        if len(dict(parsed[-1])) < len(parsed[-1]):
            raise ValueError("has a candidate twice")
        return len(parsed) - 1

    which = column.read(parse, sheet.keep, -1)
    _warn_of_numbers(sheet)
    lengths = np.array([*map(len, parsed), 0])
    sheet.check_size(float((lengths * (lengths - 1.0) / 2)[which].sum()))
    if len(set(lengths[:-1].tolist()) | {len(sheet.candidates.numbers)}) > 1:
        sheet.account.notes.append("An order says nothing of the candidates that it leaves out.")

    def by_length() -> Iterator[Tiered]:
        for length in np.unique(lengths[lengths > 0]):
            own, rows = np.flatnonzero(lengths == length), np.flatnonzero(lengths[which] == length)
            entries = np.array([parsed[each] for each in own])[np.searchsorted(own, which[rows])]
            yield rows, entries[..., 0], entries[..., 1]

    return _pairs(sheet, list(by_length()), has_ties=True)


def _tiers(text: str, may_be_list: bool) -> list[list[str]]:
    if not text.startswith("["):
        if ">" in text or ("=" in text and "<" not in text):
            return [tier.split("=") for tier in text.split(">")]
        if not (mark := next((mark for mark in ";|," if mark in text), None)):
            raise ValueError('is not an order like A > B = C or ["A", ["B", "C"]]')
        if not may_be_list:
            raise ValueError("may be an order of showing. If it is from the best down, give `--order COLUMN`")
        return [[name] for name in text.removesuffix(mark).split(mark)]
    if '"' not in text:  # a list as Python prints it
        text = text.replace("'", '"')
    try:
        tiers = [each if isinstance(each, list) else [each] for each in json.loads(text, parse_int=str)]
    except (ValueError, RecursionError):
        tiers = [[None]]
    if not all(isinstance(name, str) for tier in tiers for name in tier):
        raise ValueError('is not JSON like ["A", ["B", "C"]]')
    return tiers


def _pairs(sheet: Sheet, groups: list[Tiered], has_ties: bool) -> Games:
    """Every two candidates of a row. Two in one tier tie, or else are not compared."""
    sheet.check_size(sum(items.size * (items.shape[1] - 1) / 2 for _, items, _ in groups))
    parts = [np.zeros((4, 0), np.int64)]
    for rows, items, tiers in groups:
        first, second = np.triu_indices(items.shape[1], 1)
        left, right, outcome = items[:, first], items[:, second], np.sign(tiers[:, second] - tiers[:, first])
        says = (left >= 0) & (right >= 0) & (has_ties | (outcome != TIE))
        parts.append(np.array([rows[says.nonzero()[0]], left[says], right[says], outcome[says]]))
    source, left, right, outcome = np.hstack(parts)
    sheet.account.leave_out(np.bincount(source, minlength=len(sheet.keep)) == 0, "fewer than two candidates")
    return Games(source, left, right, outcome).take(np.argsort(source, kind="stable"))
