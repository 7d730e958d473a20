"""Correcting what annotators read. Answers are kept, and a ballot keeps the words that it was issued in."""

from functools import partial

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.designs.kinds import rules_of
from hustings.schemas.candidate import CandidateWording, ContextWording
from hustings.schemas.problem import Problem, invalid, not_found
from hustings.store import catalog, studies, texts
from hustings.store.studies import StudyRecord
from hustings.store.texts import Words
from hustings.studies.candidates import refuse_twins


async def correct_candidate(visit: Visit, name: str, wording: CandidateWording) -> StudyRecord:
    return await visit.service.writer.change(
        visit.study, partial(reword_candidate, name=name, wording=wording)
    )


def reword_candidate(
    connection: Connection, study: StudyRecord, name: str, wording: CandidateWording
) -> StudyRecord:
    if (row := catalog.find_candidates(connection, study, [name]).get(name)) is None:
        raise not_found("candidate", name)
    if row.withdrawn:
        raise Problem(409, "withdrawn", f"The candidate {row.id!r} was withdrawn for good.")
    responses = wording.responses or {}
    if responses and not rules_of(study.settings).needs_responses:
        raise invalid("`responses` are only for list studies.")
    contexts = catalog.context_numbers(connection, study, responses)
    if responses and (row.retired or not row.asked):
        raise Problem(409, "not_asked", f"Nobody is shown the responses of {row.id!r}.")
    if unknown := responses.keys() - contexts.keys():
        raise not_found("context", min(unknown))

    own = texts.subject(row.number)
    before = texts.load(connection, study.key, [own], study.wording)[own]
    words = before._replace(**wording.model_dump(exclude_unset=True, include=set(Words._fields)))
    if words != before and row.asked and not row.retired:
        refuse_twins(connection, study, study.context_count, {row.number: (row.id, words)})
    new = {texts.subject(row.number, contexts[each]): Words.of(text) for each, text in responses.items()}
    terms = wording.model_dump(exclude_unset=True, include=set(catalog.TERMS))
    if any(value != getattr(row, term) for term, value in terms.items()):
        catalog.change_candidate(connection, study, row.number, **terms)
        study = studies.change(connection, study, catalog=True)
    study = correct(connection, study, {own: words}, otherwise=row.id)
    return correct(connection, study, new)


async def correct_context(visit: Visit, name: str, wording: ContextWording) -> StudyRecord:
    def store(connection: Connection, study: StudyRecord) -> StudyRecord:
        if (number := catalog.context_numbers(connection, study, [name]).get(name)) is None:
            raise not_found("context", name)
        if wording.tags is not None:
            catalog.set_tags(connection, study, number, wording.tags)
            study = studies.change(connection, study, catalog=True)
        if wording.text is None:
            return study
        return correct(connection, study, {texts.subject(context=number): Words.of(wording.text)})

    return await visit.service.writer.change(visit.study, store)


def correct(
    connection: Connection, study: StudyRecord, new: dict[int, Words], otherwise: str = ""
) -> StudyRecord:
    """Give those subjects of a locked study these words. `otherwise` is for `Words.digest`."""
    before, wording = texts.load(connection, study.key, new, study.wording), study.wording + 1
    if not (changed := {subject: words for subject, words in new.items() if words != before[subject]}):
        return study
    texts.add(
        connection,
        study.key,
        [texts.row(subject, words, wording, otherwise) for subject, words in changed.items()],
    )
    # The catalog knows which options read alike.
    return studies.change(
        connection, study, catalog=any(texts.split(each)[0] >= 0 for each in changed), wording=wording
    )
