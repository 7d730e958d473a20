"""Reading the log of answers, always by whole annotators."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter
from typing import Any

import numpy as np
from sqlalchemy import BigInteger, Connection, Select, Text, and_, bindparam, cast, func, select

from hustings.questions.readings import ROW, SEPARATOR, STANDING, Readings, cell_of
from hustings.stats.disclosure import Cell
from hustings.stats.disclosure import Group as Group
from hustings.stats.raking import Weights
from hustings.store import bulk
from hustings.store.direct import Direct
from hustings.store.rows import parts, stream
from hustings.store.tables import annotators, ballots

_CHUNK_BYTES = 2**22
_FEW = 1_000  # changes that are fetched in one go
EVERYONE = range(2**31 - 1)  # annotators, by number
LISTED = bulk.among(ballots.c.annotator, "numbers")
"""Whether a ballot is by one of the annotators in the parameters `study` and `numbers`."""


def members(group: Group) -> list[Any]:
    """Conditions on `annotators` for those who count in a result about `group`."""
    return [
        ~annotators.c.excluded,
        *(annotators.c.fields[place].as_string() == value for place, value in group),
    ]


_THEIRS = annotators.c.study == ballots.c.study, annotators.c.number == ballots.c.annotator
_PERSON = (
    func.coalesce(annotators.c.client, "")
    + SEPARATOR
    + func.coalesce(cast(annotators.c.fields, Text), "null")
)
"""An entry of `Readings.people`: the annotator's client, and their fields as JSON."""

UNKNOWN_PERSON = f"{SEPARATOR}null"  # the entry of someone with neither


def fields_by_number(connection: Connection, study: int) -> dict[int, Cell]:
    """The categories of those annotators who have any."""
    query = select(*annotators.c["number", "fields"]).filter_by(study=study)
    return {number: tuple(fields) for number, fields in connection.execute(query) if fields}


def weighted(readings: Readings, weights: Weights, fields: int) -> Readings:
    """With each ballot's weight, by its annotator's categories."""
    stored = [person.rpartition(SEPARATOR)[2] for person in readings.people]
    kinds = list(set(stored))
    by_kind = dict(zip(kinds, weights.of([cell_of(each, fields) for each in kinds]).tolist(), strict=True))
    return replace(readings, weights=np.fromiter(map(by_kind.__getitem__, stored), float, len(stored)))


def _is_counted(group: Group) -> Any:
    """The `members`' ballots, by a look-up for each, as a join could be planned as all against all."""
    return select(and_(*members(group))).where(*_THEIRS).scalar_subquery()


def _ballots(group: Group) -> Select[Any, Any, Any, Any]:
    """For `_gather`. Few are excluded, so it is cheaper to send theirs with no person than to look twice."""
    person = select(_PERSON).where(*_THEIRS, ~annotators.c.excluded).scalar_subquery()
    query = select(*ballots.c["annotator", "readings", "draw"], person)
    query = query.where(_is_counted(group)) if group else query
    return query.order_by(ballots.c.annotator, ballots.c.number)


@lru_cache(maxsize=128)
def _ballots_of(group: Group) -> tuple[Direct, Direct]:
    """The queries for some `numbers` of annotators, and for a range of them."""
    query, number = _ballots(group), ballots.c.annotator
    ranging = ballots.c.study == bindparam("study"), number >= bindparam("start"), number < bindparam("stop")
    return Direct(query.where(LISTED)), Direct(query.where(*ranging))


_RECENT = Direct(
    select(ballots.c.annotator).where(
        ballots.c.study == bindparam("study"), ballots.c.position > bindparam("after")
    )
)


def answered_since(connection: Connection, study: int, after: int) -> set[int]:
    return {number for (number,) in _RECENT(connection, study=study, after=after)}


def changed(
    connection: Connection, study: int, group: Group, after: int, until: int, among: range = EVERYONE
) -> Iterator[Readings]:
    """In chunks, all readings, superseded ones too, of those `among` who have answered since `after`."""
    (listed, ranging), many = _ballots_of(group), until - after > _FEW
    if not after:
        yield from _chunks(ranging.batches(connection, many, study=study, start=among.start, stop=among.stop))
        return
    for part in parts(sorted(each for each in answered_since(connection, study, after) if each in among)):
        yield from _chunks(listed.batches(connection, many, study=study, numbers=part))


