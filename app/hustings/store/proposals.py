"""What annotators have proposed. A proposal's row goes with its author's."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, func, select, update

from hustings.schemas.proposal import ProposalPageQuery, ProposalStatus
from hustings.store import rows
from hustings.store.rows import AnyRow, AnySelect
from hustings.store.studies import StudyRecord
from hustings.store.tables import annotators, candidates, proposals

_AUTHOR = annotators.c.study == proposals.c.study, annotators.c.number == proposals.c.annotator
_CANDIDATE = candidates.c.study == proposals.c.study, candidates.c.number == proposals.c.candidate


def _listed(study: StudyRecord) -> AnySelect:
    """Each row also has its `author` and `candidate_id`, and whether the author is `excluded`."""
    return select(
        proposals,
        select(annotators.c.id).where(*_AUTHOR).scalar_subquery().label("author"),
        select(annotators.c.excluded).where(*_AUTHOR).scalar_subquery().label("excluded"),
        select(candidates.c.id).where(*_CANDIDATE).scalar_subquery().label("candidate_id"),
    ).where(proposals.c.study == study.key)


def find(connection: Connection, study: StudyRecord, name: str) -> AnyRow | None:
    return connection.execute(_listed(study).where(proposals.c.id == name)).first()


def page(
    connection: Connection, study: StudyRecord, query: ProposalPageQuery
) -> tuple[Sequence[AnyRow], int | None]:
    listed = _listed(study).where(*([proposals.c.status == query.status] if query.status else []))
    return rows.page(connection, study.key, proposals, listed, query)


def every(connection: Connection, study: StudyRecord) -> Iterator[AnyRow]:
    return rows.stream(connection, _listed(study).order_by(proposals.c.number))


def by_authors(connection: Connection, study: StudyRecord, authors: Collection[int]) -> Sequence[AnyRow]:
    query = select(proposals).filter_by(study=study.key)
    return connection.execute(query.where(proposals.c.annotator.in_(authors))).all()


def pending_texts(connection: Connection, study: StudyRecord) -> dict[str, str]:
    """By id."""
    query = select(proposals.c.id, proposals.c.text).filter_by(study=study.key, status="pending")
    return {row.id: row.text for row in connection.execute(query.order_by(proposals.c.number))}


def counts(connection: Connection, study: StudyRecord) -> dict[ProposalStatus, int]:
    query = select(proposals.c.status, func.count()).filter_by(study=study.key).group_by(proposals.c.status)
    found = {row[0]: row[1] for row in connection.execute(query)}
    return {status: found.get(status, 0) for status in ("pending", "approved", "rejected")}


def times_from(connection: Connection, study: StudyRecord, client: str, since: float) -> Sequence[float]:
    """When that client has made proposals since then, in order."""
    query = select(proposals.c.created_at).filter_by(study=study.key, client=client)
    return connection.scalars(query.where(proposals.c.created_at > since).order_by("created_at")).all()


def add(connection: Connection, study: StudyRecord, **columns: Any) -> None:
    """To the end of a locked study's queue."""
    last = connection.scalar(select(func.max(proposals.c.number)).filter_by(study=study.key))
    rows.add(connection, study.key, proposals, [columns | {"number": 0 if last is None else last + 1}])


def change(connection: Connection, study: StudyRecord, number: int, **values: Any) -> None:
    connection.execute(update(proposals).filter_by(study=study.key, number=number).values(**values))


def reject_source_of(connection: Connection, study: StudyRecord, candidate: int) -> None:
    """The proposal that the candidate came from, if any."""
    source = update(proposals).filter_by(study=study.key, candidate=candidate)
    connection.execute(source.values(status="rejected"))
