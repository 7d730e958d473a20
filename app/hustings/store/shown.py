"""Live answers one by one, and the lengths of the responses that they were about."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from sqlalchemy import BigInteger, Connection, and_, cast, func, select

from hustings.questions.readings import Readings
from hustings.stats.arrays import Floats, Ints
from hustings.store import log, rows, texts
from hustings.store.log import Group
from hustings.store.tables import annotators, ballots
from hustings.store.tables import texts as text_rows

_WORDINGS = 2**24
_AT_ONCE = 2_000


def readings(
    connection: Connection, study: int, group: Group, until: int, share: float = 1
) -> Iterator[tuple[Readings, Ints]]:
    """In chunks, about that share of the group's ballots as of `until`, and the wording of each.

    The same log gives the same sample.
    """
    theirs = annotators.c.study == ballots.c.study, annotators.c.number == ballots.c.annotator
    query = select(*ballots.c["annotator", "readings", "wording"]).filter_by(study=study)
    query = query.where(select(and_(*log.members(group))).where(*theirs).scalar_subquery())
    if (
        share < 1
    ):  # multiples of two irrational numbers, which spread evenly over people and over their ballots
        mixed = (
            cast(ballots.c.annotator, BigInteger) * 1327217885
            + cast(ballots.c.number, BigInteger) * 889516853
        )
        query = query.where(mixed % (2**31 - 1) < int(share * 2**31))
    found = iter(rows.stream(connection, query.order_by(ballots.c.annotator, ballots.c.number), _AT_ONCE))
    while part := list(islice(found, _AT_ONCE)):
        owners, packed, wordings = zip(*part, strict=True)
        yield Readings.gather(owners, packed).at(until), np.array(wordings)


@dataclass(frozen=True)
class Lengths:
    """Of every response in every wording, in characters."""

    keys: Ints
    lengths: Floats

    @classmethod
    def load(cls, connection: Connection, study: int) -> Self:
        columns = text_rows.c.subject, text_rows.c.since
        query = select(*columns, func.coalesce(func.length(text_rows.c.text), 0)).filter_by(study=study)
        found = connection.execute(query.where(columns[0] > texts.subject(context=0)).order_by(*columns))
        subject, since, length = np.array(list(map(tuple, found)), np.int64).reshape(-1, 3).T
        return cls(np.append(subject * _WORDINGS + since, 2**62), np.append(length, np.nan))

    def of(self, candidates: Ints, contexts: Ints, wordings: Ints) -> Floats:
        """NaN for a response that the study lacks. One that came after the wording has its first."""
        subjects = texts.subject(candidates.astype(np.int64), contexts.astype(np.int64))  # type: ignore[arg-type]
        first = np.searchsorted(self.keys, subjects * _WORDINGS)
        places = np.maximum(np.searchsorted(self.keys, subjects * _WORDINGS + wordings, "right") - 1, first)
        return np.where(self.keys[places] // _WORDINGS == subjects, self.lengths[places], np.nan)
