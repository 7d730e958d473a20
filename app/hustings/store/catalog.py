"""Reading and writing candidates, contexts and responses."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, Select, Table, func, insert, select

from hustings.designs.catalog import Catalog
from hustings.schemas.common import PageQuery
from hustings.stats.arrays import Floats
from hustings.store.studies import Study
from hustings.store.tables import candidates, contexts, frozen, responses

_PARAMETERS = 10_000  # in one statement; both databases allow a few times more


def load(connection: Connection, study: Study) -> Catalog:
    names = "id", "text", "image_url", "context", "late", "retired"
    ids, texts, image_urls, context, late, retired = _columns(connection, study, candidates, *names)
    context_ids, context_texts = _columns(connection, study, contexts, "id", "text")
    written = connection.execute(select(responses).where(responses.c.study == study.key))
    return Catalog(
        ids,
        texts,
        image_urls,
        np.array(context, np.int64),
        np.array(late, bool),
        np.array(retired, bool),
        context_ids,
        context_texts,
        {(row.candidate, row.context): row.text for row in written},
    )


def _columns(connection: Connection, study: Study, table: Table, *names: str) -> list[Sequence[Any]]:
    query = (
        select(*(table.c[name] for name in names)).where(table.c.study == study.key).order_by(table.c.number)
    )
    return list(zip(*connection.execute(query), strict=True)) or [()] * len(names)


def features(connection: Connection, study: Study) -> Floats | None:
    """[N, width], with zeros for a candidate that has none."""
    if study.width is None:
        return None
    vectors = np.zeros((study.candidate_count, study.width))
    query = select(candidates.c.number, candidates.c.features).where(candidates.c.study == study.key)
    for number, data in connection.execute(query, execution_options={"yield_per": 1_000}):
        if data:
            vectors[number] = np.frombuffer(data, "<f8")
    return vectors


def pack_features(vector: Sequence[float] | None) -> bytes | None:
    return None if vector is None else np.array(vector, "<f8").tobytes()


def frozen_data(connection: Connection, study: Study) -> bytes:
    return connection.scalar(select(frozen.c.data).where(frozen.c.study == study.key)) or b""


def unpack_features(data: bytes | None) -> list[float] | None:
    return np.frombuffer(data, "<f8").tolist() if data else None


def ids(connection: Connection, study: Study, table: Table) -> Sequence[str]:
    return _columns(connection, study, table, "id")[0]


def numbers(connection: Connection, study: Study, table: Table, ids: Collection[str]) -> dict[str, int]:
    """The numbers of those `ids` that the study has among its candidates, contexts or annotators."""
    query = select(table.c.id, table.c.number).where(table.c.study == study.key)
    return {
        name: number
        for part in parts(ids)
        for name, number in connection.execute(query.where(table.c.id.in_(part)))
    }


def page(
    connection: Connection, study: Study, table: Table, rows: Select[*tuple[Any, ...]], query: PageQuery
) -> tuple[Sequence[Any], int | None]:
    """One page of the study's `rows` of a numbered table, and its `next`."""
    rows = rows.where(table.c.study == study.key, table.c.number > query.after).order_by(table.c.number)
    return query.cut(connection.execute(rows.limit(query.limit + 1)).all(), lambda row: row.number)


def contested(connection: Connection, study: Study, among: Collection[int]) -> set[int]:
    """Those contexts (-1 for none) that have two or more candidates, so that ballots may have shown them."""
    query = select(candidates.c.context).where(candidates.c.study == study.key)
    query = query.group_by(candidates.c.context).having(func.count() > 1)
    return {
        each
        for part in parts(among)
        for each in connection.scalars(query.where(candidates.c.context.in_(part)))
    }


def add(connection: Connection, study: Study, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(insert(table).values(study=study.key), rows)


def parts(values: Collection[Any]) -> Iterator[list[Any]]:
    listed = list(values)
    return (listed[start : start + _PARAMETERS] for start in range(0, len(listed), _PARAMETERS))
