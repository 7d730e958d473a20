"""Inviting, excluding and erasing annotators."""

import secrets
import time
from collections.abc import Sequence

from sqlalchemy import Connection

from hustings.auth import keys
from hustings.auth.access import Visit
from hustings.schemas import annotator as schemas
from hustings.schemas import limits
from hustings.schemas.ballot import Person
from hustings.schemas.common import refuse_blank, refuse_repeats
from hustings.schemas.fields import check_fields, merge_fields
from hustings.schemas.problem import invalid, not_found
from hustings.store import annotators, ballots, imports, studies
from hustings.store.studies import LastingExclusion, StudyRecord
from hustings.studies import lifecycle, withdrawal


async def invite(visit: Visit, arrivals: Sequence[Person], base_url: str) -> schemas.Invitations:
    names = [each.annotator or secrets.token_urlsafe(15) for each in arrivals]
    refuse_blank("annotators", names)
    refuse_repeats("annotator", names)
    fields = [check_fields(visit.study.settings, each.fields) for each in arrivals]

    def store(connection: Connection, study: StudyRecord) -> dict[str, str]:
        made, changes_the_past = {}, False
        for person, given in zip(annotators.enrol(connection, study, names), fields, strict=True):
            key = made[person.id] = keys.new_key(f"{keys.INVITATION_PREFIX}{person.number}_")
            merged = merge_fields(person.id, person.fields, given, refuse_conflicts=True)
            changes_the_past |= merged != person.fields and (person.imported or person.arrived_at is not None)
            annotators.change(connection, study, [person.number], invitation=keys.digest(key), fields=merged)
        if changes_the_past:  # answers that are there already have joined a subgroup
            studies.change(connection, study, past=True)
        return made

    invitations = [
        schemas.Invitation(
            annotator=name, key=key, url=lifecycle.link(base_url, visit.study, keys.Role.ANNOTATOR, key)
        )
        for name, key in (await visit.service.writer.change(visit.study, store)).items()
    ]
    return schemas.Invitations(invitations=invitations)


async def exclude(visit: Visit, exclusion: schemas.Exclusion) -> schemas.ExclusionReceipt:
    since, until = (each.timestamp() if each else None for each in (exclusion.since, exclusion.until))
    names, conditions = exclusion.annotators, LastingExclusion(exclusion.client, since, until)
    if exclusion.excluded and not names and conditions == (None, None, None):
        raise invalid("Say whom to exclude: `annotators`, `client`, `since` or `until`.")

    def store(connection: Connection, study: StudyRecord) -> int:
        if unknown := set(names or ()) - annotators.find(connection, study, names or ()).keys():
            raise not_found("annotator", min(unknown))
        changed = annotators.set_excluded(connection, study, exclusion.excluded, names, conditions)
        lasting = study.exclusions if names else _lasting(study.exclusions, conditions, exclusion.excluded)
        if changed or lasting != study.exclusions:
            studies.change(connection, study, past=changed > 0, exclusions=lasting)
        return changed

    return schemas.ExclusionReceipt(changed=await visit.service.writer.change(visit.study, store))


def _lasting(before: list[LastingExclusion], new: LastingExclusion, excluded: bool) -> list[LastingExclusion]:
    """One with only a `since` does not last, as it would leave out everyone from now on."""
    lasts = new.until > time.time() if new.until is not None else new.client is not None
    if excluded and not lasts:
        return before
    kept = [each for each in before if not new.covers(*each)]
    if excluded and len(kept) >= limits.LASTING_EXCLUSIONS:
        raise invalid(
            f"A study keeps at most {limits.LASTING_EXCLUSIONS:,} lasting exclusions. Use invitations."
        )
    return [*kept, new] if excluded else kept


async def erase(visit: Visit, name: str, keep_reworded: bool) -> None:
    """Remove a person, their answers and their proposals from storage, and so from every result."""

    def remove(connection: Connection, study: StudyRecord) -> None:
        if not (numbers := annotators.spellings(connection, study, name)):
            raise not_found("annotator", name)
        papers = [
            each.paper
            for theirs in ballots.of_annotators(connection, study, numbers).values()
            for each in theirs
        ]
        study = withdrawal.forget_authors(connection, study, numbers, keep_reworded)
        imports.erase(connection, study, numbers)
        annotators.remove(connection, study, numbers)
        visit.service.database.request_scrub(connection)
        studies.change(
            connection,
            study,
            past=True,
            annotators=study.annotators - sum(bool(each.answers) for each in papers if not each.number),
            answers=study.answers - sum(each.answered for each in papers),
            uncounted=study.uncounted - sum(each.answered_after(study.counted) for each in papers),
        )

    await visit.service.writer.change(visit.study, remove)
