"""Files of past comparisons and ratings."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np

from hustings.formats.comparisons.columns import Column, read_columns
from hustings.formats.comparisons.layout import ORIGINS, find_columns, is_header
from hustings.formats.comparisons.unpacking import unpacked
from hustings.formats.tables import TableError, column_key, read_table
from hustings.schemas import limits
from hustings.schemas.common import normal_id
from hustings.schemas.imports import Columns
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.leaderboard.tally import RECORD, ZERO, Records

SKIP = 2.0
OUTCOMES = {
    **dict.fromkeys(["left", "model_a"], 1.0),
    **dict.fromkeys(["right", "model_b"], -1.0),
    **dict.fromkeys(["tie", "tie_(bothbad)", "both_bad", "draw"], 0.0),
    "skip": SKIP,
}
LETTERS = {"a": 1.0, "b": -1.0}
"""These name a side only in a file where no candidate is called so."""


@dataclass(frozen=True)
class Comparisons:
    """A file's answers. The records number candidates and annotators by their places in these lists."""

    candidates: list[str]
    texts: dict[str, str]
    annotators: list[str]
    records: Records
    skipped: dict[str, int]
    """How many rows were left out, by reason."""
    origins: list[str]
    """In Hustings' own export, the ids of the ballots and the stamps of the imports."""


def read_comparisons(
    file: IO[bytes],
    named: Columns,
    known: Container[str] | None = None,
    most_rows: float = math.inf,
    scale: Sequence[str] = (),
) -> Comparisons:
    """Read a file in any known layout, or raise `TableError` with the row, column and value at fault.

    If there are `known` candidates, any other is a fault. So is a rating off the labels of any `scale`.
    """
    table = read_table(file, lambda keys: is_header(keys, named))
    return interpret(read_columns(table, find_columns(table, named), most_rows), known, scale)


def interpret(
    columns: dict[str, Column], known: Container[str] | None = None, scale: Sequence[str] = ()
) -> Comparisons:
    """The answers in some columns, given by their roles in one of the layouts."""
    columns = unpacked(columns)
    size = len(next(iter(columns.values())).codes)
    keep, skipped = np.ones(size, bool), dict[str, int]()

    def skip(rows: Bools, reason: str) -> None:
        if number := int((rows & keep).sum()):
            skipped[reason] = skipped.get(reason, 0) + number
            keep[rows] = False

    if "valid" in columns:
        skip(~columns["valid"].truths(keep), "marked invalid")
    if "type" in columns:
        skip(columns["type"].among(["pick", "direction"]), "not a pair")
        if "winner" in columns:
            skip(columns["winner"].among(["skip"]), "answered with skip")

    names: dict[str, int] = {}
    records = np.zeros(size, RECORD)
    records["value"] = np.nan
    sides = [columns.get(role) for role in (("winner", "loser") if "loser" in columns else ("left", "right"))]
    left, right = sides
    paired = keep & (left is not None)
    if left and right:
        if "candidate" in columns and "rating" in columns:
            paired &= left.filled() | right.filled()
        first, second = left.ids(names, paired, known), right.ids(names, paired, known)
        if "value" in columns:
            required = "winner" not in columns
            records["value"] = columns["value"].numbers(paired & (required | columns["value"].filled()))
        choice = _choices(columns, names, first, second, records["value"], paired)
        records["left"], records["right"], records["choice"] = first, second, choice
        skip(choice == SKIP, "answered with skip")
        skip(paired & (first == second), "a candidate against itself")
    if (rated := keep & ~paired).any():
        records["left"][rated], records["right"][rated] = (
            columns["candidate"].ids(names, rated, known)[rated],
            ZERO,
        )
        records["value"][rated] = _ratings(columns["rating"], rated, scale)[rated]
    if len(names) > limits.CANDIDATES:
        raise TableError(f"The file names {len(names):,} candidates; the limit is {limits.CANDIDATES:,}.")

    annotators: dict[str, int] = {}
    who = columns.get("annotator")
    records["annotator"] = who.ids(annotators, keep & who.filled()) if who else -1
    texts = _texts(columns, list(names), records, keep)
    records = records if keep.all() else records[keep]
    origins = [
        columns[role].table.text(each) for role in ORIGINS if role in columns for each in columns[role].cells
    ]
    return Comparisons(
        _renumber(records, list(names)),
        texts,
        list(annotators),
        records,
        skipped,
        list(filter(_storable, origins)),
    )


