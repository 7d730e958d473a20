"""Searching and counting a study's annotators and candidates, for its organiser."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, exists, func, or_, select

from hustings.schemas.annotator import AnnotatorQuery
from hustings.schemas.common import PageQuery, normal_id
from hustings.store import rows
from hustings.store.rows import AnyRow
from hustings.store.studies import StudyRecord
from hustings.store.tables import annotators, ballots, candidates

_HAS_ANSWERED = exists().where(
    ballots.c.study == annotators.c.study,
    ballots.c.annotator == annotators.c.number,
    ballots.c.number == 0,
    ballots.c.position + 0 > 0,  # the sum keeps a database from going by the index of positions
)
_IS_INVITED = annotators.c.invitation.is_not(None)
_WAS_ASKED = _IS_INVITED | annotators.c.arrived_at.is_not(None)


def matching(query: AnnotatorQuery) -> list[ColumnElement[bool]]:
    """Conditions on `annotators`."""
    found: list[ColumnElement[bool]] = []
    if text := normal_id(query.search or ""):
        # SQLite knows the case of ASCII letters only, so the usual ways to write the others are tried.
        spellings = {text, text.lower(), text.title(), text.upper()}
        found.append(or_(*(annotators.c.normal_id.icontains(each, autoescape=True) for each in spellings)))
    if query.answered is not None:
        found.append(_HAS_ANSWERED if query.answered else _WAS_ASKED & ~_HAS_ANSWERED)
    if query.invited is not None:
        found.append(_IS_INVITED if query.invited else ~_IS_INVITED)
    if query.excluded is not None:
        found.append(annotators.c.excluded == query.excluded)
    return found


def count(connection: Connection, study: StudyRecord, query: AnnotatorQuery) -> int:
    counted = select(func.count()).select_from(annotators).filter_by(study=study.key)
    return connection.execute(counted.where(*matching(query))).scalar_one()


def invited_page(
    connection: Connection, study: StudyRecord, query: AnnotatorQuery
) -> tuple[Sequence[AnyRow], int | None]:
    listed = select(*annotators.c["number", "id", "fields", "invitation"], _HAS_ANSWERED.label("answered"))
    return rows.page(connection, study.key, annotators, listed.where(_IS_INVITED, *matching(query)), query)


def invited(connection: Connection, study: StudyRecord) -> Sequence[int]:
    return connection.scalars(select(annotators.c.number).filter_by(study=study.key).where(_IS_INVITED)).all()


def excluded(connection: Connection, study: StudyRecord) -> Sequence[int]:
    return connection.scalars(select(annotators.c.number).filter_by(study=study.key, excluded=True)).all()


def live_page(
    connection: Connection, study: StudyRecord, query: PageQuery
) -> tuple[Sequence[AnyRow], int | None]:
    """The `number` and `id` of the candidates that ballots may show."""
    listed = select(*candidates.c["number", "id"]).filter_by(asked=True, retired=False)
    return rows.page(connection, study.key, candidates, listed, query)


def count_candidates(connection: Connection, study: StudyRecord) -> tuple[int, int]:
    """Of those that are asked about: how many are live, and how many retired."""
    query = select(candidates.c.retired, func.count()).filter_by(study=study.key, asked=True)
    found = {row[0]: row[1] for row in connection.execute(query.group_by(candidates.c.retired))}
    return found.get(False, 0), found.get(True, 0)
