"""All that a study holds, read piece by piece from one snapshot."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, Select, select

from hustings.designs.base import Design
from hustings.designs.paper import Paper
from hustings.stats.leaderboard.tally import RECORD
from hustings.store import catalog
from hustings.store.studies import Study
from hustings.store.tables import annotators, audits, ballots, candidates, comparisons

AnyRow = Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class Snapshot:
    connection: Connection
    study: Study
    design: Design

    def _rows(self, query: Select[*tuple[Any, ...]], at_once: int = 200) -> Iterator[AnyRow]:
        with self.connection.execute(query, execution_options={"yield_per": at_once}) as rows:
            yield from rows

    def frozen(self) -> bytes | None:
        return catalog.frozen_data(self.connection, self.study) if self.study.started else None

    def features(self) -> Iterator[list[float] | None]:
        """Each candidate's, as given."""
        query = select(candidates.c.features).filter_by(study=self.study.key).order_by(candidates.c.number)
        return (catalog.unpack_features(data) for (data,) in self._rows(query))

    def audits(self) -> Iterator[AnyRow]:
        return self._rows(select(audits).filter_by(study=self.study.key).order_by(audits.c.number))

    def annotators(self) -> Iterator[tuple[AnyRow, list[tuple[AnyRow, Paper]]]]:
        """Each annotator's row, with the row and the paper of each of their ballots."""
        of_ballot = [ballots.c[name] for name in ("issued_at", "updated_at", "committee", "slots", "draw")]
        query = select(annotators, ballots.c.id.label("ballot"), *of_ballot).outerjoin(ballots)
        query = query.where(annotators.c.study == self.study.key).order_by(
            annotators.c.number, ballots.c.number
        )
        for _, group in groupby(self._rows(query), lambda row: row.number):
            rows = list(group)
            yield (
                rows[0],
                [(row, Paper.stored(row.slots, row.draw, row.committee)) for row in rows if row.ballot],
            )

    def comparisons(self) -> Iterator[tuple[AnyRow | None, int, int, int, float]]:
        """Imported `RECORD`s, each with its annotator's id, fields and exclusion in place of their number."""
        people: dict[int, AnyRow] | None = None
        query = select(comparisons.c.records).filter_by(study=self.study.key).order_by(comparisons.c.chunk)
        for (data,) in self._rows(query, at_once=1):
            if people is None:
                columns = annotators.c["number", "id", "fields", "excluded"]
                people = {
                    row.number: row for row in self._rows(select(*columns).filter_by(study=self.study.key))
                }
            for number, left, right, choice, value in np.frombuffer(data, RECORD).tolist():
                yield people.get(number), left, right, choice, value
