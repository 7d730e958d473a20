"""Imports, and their answers: chunks of packed records with the study's own numbers, and their details."""

import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, delete, func, insert, select, update

from hustings.stats.leaderboard.details import Answers, Details
from hustings.stats.leaderboard.tally import RECORD, Records
from hustings.store import annotators, audits, catalog, rows, studies
from hustings.store.rows import AnyRow
from hustings.store.studies import StudyRecord
from hustings.store.tables import comparisons, imports

CHUNK = 20_000
BOTH_BAD = 2
"""The stored `choice` of a tie that said so. Only `stored` gives it back: for all else it is a tie."""


def begin(
    connection: Connection, study: StudyRecord, source: str | None, automatic: bool, sided: bool
) -> int:
    """The number of a new import, which is unfinished until it has a position. The study must be locked."""
    row = {"study": study.key, "number": study.next_import, "source": source, "created_at": time.time()}
    connection.execute(insert(imports), row | {"automatic": automatic, "sided": sided})
    studies.change(connection, study, next_import=study.next_import + 1)
    return study.next_import


def finish(connection: Connection, study: StudyRecord, number: int, position: int) -> bool:
    """Give it its position in the log. False if it has been removed."""
    return (
        connection.execute(
            update(imports)
            .filter_by(study=study.key, number=number)
            .values(position=position, wording=study.wording)
        ).rowcount
        > 0
    )


def packed(answers: Answers) -> dict[str, bytes | None]:
    """The columns of a chunk that holds them."""
    return {"records": answers.records.tobytes(), "details": answers.details.pack()}


def add_answers(connection: Connection, study: StudyRecord, number: int, answers: Answers) -> None:
    last = connection.scalar(select(func.max(comparisons.c.chunk)).filter_by(study=study.key))
    for chunk, start in enumerate(range(0, len(answers), CHUNK), 0 if last is None else last + 1):
        row = {"study": study.key, "chunk": chunk, "import_number": number}
        connection.execute(insert(comparisons), row | packed(answers.take(slice(start, start + CHUNK))))


