"""Taking words back for good: those of a candidate that is withdrawn, or whose author is erased."""

from collections.abc import Collection

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.formats.originals import own_texts
from hustings.schemas.common import normal_id
from hustings.schemas.problem import not_found
from hustings.store import catalog, proposals, studies, texts, translations
from hustings.store.studies import StudyRecord
from hustings.store.texts import Words
from hustings.studies import candidates

WITHDRAWN = Words("(withdrawn)")


async def withdraw_candidate(visit: Visit, name: str) -> None:
    def store(connection: Connection, study: StudyRecord) -> None:
        if (row := catalog.find_candidates(connection, study, [name]).get(name)) is None:
            raise not_found("candidate", name)
        withdraw(connection, study, row.number)

    await visit.service.writer.change(visit.study, store)
    visit.service.schedule_jobs(visit.study)


def withdraw(connection: Connection, study: StudyRecord, number: int) -> StudyRecord:
    """Retire a candidate of a locked study, however few are left, and take its words off every ballot."""
    _overwrite(connection, study, texts.subjects_of(number, study.context_count), WITHDRAWN)
    proposals.reject_source_of(connection, study, number)
    if study.settings.embedding:  # its vector was made from its words
        catalog.clear_features(connection, study, number)
    return candidates.mark_retired(connection, study, number, withdrawn=True)


def forget_authors(
    connection: Connection, study: StudyRecord, authors: Collection[int], keep_reworded: bool
) -> StudyRecord:
    """Withdraw the candidates that these annotators proposed.

    With `keep_reworded`, one that now says something else stays, as if it had always said that.
    """
    for proposal in proposals.by_authors(connection, study, authors):
        if proposal.candidate is None:
            continue
        subject = texts.subject(proposal.candidate)
        now = texts.load(connection, study.key, [subject], study.wording)[subject]
        if keep_reworded and normal_id(proposal.submitted) not in normal_id(now.text or ""):
            _overwrite(connection, study, [subject], now)
            study = studies.change(connection, study, past=True)
        else:
            study = withdraw(connection, study, proposal.candidate)
    return study


def _overwrite(connection: Connection, study: StudyRecord, subjects: Collection[int], words: Words) -> None:
    """Give those subjects these words in every wording, and erase the translations of what they said."""
    gone = texts.overwrite(connection, study.key, subjects, words) - {words.text}
    translations.erase(connection, study.key, gone - {text for _, text in own_texts(study.settings)})
