"""Reading what it takes to judge how annotators answer. Those who are excluded are read too."""

from collections.abc import Collection, Iterator

import numpy as np
from sqlalchemy import Connection, func, select

from hustings.questions.readings import Readings
from hustings.stats.arrays import Bools
from hustings.store import bulk, log, rows
from hustings.store.log import Group
from hustings.store.studies import StudyRecord
from hustings.store.tables import annotators, ballots, texts

_ANSWERS = 50_000  # that are read at once, on average


def answered_since(
    connection: Connection, study: StudyRecord, position: int
) -> Iterator[tuple[Readings, Bools]]:
    """In chunks, all readings of everyone who has, and for each of their ballots whether it is `timed`."""
    numbers = sorted(log.answered_since(connection, study.key, position))
    query = select(*ballots.c["annotator", "readings", "timed"]).where(log.LISTED)
    query = query.order_by(ballots.c.annotator, ballots.c.number)
    at_once = 1 + _ANSWERS // (10 + study.answers // (study.annotators + 1))
    for start in range(0, len(numbers), at_once):
        found = connection.execute(query, {"study": study.key, "numbers": numbers[start : start + at_once]})
        owners, packed, timed = zip(*found, strict=True)
        yield Readings.gather(owners, packed), np.array(timed, bool)


def text_lengths(connection: Connection, study: int, subjects: Collection[int]) -> dict[int, int]:
    """In characters, as each was first worded."""
    query = select(texts.c.subject, func.coalesce(func.length(texts.c.text), 0)).filter_by(study=study)
    return {
        subject: length
        for part in rows.parts(subjects)
        for subject, length in connection.execute(
            query.where(texts.c.subject.in_(part)).order_by(texts.c.subject, texts.c.since.desc())
        )
    }


def members_among(
    connection: Connection, study: int, group: Group, numbers: Collection[int]
) -> dict[int, str]:
    """The ids, by number and in that order, of those who count in results about the `group`."""
    query = select(*annotators.c["number", "id"]).order_by(annotators.c.number)
    query = query.where(bulk.among(annotators.c.number, "numbers"), *log.members(group))
    return dict(connection.execute(query, {"study": study, "numbers": list(numbers)}).all())


def excluded(connection: Connection, study: int) -> list[int]:
    """Their numbers."""
    return list(connection.scalars(select(annotators.c.number).filter_by(study=study, excluded=True)))