def finished(connection: Connection, study: StudyRecord) -> Sequence[AnyRow]:
    """Their rows, oldest first, each with the count of its `answers`."""
    size = select(func.coalesce(func.sum(func.length(comparisons.c.records)), 0) // RECORD.itemsize)
    size = size.filter_by(study=study.key).where(comparisons.c.import_number == imports.c.number)
    query = select(imports, size.scalar_subquery().label("answers")).where(imports.c.study == study.key)
    return connection.execute(query.where(imports.c.position.is_not(None)).order_by(imports.c.number)).all()


def import_stamp(row: AnyRow) -> str:
    """Tells an import from those of other studies, as an id does a ballot. A restored study keeps it."""
    return f"import-{row.number}-{round(row.created_at * 1e6):x}"


def numbers(connection: Connection, study: StudyRecord) -> set[int]:
    """Of those that are finished."""
    query = select(imports.c.number).filter_by(study=study.key).where(imports.c.position.is_not(None))
    return set(connection.scalars(query))


def exist(connection: Connection, study: StudyRecord) -> bool:
    """Whether any holds people's answers."""
    theirs = comparisons.c.import_number.in_(
        select(imports.c.number).filter_by(study=study.key, automatic=False)
    )
    query = select(comparisons.c.chunk).filter_by(study=study.key).where(theirs)
    return connection.scalar(query.limit(1)) is not None


def sources(connection: Connection, study: StudyRecord) -> dict[str, bool]:
    """The names of the finished ones, oldest first, each with whether it is an automatic judge."""
    query = (
        select(imports.c.source, imports.c.automatic).filter_by(study=study.key).order_by(imports.c.number)
    )
    found = connection.execute(query.where(imports.c.position.is_not(None), imports.c.source.is_not(None)))
    return {row.source: row.automatic for row in found}


def chunks(connection: Connection, study: StudyRecord, *conditions: Any) -> Iterator[tuple[int, Records]]:
    query = select(comparisons.c.chunk, comparisons.c.records).filter_by(study=study.key).where(*conditions)
    for chunk, data in rows.stream(connection, query.order_by(comparisons.c.chunk), at_once=8):
        yield chunk, np.frombuffer(data, RECORD)


def detailed_chunks(
    connection: Connection, study: StudyRecord, *conditions: Any
) -> Iterator[tuple[int, Answers]]:
    query = (
        select(*comparisons.c["chunk", "records", "details"]).filter_by(study=study.key).where(*conditions)
    )
    for chunk, data, details in rows.stream(connection, query.order_by(comparisons.c.chunk), at_once=8):
        records = np.frombuffer(data, RECORD)
        yield chunk, Answers(records, Details.unpack(details, len(records)))


def stored(connection: Connection, study: StudyRecord, number: int) -> Iterator[Answers]:
    """An import's answers, a chunk at a time."""
    return (each for _, each in detailed_chunks(connection, study, comparisons.c.import_number == number))


def as_ties(answers: Answers) -> Answers:
    """It changes them in place."""
    answers.records["choice"][answers.records["choice"] == BOTH_BAD] = 0
    return answers


def erase(connection: Connection, study: StudyRecord, people: Collection[int]) -> None:
    kept = {
        chunk: packed(answers.take(~theirs))
        for chunk, answers in detailed_chunks(connection, study)
        if (theirs := np.isin(answers.records["annotator"], list(people))).any()
    }
    for chunk, columns in kept.items():
        connection.execute(update(comparisons).filter_by(study=study.key, chunk=chunk).values(**columns))


class Leftovers(NamedTuple):
    """What removing an import would leave without a use."""

    others: set[int]  # the finished imports that stay
    people: list[int]  # whom only imports named, and none of those does
    named: set[int]  # the candidates that those name, and which therefore stay


def leftovers(connection: Connection, study: StudyRecord, number: int) -> Leftovers | None:
    """None if there is no such import. This reads all the others, so it is not for the writer."""
    if connection.scalar(select(imports.c.number).filter_by(study=study.key, number=number)) is None:
        return None
    people, named = annotators.brought_by_imports(connection, study), set[int]()
    for _, records in chunks(connection, study, comparisons.c.import_number != number):
        people.difference_update(np.unique(records["annotator"]).tolist())
        named.update(np.union1d(records["left"], records["right"]).tolist())
    return Leftovers(numbers(connection, study) - {number}, sorted(people), named)


def withdraw(connection: Connection, study: StudyRecord, number: int, named: set[int]) -> None:
    """Make a finished import unfinished. Its answers go, and its candidates but for those still `named`."""
    row = update(imports).filter_by(study=study.key, number=number).where(imports.c.position.is_not(None))
    if not connection.execute(row.values(position=None)).rowcount:
        return
    connection.execute(delete(comparisons).filter_by(study=study.key, import_number=number))
    unused = catalog.brought_by_imports(connection, study).difference(
        named, *(each.members for each in audits.history(connection, study.key))
    )
    catalog.remove_candidates(connection, study, unused)
    studies.change(
        connection, study, past=True, catalog=True, candidate_count=study.candidate_count - len(unused)
    )


def remove_people(connection: Connection, study: StudyRecord, people: Collection[int]) -> None:
    """Some of `Leftovers.people`, but for any who have since arrived, been invited or been excluded."""
    for part in rows.parts(people):
        annotators.remove(connection, study, annotators.brought_by_imports(connection, study, part))
        studies.change(connection, study)  # so that an import which has enrolled them looks again


def forget(connection: Connection, study: StudyRecord, number: int) -> None:
    """Remove an unfinished import, once it has left nobody behind."""
    connection.execute(delete(imports).filter_by(study=study.key, number=number, position=None))


def remove_unfinished(connection: Connection) -> bool:
    """Those of every study, and whether there were any. One under way on another replica starts again."""
    unfinished = select(imports.c.study, imports.c.number).where(imports.c.position.is_(None))
    found = connection.execute(unfinished.order_by(imports.c.study)).all()
    for key, number in found:
        if studies.counters(connection, key, lock=True) and connection.scalar(
            unfinished.filter_by(study=key, number=number)
        ):
            study = studies.load(connection, key)
            left = leftovers(connection, study, number)
            remove_people(connection, study, left.people if left else ())
            forget(connection, study, number)
    return bool(found)
