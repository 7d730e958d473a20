"""What each annotator's answers add up to for each candidate."""

from typing import NamedTuple, Self

import numpy as np

from hustings.questions.readings import FOR_LEFT, FOR_RIGHT, ReadingKind, Readings
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.runs import runs

SERIAL_BITS = 23  # enough for `Paper.serial`


class Read(NamedTuple):
    """One entry for each question that is a reading of a candidate, sorted by annotator and candidate."""

    annotator: Ints
    candidate: Ints
    cell: Ints  # counts the different annotators and candidates
    reading: Floats
    times: Floats  # that it was drawn
    row: Ints  # one of the question's

    def select(self, kept: Bools) -> "Read":
        found = Read._make(each[kept] for each in self)
        return found._replace(cell=runs(found.cell)[1])


class Sums(NamedTuple):
    """One entry for each annotator and candidate, sorted by annotator. Each question is one reading."""

    annotator: Ints
    candidate: Ints
    readings: Floats  # how many
    powers: Floats  # [order, entries] the sums of the readings, of their squares, and so on

    @classmethod
    def of(cls, read: Read, order: int) -> Self:
        """With the powers up to `order`."""
        first = np.diff(read.cell, prepend=-1) > 0
        sums = [np.bincount(read.cell, read.times * read.reading**n) for n in range(order + 1)]
        return cls(
            read.annotator[first], read.candidate[first], sums[0].astype(float), np.array(sums[1:], float)
        )

    def select(self, kept: Bools) -> "Sums":
        if kept.all():
            return self
        return Sums(self.annotator[kept], self.candidate[kept], self.readings[kept], self.powers[:, kept])


def read_candidates(
    readings: Readings, retired: Bools, order: int, sizes: Ints | int, counted: Bools | None = None
) -> Read:
    """From the rows that are `usable` for that order. Only the draws of the `counted` rows count."""
    usable_rows = np.flatnonzero(kept := usable(readings, retired, order, sizes))
    readings, annotator = readings.select(kept), readings.annotator[kept]
    rows = readings.rows
    # Each row is an entry for its left side and one for its right, if it has one.
    candidate = np.column_stack([rows["left"], rows["right"]]).ravel()
    entries = np.flatnonzero(candidate >= 0)
    keys = (annotator[entries // 2] * len(retired) + candidate[entries]) << SERIAL_BITS | rows["origin"][
        entries // 2
    ]
    by_key = np.argsort(keys, kind="stable")
    keys, (row, is_right) = keys[by_key], np.divmod(entries[by_key], 2)
    is_repeat = readings.are(ReadingKind.REPEAT)[row]
    is_read = rows["reads"][row] & np.where(is_right, FOR_RIGHT, FOR_LEFT) > 0
    if counted is not None:
        is_read &= counted[usable_rows[row]]

    # A question's reading of a candidate is the mean of its outcomes, and counts again for each repeat.
    firsts = np.diff(keys, prepend=-1) != 0
    keys, question = runs(keys)
    outcomes = np.bincount(question, ~is_repeat)
    reading = np.bincount(question, readings.outcome[row] * (1 - 2 * is_right)) / np.maximum(outcomes, 1)
    times = (np.bincount(question, is_read & ~is_repeat) > 0) + np.bincount(question, is_read & is_repeat)
    kept = (outcomes > 0) & (times > 0)

    keys = keys[kept] >> SERIAL_BITS
    who, what = np.divmod(keys, len(retired))
    return Read(
        who, what, runs(keys)[1], reading[kept], times[kept].astype(float), usable_rows[row[firsts][kept]]
    )


def usable(readings: Readings, retired: Bools, order: int, sizes: Ints | int) -> Bools:
    """[R] the rows that still read a utility, now that questions about each candidate have these `sizes`.

    A retirement spoils the questions that showed the candidate, and in a short list it makes the others too
    large. Comparisons of two other options outlive it. They always read the first moment without bias, and
    the higher ones if they add up to a whole question of the present size.
    """
    kept = readings.are(ReadingKind.COMPARISON, ReadingKind.SCORE, ReadingKind.REPEAT)
    if not retired.any():
        return kept
    question, gone = readings.question, readings.showing(retired)
    is_whole = options_shown(readings, ~retired) == sizes_now(readings, sizes)
    is_intact = np.bincount(question, gone)[question] == 0
    # A repeat counts only if the answer that it repeats does.
    is_pairwise = readings.are(ReadingKind.COMPARISON, ReadingKind.REPEAT)
    return np.asarray(kept & np.where(is_pairwise, ~gone & (is_whole | (order == 1)), is_intact & is_whole))


def options_shown(readings: Readings, among: Bools) -> Ints:
    """[R] how many of the options of each row's question are among those candidates."""
    sides = np.array([readings.rows["left"], readings.rows["right"]])
    keys = np.unique((readings.question * len(among) + sides)[np.append(among, False)[sides]])
    return np.bincount(keys // len(among), minlength=len(readings))[readings.question]


def sizes_now(readings: Readings, sizes: Ints | int) -> Ints | int:
    """For each row, from one size for each candidate or for all."""
    return sizes if isinstance(sizes, int) else sizes[readings.rows["left"]]


def too_brief(share: float) -> list[str]:
    """A warning, if that share of annotators with too few readings is large."""
    if share < 0.05:
        return []
    return [
        f"{share:.0%} of annotators have answered too little to show how much they disagree."
        " The bounds allow for whatever it may be."
    ]
