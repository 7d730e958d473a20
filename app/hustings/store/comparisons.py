"""Imported comparisons, stored as chunks of packed records with the study's own numbers."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import Connection, func, insert, select, update

from hustings.stats.leaderboard.tally import ANONYMOUS, RECORD, Records
from hustings.store.log import Group, members
from hustings.store.tables import annotators, comparisons

CHUNK = 20_000


def add(connection: Connection, study: int, records: Records) -> None:
    last = connection.scalar(select(func.max(comparisons.c.chunk)).where(comparisons.c.study == study))
    for chunk, start in enumerate(range(0, len(records), CHUNK), 0 if last is None else last + 1):
        data = records[start : start + CHUNK].tobytes()
        connection.execute(insert(comparisons), {"study": study, "chunk": chunk, "records": data})


def exist(connection: Connection, study: int) -> bool:
    return connection.scalar(select(comparisons.c.chunk).filter_by(study=study).limit(1)) is not None


def load(connection: Connection, study: int, group: Group) -> Records:
    """Those that count in a result about `group`. A row without an annotator is in no subgroup."""
    records = np.frombuffer(b"".join(chunk.tobytes() for _, chunk in _chunks(connection, study)), RECORD)
    if not len(records):
        return records
    counted = connection.scalars(
        select(annotators.c.number).where(annotators.c.study == study, *members(group))
    )
    return records[np.isin(records["annotator"], [*counted, *([] if group else [ANONYMOUS])])]


def erase(connection: Connection, study: int, annotator: int) -> None:
    kept = {
        chunk: records[~theirs].tobytes()
        for chunk, records in _chunks(connection, study)
        if (theirs := records["annotator"] == annotator).any()
    }
    for chunk, data in kept.items():
        connection.execute(update(comparisons).filter_by(study=study, chunk=chunk).values(records=data))


def _chunks(connection: Connection, study: int) -> Iterator[tuple[int, Records]]:
    query = (
        select(comparisons.c.chunk, comparisons.c.records)
        .filter_by(study=study)
        .order_by(comparisons.c.chunk)
    )
    for chunk, data in connection.execute(query, execution_options={"yield_per": 8}):
        yield chunk, np.frombuffer(data, RECORD)
