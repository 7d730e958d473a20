"""Personal links: making them, and showing them again."""

import secrets
from collections.abc import Iterator

from sqlalchemy import Connection

from hustings.auth import keys
from hustings.auth.access import Visit
from hustings.formats.tables.cells import csv_line
from hustings.schemas import limits
from hustings.schemas.annotator import AnnotatorQuery, Invitation, InvitationPage, InvitationRequest
from hustings.schemas.common import refuse_blank, refuse_repeats
from hustings.schemas.fields import Fields, check_fields, merge_fields, named_fields
from hustings.store import annotators, roster, studies
from hustings.store.studies import StudyRecord
from hustings.studies import lifecycle


async def invite(visit: Visit, request: InvitationRequest, base_url: str) -> list[Invitation]:
    arrivals = request.people()
    names = [each.annotator or secrets.token_urlsafe(15) for each in arrivals]
    refuse_blank("annotators", names)
    refuse_repeats("annotator", names)
    fields = [check_fields(visit.study.settings, each.fields) for each in arrivals]

    def store(connection: Connection, study: StudyRecord) -> list[Invitation]:
        made, changes_the_past = [], False
        for person, given in zip(annotators.enrol(connection, study, names), fields, strict=True):
            kept = None if request.replace else person.invitation
            stored = kept or keys.new_invitation(person.number, visit.key)
            merged = merge_fields(person.id, person.fields, given, refuse_conflicts=True)
            changes_the_past |= merged != person.fields and (person.imported or person.arrived_at is not None)
            annotators.change(connection, study, [person.number], invitation=stored, fields=merged)
            made.append(_show(visit, base_url, person.number, person.id, merged, stored))
        if changes_the_past:  # answers that are there already have joined a subgroup
            studies.change(connection, study, past=True)
        return made

    return await visit.service.writer.change(visit.study, store)


def page(connection: Connection, visit: Visit, query: AnnotatorQuery, base_url: str) -> InvitationPage:
    rows, following = roster.invited_page(connection, visit.study, query)
    return InvitationPage(invitations=[_show(visit, base_url, *row) for row in rows], next=following)


def table(connection: Connection, visit: Visit, query: AnnotatorQuery, base_url: str) -> bytes:
    """All that match, as CSV. The byte-order mark is for spreadsheets."""

    def every() -> Iterator[Invitation]:
        after: int | None = -1
        while after is not None:
            part = query.model_copy(update={"after": after, "limit": limits.PAGE})
            found = page(connection, visit, part, base_url)
            yield from found.invitations
            after = found.next

    fields = visit.study.settings.annotator_fields
    lines = [csv_line(["annotator", "link", "answered", *fields])]
    for each in every():
        answered = "yes" if each.answered else "no"
        lines.append(csv_line([each.annotator, each.url, answered, *map(each.fields.get, fields)]))
    return "".join(lines).encode("utf-8-sig")


def _show(
    admin: Visit,
    base_url: str,
    number: int,
    name: str,
    fields: Fields,
    stored: str,
    answered: bool | None = None,
) -> Invitation:
    key = keys.reveal_invitation(number, stored, admin.key)
    return Invitation(
        annotator=name,
        key=key,
        url=key and lifecycle.link(base_url, admin.study, keys.Role.ANNOTATOR, key),
        fields=named_fields(admin.study.settings, fields),
        answered=answered,
    )
