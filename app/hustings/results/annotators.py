"""Annotators as the admin sees them."""

from datetime import UTC, datetime
from statistics import median

from sqlalchemy import Connection

from hustings.designs.quality import count_choices
from hustings.questions.paper import Paper, count_marks, is_past_allowance
from hustings.questions.readings import CHOICES, STANDING, ReadingKind, Readings
from hustings.schemas import annotator as schemas
from hustings.schemas.common import PageQuery
from hustings.schemas.fields import named_fields
from hustings.store import annotators, ballots, log
from hustings.store.log import Group
from hustings.store.rows import AnyRow
from hustings.store.studies import StudyRecord


def page(
    connection: Connection, study: StudyRecord, query: PageQuery, group: Group | None = None
) -> schemas.AnnotatorPage:
    """Everyone, or with a `group` only those who count in its results."""
    rows, following = annotators.page(connection, study, query, group)
    packed = log.packed_readings(connection, study.key, [row.number for row in rows])
    checked: dict[int, list[Paper]] = {number: [] for number in packed}
    for each in ballots.with_checks(connection, study, packed):
        checked[each.annotator].append(each.paper)
    shown = [_show(study, row, packed[row.number], checked[row.number]) for row in rows]
    return schemas.AnnotatorPage(annotators=shown, next=following)


def _show(study: StudyRecord, row: AnyRow, packed: list[bytes], checked: list[Paper]) -> schemas.Annotator:
    """`packed` are the readings of all their ballots, and `checked` their papers that have checks."""
    readings = Readings.gather([row.number] * len(packed), packed).at(STANDING - 1)
    passed, failed = count_marks(checked, study.settings, study.void_checks)
    unfinished = int((readings.rows["first"] & readings.rows["last"]).sum()) < len(packed)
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
        ballots=len(packed),
        unfinished=unfinished or not all(paper.complete for paper in checked),
        answers=len(answers),
        choices={name: count for name, count in zip(CHOICES, choices, strict=True) if name and count},
        median_seconds=round(median(answers["seconds"].tolist()), 3) if len(answers) else None,
        checks_passed=passed,
        checks_failed=failed,
        screened_out=row.excluded and is_past_allowance(checked, study.settings, study.void_checks),
    )