def annotators_with(connection: Connection, study: int, start: int, count: int) -> range:
    """From the number `start` on, the fewest who have answered so many ballots between them, or else all."""
    query = select(ballots.c.annotator).where(ballots.c.study == study, ballots.c.annotator >= start)
    # With `+ 0`, no database is tempted to go by the index of positions and then sort.
    query = query.where(ballots.c.position + 0 > 0).order_by(ballots.c.annotator)
    last = connection.scalar(query.offset(count - 1).limit(1))
    return range(start, EVERYONE.stop if last is None else last + 1)


def unanswered(connection: Connection, study: int, group: Group, until: int) -> int:
    """How many ballots have been taken, and had no answer by that position."""
    counted = ballots.c.study == study, _is_counted(group)
    blank = select(func.count()).where(ballots.c.position == 0, *counted)
    later = select(ballots.c.readings).where(ballots.c.position > until, *counted)
    return connection.execute(blank).scalar_one() + sum(
        bool((np.frombuffer(packed, ROW)["position"] > until).all())
        for (packed,) in stream(connection, later)
    )


def packed_readings(connection: Connection, study: int, people: Sequence[int]) -> dict[int, list[bytes]]:
    """Those of each of these annotators' ballots."""
    found: dict[int, list[bytes]] = {number: [] for number in people}
    query = select(ballots.c.annotator, ballots.c.readings).where(LISTED)
    for number, packed in connection.execute(query, {"study": study, "numbers": list(found)}):
        found[number].append(packed)
    return found


def count_answers(connection: Connection, study: int, people: Collection[int]) -> dict[int, int]:
    """How many answers stand, for those of these annotators who have any."""
    found: dict[int, int] = {}
    for part in parts(people):
        theirs = map(b"".join, packed_readings(connection, study, part).values())
        readings = Readings.gather(part, list(theirs))
        found |= Counter(readings.number[readings.is_answer & (readings.rows["until"] == STANDING)].tolist())
    return found


def respondents(connection: Connection, study: int, among: Sequence[int], until: int) -> int:
    """How many of those annotators had answered a ballot by that position."""
    query = select(ballots.c.annotator, ballots.c.readings).where(LISTED, ballots.c.number == 0)
    found = (connection.execute(query, {"study": study, "numbers": part}).all() for part in parts(among))
    return sum(Readings.gather(*zip(*rows, strict=True)).at(until).annotators for rows in found)


def sample(connection: Connection, study: int, group: Group, share: float, until: int) -> Readings:
    """All answers as of `until` by about that share of annotators. The same log gives the same sample."""
    query = _ballots(group).where(ballots.c.study == study)
    if share < 1:
        # Multiples of the golden ratio, which spread evenly over any regular pattern of arrival.
        query = query.where(
            cast(ballots.c.annotator, BigInteger) * 1327217885 % (2**31 - 1) < int(share * 2**31)
        )
    return _gather(connection.execute(query).all()).at(until)


def of_annotators(connection: Connection, study: int, numbers: Sequence[int], until: int) -> Readings:
    """All answers as of `until` by those annotators, whose `numbers` rise."""
    listed, _ = _ballots_of(())
    return _gather(listed(connection, study=study, numbers=list(numbers))).at(until)


def _chunks(found: Iterator[list[Any]]) -> Iterator[Readings]:
    rows: list[Any] = []
    size = 0
    for part in found:
        rows += part
        size += len(part) * (len(part[0][1]) + len(part[0][2]))
        if size > _CHUNK_BYTES and rows[0][0] != rows[-1][0]:
            cut = next(end for end in range(len(rows), 0, -1) if rows[end - 1][0] != rows[-1][0])
            yield _gather(rows[:cut])
            rows, size = rows[cut:], 0
    if rows:
        yield _gather(rows)


def _gather(rows: Sequence[Any]) -> Readings:
    rows = [row for row in rows if row[3] is not None]
    return Readings.gather(*(list(map(itemgetter(column), rows)) for column in range(4)))
