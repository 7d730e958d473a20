"""Reading and writing candidates and contexts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, delete, func, select, update

from hustings.designs.catalog import Catalog
from hustings.schemas.common import PageQuery
from hustings.stats.arrays import Floats, Ints
from hustings.store import rows, texts
from hustings.store.rows import AnyRow
from hustings.store.studies import CatalogAtClosing, StudyRecord
from hustings.store.tables import candidates, contexts, frozen

TERMS = "cost", "exclusive"
"""The terms on which a candidate can be chosen."""


def load(connection: Connection, study: StudyRecord, part: CatalogAtClosing | None = None) -> Catalog:
    """All of it, or that `part`."""
    size, context_count, unasked = part or CatalogAtClosing(study.next_candidate, study.context_count)
    ids, context, retired = [""] * size, np.full(size, -1), np.ones(size, bool)
    joined = np.zeros(size, np.int64)
    query = select(
        *candidates.c["number", "id", "context", "joined", "retired", "asked", "withdrawn", *TERMS]
    )
    query = query.filter_by(study=study.key).where(candidates.c.number < size)
    imported, asked_since, costs, labels, withdrawn = [], set(unasked), {}, {}, set()
    found = connection.execute(query).all()
    for number, name, place, turn, is_retired, is_asked, is_withdrawn, cost, label in found:
        is_named_only = not is_asked or number in asked_since
        ids[number], context[number] = name, place
        joined[number], retired[number] = 0 if is_named_only else turn, is_retired or is_named_only
        if is_named_only and not is_retired:
            imported.append(number)
        if is_withdrawn:
            withdrawn.add(number)
        if cost is not None:
            costs[number] = cost
        if label is not None:
            labels[number] = label
    twins = _twins(texts.digests(connection, study.key), context, withdrawn)
    listed = Catalog(
        ids, context, joined, retired, (), sorted(imported), twins, costs, labels, frozenset(withdrawn)
    )
    return _with_contexts(listed, every_context(connection, study)[:context_count])


def _with_contexts(listed: Catalog, found: Sequence[AnyRow]) -> Catalog:
    tags = defaultdict[str, list[int]](list)
    for row in found:
        for tag in row.tags or ():
            tags[tag].append(row.number)
    joined = [row.joined for row in found]
    return replace(listed, context_ids=[row.id for row in found], context_joined=joined, tags=dict(tags))


def _twins(digests: dict[int, int], contexts: Ints, withdrawn: set[int]) -> dict[int, dict[int, int]]:
    firsts: dict[tuple[int, int], int] = {}
    twins, own = defaultdict[int, dict[int, int]](dict), contexts.tolist()
    for subject, digest in digests.items():
        candidate, context = texts.split(subject)
        if 0 <= candidate < len(own) and candidate not in withdrawn:
            context = own[candidate] if context < 0 else context
            if (first := firsts.setdefault((context, digest), candidate)) != candidate:
                twins[context] |= {first: first, candidate: first}
    return dict(twins)


def every_context(connection: Connection, study: StudyRecord) -> Sequence[AnyRow]:
    return connection.execute(select(contexts).filter_by(study=study.key).order_by(contexts.c.number)).all()


def context_ids(connection: Connection, study: StudyRecord) -> Sequence[str]:
    return connection.scalars(
        select(contexts.c.id).filter_by(study=study.key).order_by(contexts.c.number)
    ).all()


def candidate_ids(connection: Connection, study: StudyRecord, *, live: bool = False) -> dict[int, str]:
    """By number. With `live`, only those that ballots may show."""
    query = select(candidates.c.number, candidates.c.id).filter_by(study=study.key)
    query = query.filter_by(asked=True, retired=False) if live else query
    return {row.number: row.id for row in connection.execute(query)}


def find_candidates(connection: Connection, study: StudyRecord, ids: Collection[str]) -> dict[str, AnyRow]:
    return rows.find(
        connection, study.key, candidates, ids, "asked", "retired", "withdrawn", "context", *TERMS
    )


def context_numbers(connection: Connection, study: StudyRecord, ids: Collection[str]) -> dict[str, int]:
    return rows.numbers(connection, study.key, contexts, ids)


def every_candidate(connection: Connection, study: StudyRecord) -> Iterator[AnyRow]:
    return rows.stream(
        connection, select(candidates).filter_by(study=study.key).order_by(candidates.c.number)
    )


def candidate_page(
    connection: Connection, study: StudyRecord, query: PageQuery, context: int | None, with_features: bool
) -> tuple[Sequence[AnyRow], int | None]:
    """Each row has its context's id as `context`."""
    late = (candidates.c.joined > 0).label("late")
    shown = late, *candidates.c["number", "id", "retired", "withdrawn", "asked", *TERMS]
    listed = select(
        *shown, contexts.c.id.label("context"), *([candidates.c.features] if with_features else [])
    )
    listed = listed.outerjoin(
        contexts, (contexts.c.study == study.key) & (contexts.c.number == candidates.c.context)
    )
    if context is not None:
        listed = listed.where(candidates.c.context == context)
    return rows.page(connection, study.key, candidates, listed, query)


