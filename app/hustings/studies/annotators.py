"""Listing, excluding and erasing annotators."""

import time

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.results.annotators import page as annotator_page
from hustings.results.flags import flagged_numbers
from hustings.results.view import View
from hustings.schemas import annotator as schemas
from hustings.schemas import limits
from hustings.schemas.problem import invalid, not_found
from hustings.store import annotators, ballots, imports, roster, studies
from hustings.store.studies import LastingExclusion, StudyRecord
from hustings.studies import withdrawal


def page(connection: Connection, study: StudyRecord, query: schemas.AnnotatorQuery) -> schemas.AnnotatorPage:
    found = annotator_page(connection, study, query)
    found.total = roster.count(connection, study, query)
    return found


async def exclude(visit: Visit, exclusion: schemas.Exclusion) -> schemas.ExclusionReceipt:
    names = exclusion.annotators
    conditions = LastingExclusion.of(exclusion.client, exclusion.since, exclusion.until)
    is_listed, flagged = bool(names) or exclusion.flagged, None
    if exclusion.excluded and not is_listed and conditions == (None, None, None):
        raise invalid("Say whom to exclude: `annotators`, `flagged`, `client`, `since` or `until`.")
    if exclusion.flagged:
        view = await View.of(visit.service, visit.study)
        flagged = await visit.service.tally_pool.run(flagged_numbers, view)

    def store(connection: Connection, study: StudyRecord) -> int:
        if unknown := set(names or ()) - annotators.find(connection, study, names or ()).keys():
            raise not_found("annotator", min(unknown))
        changed = annotators.set_excluded(connection, study, exclusion.excluded, names, conditions, flagged)
        lasting = (
            study.exclusions if is_listed else _lasting(study.exclusions, conditions, exclusion.excluded)
        )
        if changed or lasting != study.exclusions:
            studies.change(connection, study, past=changed > 0, exclusions=lasting)
        return changed

    return schemas.ExclusionReceipt(changed=await visit.service.writer.change(visit.study, store))


def _lasting(before: list[LastingExclusion], new: LastingExclusion, excluded: bool) -> list[LastingExclusion]:
    """One with only a `since` does not last, as it would leave out everyone from now on."""
    lasts = new.until > time.time() if new.until is not None else new.client is not None
    if excluded and not lasts:
        return before
    kept = [each for each in before if not new.covers(each)]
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
            annotators=study.annotators - sum(each.answered > 0 for each in papers if not each.number),
            answers=study.answers - sum(each.answered for each in papers),
            uncounted=study.uncounted - sum(each.answered_after(study.counted) for each in papers),
        )

    await visit.service.writer.change(visit.study, remove)
