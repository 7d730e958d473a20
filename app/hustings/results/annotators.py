"""Annotators as the admin sees them."""

from datetime import UTC, datetime
from statistics import median

from sqlalchemy import Connection

from hustings.designs.quality import count_choices
from hustings.questions.readings import CHOICES, ReadingKind, Readings
from hustings.schemas import annotator as schemas
from hustings.schemas.common import PageQuery
from hustings.schemas.fields import named_fields
from hustings.store import annotators, log
from hustings.store.log import Group
from hustings.store.rows import AnyRow
from hustings.store.studies import StudyRecord


def page(
    connection: Connection, study: StudyRecord, query: PageQuery, group: Group | None = None
) -> schemas.AnnotatorPage:
    """Everyone, or with a `group` only those who count in its results."""
    rows, following = annotators.page(connection, study, query, group)
    packed = log.packed_readings(connection, study.key, [row.number for row in rows])
    return schemas.AnnotatorPage(
        annotators=[_show(study, row, packed[row.number]) for row in rows], next=following
    )


def _show(study: StudyRecord, row: AnyRow, ballots: list[bytes]) -> schemas.Annotator:
    readings = Readings.gather([row.number] * len(ballots), ballots).at(2**62)
    answers = readings.rows[readings.is_answer]
    choices = count_choices(answers[answers["kind"] != ReadingKind.PICK]).tolist()
    return schemas.Annotator(
        id=row.id,
        fields=named_fields(study.settings, row.fields),
        client=row.client,
        created_at=datetime.fromtimestamp(row.created_at, UTC),
        arrived_at=row.arrived_at and datetime.fromtimestamp(row.arrived_at, UTC),
        excluded=row.excluded,
        invited=row.invitation is not None,
        ballots=len(ballots),
        unfinished=int((readings.rows["first"] & readings.rows["last"]).sum()) < len(ballots),
        answers=len(answers),
        choices={name: count for name, count in zip(CHOICES, choices, strict=True) if name and count},
        median_seconds=round(median(answers["seconds"].tolist()), 3) if len(answers) else None,
    )
