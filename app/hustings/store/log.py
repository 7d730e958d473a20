"""Reading the log of answers, always by whole annotators."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import BigInteger, Connection, Select, and_, cast, select

from hustings.designs.answers import Answers
from hustings.store.catalog import parts
from hustings.store.tables import annotators, ballots

Group = tuple[tuple[int, str], ...]
"""A subgroup of annotators: the places of declared fields, each with the category that it must have."""

_CHUNK_BYTES = 2**22
_FEW = 1_000  # changes that are fetched in one go


def members(group: Group) -> list[Any]:
    """Conditions on `annotators` for those who count in a result about `group`."""
    return [
        ~annotators.c.excluded,
        *(annotators.c.fields[place].as_string() == value for place, value in group),
    ]


def counted(study: int, group: Group) -> list[Any]:
    """The same for `ballots`. It is a look-up per ballot, as a join could be planned as all against all."""
    theirs = select(and_(*members(group))).where(
        annotators.c.study == study, annotators.c.number == ballots.c.annotator
    )
    return [ballots.c.study == study, theirs.scalar_subquery()]


def _ballots(study: int, group: Group) -> Select[Any, Any, Any]:
    query = select(ballots.c.annotator, ballots.c.slots, ballots.c.draw).where(*counted(study, group))
    return query.order_by(ballots.c.annotator, ballots.c.number)


def changed(connection: Connection, study: int, group: Group, after: int, until: int) -> Iterator[Answers]:
    """In chunks, all answers as of `until` by everyone who has answered since `after`."""
    queries = [_ballots(study, group)]
    if after:
        recent = select(ballots.c.annotator).where(ballots.c.study == study, ballots.c.position > after)
        numbers = sorted(set(connection.scalars(recent)))
        queries = [queries[0].where(ballots.c.annotator.in_(part)) for part in parts(numbers)]
    for query in queries:
        for chunk in _chunks(connection, query, stream=until - after > _FEW):
            yield chunk.until(until)


def respondents(connection: Connection, study: int) -> Sequence[int]:
    """The numbers of all who have answered a ballot."""
    return connection.scalars(
        select(ballots.c.annotator).filter_by(study=study, number=0).where(ballots.c.position > 0)
    ).all()


def sample(connection: Connection, study: int, group: Group, share: float, until: int) -> Answers:
    """All answers as of `until` by about that share of annotators. The same log gives the same sample."""
    query = _ballots(study, group)
    if share < 1:
        # Multiples of the golden ratio, which spread evenly over any regular pattern of arrival.
        query = query.where(
            cast(ballots.c.annotator, BigInteger) * 1327217885 % (2**31 - 1) < int(share * 2**31)
        )
    return _gather(connection.execute(query).all()).until(until)


def _chunks(connection: Connection, query: Select[Any, Any, Any], stream: bool) -> Iterator[Answers]:
    rows: list[Any] = []
    size = 0
    with connection.execute(query, execution_options={"stream_results": stream}) as result:
        for part in result.partitions(250):
            rows += part
            size += len(part) * (len(part[0][1]) + len(part[0][2]))
            if size > _CHUNK_BYTES and rows[0][0] != rows[-1][0]:
                cut = next(end for end in range(len(rows), 0, -1) if rows[end - 1][0] != rows[-1][0])
                yield _gather(rows[:cut])
                rows, size = rows[cut:], 0
    if rows:
        yield _gather(rows)


def _gather(rows: Any) -> Answers:
    owners, slots, draws = zip(*rows, strict=True) if rows else ((), (), ())
    return Answers.gather(owners, slots, draws)
