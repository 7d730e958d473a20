"""Telling that a file holds answers that a study has already, which importing it would count twice."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from hustings.schemas.problem import Problem
from hustings.stats.leaderboard.details import CONTEXT, Answers
from hustings.stats.leaderboard.tally import RECORD
from hustings.store import ballots, imports
from hustings.store.studies import StudyRecord

Rows = NDArray[np.bytes_]
TELLING = 20
"""A run of this many answers that recurs in the same order is no accident."""


def refuse_own_export(connection: Connection, study: StudyRecord, origins: Collection[str]) -> None:
    """If any of the file's rows comes from one of the study's imports or ballots."""
    stamps = set(map(imports.import_stamp, imports.finished(connection, study)))
    if not stamps.isdisjoint(origins) or ballots.any_exists(connection, study, origins):
        detail = "The file is an export of this study, which has those answers already."
        raise Problem(409, "already_imported", detail)


def refuse_repeat(
    connection: Connection, study: StudyRecord, earlier: Sequence[int], answers: Answers, is_whole: bool
) -> None:
    """If the file is one of the `earlier` imports in any order, a part of one, or one that has grown.

    `answers` are those of the annotators whom the study has, since an earlier import may have lost some by
    erasure. `is_whole` if that is all of the file.
    """
    for number in earlier:
        before = imports.as_ties(Answers.joined(list(imports.stored(connection, study, number))))
        by_context = all(CONTEXT in each.details.labels for each in (before, answers))
        stored, given = (_rows(each, by_context) for each in (before, answers))
        if _same(stored, given) or _holds(given, stored) or (is_whole and _holds(stored, given)):
            raise Problem(
                409,
                "already_imported",
                f"The file repeats the answers of import {number}. Undo that first if the file has grown"
                " since, or give `again=true` (`--again`) if people really gave the same answers twice.",
            )


def _rows(answers: Answers, by_context: bool) -> Rows:
    """Each answer as bytes, so that values which are NaN compare as equal."""
    rows = answers.records
    if by_context:
        contexts, rows = (
            answers.details.label(CONTEXT),
            np.empty(len(rows), [("record", RECORD), ("context", "i8")]),
        )
        rows["record"], rows["context"] = answers.records, contexts.each(list(map(hash, contexts.names)), 0)
    return rows.view(f"S{rows.itemsize}")


def _same(one: Rows, other: Rows) -> bool:
    return 0 < len(one) == len(other) and np.array_equal(np.sort(one), np.sort(other))


def _holds(whole: Rows, part: Rows) -> bool:
    return len(whole) > len(part) >= TELLING and part.tobytes() in whole.tobytes()