def context_page(
    connection: Connection, study: StudyRecord, query: PageQuery
) -> tuple[Sequence[AnyRow], int | None]:
    return rows.page(connection, study.key, contexts, select(contexts), query)


def features(connection: Connection, study: StudyRecord) -> Floats | None:
    """[N, width], with zeros for a candidate that has none."""
    if study.width is None:
        return None
    vectors = np.zeros((study.next_candidate, study.width))
    query = select(candidates.c.number, candidates.c.features).where(candidates.c.study == study.key)
    for number, data in rows.stream(connection, query, at_once=1_000):
        if data:
            vectors[number] = np.frombuffer(data, "<f8")
    return vectors


def unpack_features(data: bytes | None) -> list[float] | None:
    return np.frombuffer(data, "<f8").tolist() if data else None


def frozen_data(connection: Connection, study: StudyRecord) -> bytes:
    return connection.scalar(select(frozen.c.data).where(frozen.c.study == study.key)) or b""


def contexts_in_use(
    connection: Connection, study: StudyRecord, among: Collection[int], fewest: int
) -> set[int]:
    """Those contexts (-1 for none) that ballots may have shown, since they have the `fewest` it takes."""
    query = select(candidates.c.context).filter_by(study=study.key, asked=True)
    query = query.group_by(candidates.c.context).having(func.count() >= fewest)
    return {
        each
        for part in rows.parts(among)
        for each in connection.scalars(query.where(candidates.c.context.in_(part)))
    }


def last_joined(connection: Connection, study: StudyRecord) -> int:
    """Late candidates and late contexts take their turns in one order."""
    latest = (select(func.max(each.c.joined)).filter_by(study=study.key) for each in (candidates, contexts))
    return max(connection.scalar(each) or 0 for each in latest)


def context_row(name: str, number: int, joined: int, tags: list[str]) -> dict[str, Any]:
    return rows.named(name) | {"number": number, "joined": joined, "tags": tags or None}


def add_contexts(connection: Connection, study: StudyRecord, new: list[dict[str, Any]]) -> None:
    """Each is a `context_row`."""
    rows.add(connection, study.key, contexts, new)


def set_tags(connection: Connection, study: StudyRecord, context: int, tags: list[str]) -> None:
    connection.execute(update(contexts).filter_by(study=study.key, number=context).values(tags=tags or None))


def candidate_row(columns: dict[str, Any]) -> dict[str, Any]:
    """From its columns with `features` as numbers."""
    vector = columns["features"]
    return columns | rows.named(columns["id"]) | {"features": vector and np.array(vector, "<f8").tobytes()}


def add_candidates(connection: Connection, study: StudyRecord, new: list[dict[str, Any]]) -> None:
    rows.add(connection, study.key, candidates, list(map(candidate_row, new)))


def change_candidate(connection: Connection, study: StudyRecord, number: int, **values: Any) -> None:
    connection.execute(update(candidates).filter_by(study=study.key, number=number).values(**values))


def clear_features(connection: Connection, study: StudyRecord, number: int) -> None:
    change_candidate(connection, study, number, features=np.zeros(study.width or 0, "<f8").tobytes())


def asked(connection: Connection, study: StudyRecord, most: int) -> Sequence[AnyRow]:
    """Up to so many of the candidates that are there to be asked about, and whether each was `imported`."""
    query = select(candidates.c.imported).filter_by(study=study.key, asked=True)
    return connection.execute(query.limit(most)).all()


def start_asking(connection: Connection, study: StudyRecord, numbers: Collection[int]) -> None:
    for part in rows.parts(numbers):
        chosen = update(candidates).filter_by(study=study.key).where(candidates.c.number.in_(part))
        connection.execute(chosen.values(asked=True))


def brought_by_imports(connection: Connection, study: StudyRecord) -> set[int]:
    """The candidates that no ballot can have shown, and that nobody added but through an import."""
    query = select(candidates.c.number).filter_by(study=study.key, imported=True)
    return set(connection.scalars(query.filter_by(asked=False) if study.started else query))


def remove_candidates(connection: Connection, study: StudyRecord, numbers: Collection[int]) -> None:
    for part in rows.parts(numbers):
        connection.execute(delete(candidates).filter_by(study=study.key).where(candidates.c.number.in_(part)))
    texts.remove(connection, study.key, [texts.subject(each) for each in numbers])
