"""Adding a file of options, or of prompts with their responses, to a study."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, TypeVar

from pydantic_core import to_json

from hustings.auth.access import Visit
from hustings.designs.catalog import Catalog
from hustings.formats.options.growing import lacking, refuse_reused_ids
from hustings.formats.options.reading import OptionFile
from hustings.formats.tables import TableError
from hustings.schemas import limits
from hustings.schemas.attributes import Attribute
from hustings.schemas.candidate import Additions, Candidate, Context, DraftPiece
from hustings.schemas.common import normal_id
from hustings.schemas.files import AddedFile, CandidateFile, CandidateFileQuery
from hustings.schemas.problem import invalid
from hustings.store import texts
from hustings.studies import candidates, responses

Item = TypeVar("Item")


def read(
    file: IO[bytes], query: CandidateFileQuery, most_bytes: int, attributes: Sequence[Attribute] = ()
) -> CandidateFile:
    found, listed, contexts = OptionFile(file, query, most_bytes=most_bytes, attributes=attributes), [], []
    for entry in found.entries():
        if isinstance(entry, Context):
            contexts.append(entry)
        else:
            listed.append(entry)
        if len(listed) > limits.CANDIDATES:
            raise TableError(f"The file lists more than {limits.CANDIDATES:,} candidates.")
    return CandidateFile(candidates=listed, contexts=contexts, reading=found.reading)


async def add(visit: Visit, file: IO[bytes], query: CandidateFileQuery) -> AddedFile:
    """In pieces, so that ballots go on meanwhile. If it is cut off, the same file adds the rest."""
    service = visit.service
    listed = (await service.directory.design(visit.study)).catalog
    asked = set(listed.ids) - {listed.ids[each] for each in listed.imported}

    def prepare() -> tuple[CandidateFile, list[Candidate], list[list[Context]]]:
        found = read(file, query, limits.ADDED_FILE, visit.study.settings.attributes or ())
        refuse_reused_ids(found.contexts, _old_prompts(visit, listed, found.contexts))
        old = set(map(normal_id, asked)), set(map(normal_id, listed.context_ids))
        new, contexts = lacking(found.candidates, lambda: found.contexts, *old)
        return found, list(new), list(_pieces(contexts))

    found, new, pieces = await service.slow_pool.run(prepare)
    added = sum(map(len, pieces))
    if added:  # what would refuse the prompts is known now, before any model is added
        candidates.check_new_contexts(visit.study, added)
        live = {normal_id(listed.ids[each]) for each in listed.active}
        if absent := live - {each.id for each in found.candidates}:
            raise invalid(f"The file has new prompts, but no responses of {min(absent)!r} to them.")

    for candidate in new if found.contexts else ():
        await responses.discard_draft(visit, candidate.id)
        for piece in _pieces((candidate.responses or {}).items()):
            await responses.add_to_draft(
                visit, candidate.id, DraftPiece.model_construct(responses=dict(piece))
            )
        candidate.responses = None
    if new:
        await candidates.add(
            visit, Additions.model_construct(candidates=new), with_drafts=bool(found.contexts)
        )
    for contexts in pieces:
        await candidates.add(visit, Additions.model_construct(contexts=contexts))
    skipped = len(found.candidates) + len(found.contexts) - len(new) - added
    return AddedFile(candidates=len(new), contexts=added, skipped=skipped, reading=found.reading)


def _old_prompts(visit: Visit, listed: Catalog, contexts: list[Context]) -> dict[str, str]:
    """The study's texts for those that it has, by normal id."""
    names = listed.context_numbers.keys() & {normal_id(each.id) for each in contexts}
    subjects = {name: texts.subject(context=listed.context_numbers[name]) for name in names}
    with visit.service.database.read() as connection:
        words = texts.load(connection, visit.study.key, subjects.values(), visit.study.wording)
    return {name: words[subject].text or "" for name, subject in subjects.items()}


def _pieces(items: Iterable[Item]) -> Iterator[list[Item]]:
    piece, size = list[Item](), 0
    for item in items:
        piece.append(item)
        if (size := size + len(to_json(item))) > limits.PIECE:
            yield piece
            piece, size = [], 0
    if piece:
        yield piece
