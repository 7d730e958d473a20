"""A list's responses: every live candidate has one to every context."""

from collections.abc import Mapping

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.designs.kinds import rules_of
from hustings.schemas.candidate import Additions, Draft, DraftPiece
from hustings.schemas.problem import Problem, invalid, not_found
from hustings.store import catalog, drafts, texts
from hustings.store.studies import StudyRecord
from hustings.store.texts import Words


async def add_to_draft(visit: Visit, candidate: str, piece: DraftPiece) -> Draft:
    """Nobody is shown a draft. It becomes part of the study when its candidate is added."""

    def put(connection: Connection, study: StudyRecord) -> Draft:
        if not rules_of(study.settings).needs_responses:
            raise invalid("`responses` are only for list studies.")
        if (row := catalog.find_candidates(connection, study, [candidate]).get(candidate)) and row.asked:
            raise Problem(409, "candidate_exists", f"The study already has a candidate {candidate!r}.")
        numbers = catalog.context_numbers(connection, study, piece.responses)
        if unknown := piece.responses.keys() - numbers.keys():
            raise not_found("context", min(unknown))
        given = {numbers[name]: Words.of(each) for name, each in piece.responses.items()}
        drafts.put(connection, study.key, candidate, given)
        stored = len(drafts.contexts(connection, study.key, candidate))
        return Draft(stored=stored, missing=study.context_count - stored)

    return await visit.service.writer.change(visit.study, put)


async def discard_draft(visit: Visit, candidate: str) -> None:
    await visit.service.writer.change(
        visit.study, lambda connection, study: drafts.discard(connection, study.key, candidate)
    )


def store(
    connection: Connection,
    study: StudyRecord,
    additions: Additions,
    numbers: Mapping[str, int],
    contexts: Mapping[str, int],
    with_drafts: bool,
) -> None:
    """Those that come with new candidates and contexts. `numbers` and `contexts` are by id."""
    given = _given(additions, numbers, contexts)
    new_contexts = {contexts[each.id]: each.id for each in additions.contexts}
    old_contexts = dict(enumerate(catalog.context_ids(connection, study))) if additions.candidates else {}

    def check(name: str, number: int, due: Mapping[int, str]) -> None:
        if missing := next((each for context, each in due.items() if (number, context) not in given), None):
            raise invalid(f"Candidate {name!r} has no response to context {missing!r}.")

    for candidate in additions.candidates if old_contexts or new_contexts else ():
        name, number, due = candidate.id, numbers[candidate.id], old_contexts | new_contexts
        if with_drafts:
            drafts.discard(connection, study.key, name, [each for each in due if (number, each) in given])
            drafts.adopt(connection, study.key, name, number)
            for context in drafts.contexts(connection, study.key, name):
                del due[context]
        check(name, number, due)
        if old_contexts:
            drafts.discard(connection, study.key, name)
    if new_contexts:
        live = catalog.candidate_ids(connection, study, live=True)
        for number, name in live.items():
            check(name, number, new_contexts)
        # A file may still have a retired model. Nobody is shown it, and withdrawn words must not come back.
        shown = live.keys() | {numbers[each.id] for each in additions.candidates}
        given = {key: words for key, words in given.items() if key[0] in shown}
    texts.add(connection, study.key, [texts.row(texts.subject(*key), words) for key, words in given.items()])


def _given(
    additions: Additions, numbers: Mapping[str, int], contexts: Mapping[str, int]
) -> dict[tuple[int, int], Words]:
    """By candidate and context. Either may bring a response."""
    written = [
        (each.id, *response) for each in additions.candidates for response in (each.responses or {}).items()
    ]
    written += [
        (name, each.id, text) for each in additions.contexts for name, text in (each.responses or {}).items()
    ]
    given: dict[tuple[int, int], Words] = {}
    for candidate, context, message in written:
        words = Words.of(message)
        if given.setdefault((numbers[candidate], contexts[context]), words) != words:
            raise invalid(f"Candidate {candidate!r} has two different responses to context {context!r}.")
    return given