def _ratings(column: Column, where: Bools, scale: Sequence[str]) -> Floats:
    ratings, top = column.numbers(where), len(scale) - 1
    if scale:
        cause = (
            f"is off the study's scale, which starts at 0 ({scale[0]!r}) and ends at {top} ({scale[-1]!r})"
        )
        column.refuse(where & ((ratings < 0) | (ratings > top)), cause)
    return ratings


def _choices(
    columns: dict[str, Column], names: dict[str, int], left: Ints, right: Ints, value: Floats, where: Bools
) -> Floats:
    """1, -1, 0 or `SKIP` for each row, and 0 outside `where`."""
    tied = columns["tied"].truths(where) if "tied" in columns else np.zeros_like(where)
    if "loser" in columns:
        return (where & ~tied).astype(float)
    if "left_won" in columns:
        left_won, right_won = (
            columns[role].truths(where).astype(float) for role in ("left_won", "right_won")
        )
        cause = "leaves no single outcome: exactly one of the row's winner columns must be 1"
        columns["left_won"].refuse(where & (left_won + right_won + tied != 1), cause)
        return np.asarray(left_won - right_won)
    choice, implied = np.zeros(len(where)), ~np.isnan(value)
    if winner := columns.get("winner"):
        implied &= ~winner.filled()
        words = OUTCOMES | {columns["left"].key: 1.0, columns["right"].key: -1.0}
        choice = _winners(winner, words, names, left, right, where & ~implied)
    choice[implied] = np.sign(value[implied])
    return choice


def _winners(
    winner: Column, words: dict[str, float], names: dict[str, int], left: Ints, right: Ints, where: Bools
) -> Floats:
    """A column that names sides or candidates. Candidates may be called `left` or `tie`.

    So it names sides if it holds nothing else, unless it is Crowd-Kit's `label`. Otherwise a word means
    a candidate whenever there is one of that name.
    """
    only_words = winner.key != "label" and winner.among(words.keys() - LETTERS)[where].all()
    if only_words:
        return winner.read(lambda cell: words[column_key(cell)], where, 0.0)
    named = winner.read(lambda cell: names.get(normal_id(winner.table.text(cell)), -1), where, -1)
    words = words | ({} if any(name.lower() in LETTERS for name in names) else LETTERS)
    choice = winner.read(lambda cell: words.get(column_key(cell), np.nan), where & (named < 0), np.nan)
    choice = np.select([~where, named == left, named == right], [0, 1, -1], choice)
    cause = "is not an outcome. Use left, right, tie, both_bad, skip or one of the row's two candidates"
    winner.refuse(np.isnan(choice), cause)
    return choice


def _texts(columns: dict[str, Column], names: list[str], records: Records, where: Bools) -> dict[str, str]:
    """All Our Ideas gives each candidate's text beside its id."""
    texts = {}
    for role, side in (("winner_text", "left"), ("loser_text", "right")):
        if column := columns.get(role):
            unfit = np.array(
                [len(cell) > limits.TEXT_LENGTH or not _storable(cell) for cell in column.cells], bool
            )
            column.refuse(where & unfit[column.codes], "is too long, or is not text")
            candidates, rows = np.unique(records[side][where], return_index=True)
            for candidate, code in zip(candidates, column.codes[where][rows], strict=True):
                texts[names[candidate]] = column.table.text(column.cells[code])
    return texts


def _storable(text: str) -> bool:
    return "\0" not in text and text.encode(errors="ignore").decode() == text


def _renumber(records: Records, names: list[str]) -> list[str]:
    """Number the candidates that the records use in sorted order, whatever the order of the rows."""
    used = np.zeros(ZERO + 1, bool)
    used[records["left"]] = used[records["right"]] = True
    order = sorted(np.flatnonzero(used[:ZERO]).tolist(), key=names.__getitem__)
    number = np.full(ZERO + 1, ZERO, np.int32)
    number[order] = np.arange(len(order))
    records["left"], records["right"] = number[records["left"]], number[records["right"]]
    return [names[old] for old in order]
