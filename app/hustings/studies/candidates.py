"""Adding and retiring candidates and their contexts."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.designs import kinds
from hustings.questions.base import Json, question_type
from hustings.runtime import embedding
from hustings.runtime.service import REST, Service
from hustings.schemas import limits
from hustings.schemas.candidate import Additions, Candidate
from hustings.schemas.common import normal_id, refuse_blank
from hustings.schemas.problem import Problem, invalid
from hustings.schemas.study import Settings
from hustings.stats.leaderboard.tally import ZERO
from hustings.store import audits, catalog, studies, texts
from hustings.store.database import OUTAGES
from hustings.store.studies import CatalogAtClosing, Stale, StudyRecord
from hustings.store.texts import Words
from hustings.studies import responses

_STORED = "id", *catalog.TERMS
_LONGEST_REST = 1  # seconds


async def add(visit: Visit, additions: Additions, with_drafts: bool = False) -> StudyRecord:
    additions = await prepare(visit.service, visit.study.settings, additions, visit.study)
    async with pacing(visit):
        return await visit.service.writer.change(
            visit.study, partial(store, additions=additions, with_drafts=with_drafts)
        )


@asynccontextmanager
async def pacing(visit: Visit) -> AsyncIterator[None]:
    """Around an addition to a running study. The next one waits for a few times as long as this one took.

    Each sends the ballots that are under way back to start again, with a design that has to be loaded
    first. Additions that followed each other without a rest would keep them from ever finishing.
    """
    service, study = visit.service, visit.study
    if not study.started or study.status != "open":
        yield
        return
    with await service.turns.acquire((study.key, pacing)) as turn:
        begun = time.monotonic()
        yield
        with suppress(Stale, Problem, *OUTAGES):  # the addition is stored, whatever happens here
            await service.directory.design(await service.directory.fresh(study.id))
        rest = min(REST * (time.monotonic() - begun), _LONGEST_REST)
        asyncio.get_running_loop().call_later(rest, turn.pop_all().close)


async def prepare(
    service: Service, settings: Settings, additions: Additions, study: StudyRecord | None
) -> Additions:
    """Do the slow part of adding, which is embedding, before the writer is involved."""
    embedded = await with_features(service, settings, additions.candidates, study)
    return Additions.model_construct(candidates=embedded, contexts=additions.contexts)


async def with_features(
    service: Service, settings: Settings, given: Sequence[Candidate], study: StudyRecord | None
) -> list[Candidate]:
    """The candidates, with their text embedded if the study has a model and they have no features."""
    bare = [each for each in given if each.features is None]
    if not (model := settings.embedding) or not bare:
        return list(given)
    if blank := next((each for each in bare if not each.text), None):
        raise invalid(f"Candidate {blank.id!r} needs `text` to embed, or `features`.")
    key, rows = study.key if study else None, list[list[float]]()
    try:
        for start in range(0, len(bare), embedding.SLICE):  # in slices, so that studies take turns
            service.embedded[key] = start
            texts = [each.text or "" for each in bare[start : start + embedding.SLICE]]
            rows += (
                await service.embedder.run(embedding.embed, model, texts, service.config.embedding_models)
            ).tolist()
    finally:
        service.embedded.pop(key, None)
    vectors = iter(rows)
    return [each if each.features else each.model_copy(update={"features": next(vectors)}) for each in given]


def store(
    connection: Connection, study: StudyRecord, additions: Additions, with_drafts: bool = False
) -> StudyRecord:
    """Add to a locked study, all or nothing. A name that only an import brought can be added too."""
    rules, new = kinds.rules_of(study.settings), additions.candidates
    _check_count(study, len(new))  # before any work that grows with them
    refuse_blank("candidates", (each.id for each in new))
    refuse_blank("contexts", (each.id for each in additions.contexts))
    width = kinds.check_additions(study.settings, additions, study.width)
    check_new_contexts(study, len(additions.contexts))
    context_count = study.context_count + len(additions.contexts)

    new_contexts, named = (
        [each.id for each in additions.contexts],
        {each.context for each in new if each.context},
    )
    named |= {name for each in new for name in each.responses or ()}
    earlier = (
        catalog.context_numbers(connection, study, named.union(new_contexts)) if study.context_count else {}
    )
    contexts = _number("context", new_contexts, named, earlier, study.context_count)

    new_ids, named = (
        [each.id for each in new],
        {name for each in additions.contexts for name in each.responses or ()},
    )
    found = catalog.find_candidates(connection, study, named.union(new_ids)) if study.candidate_count else {}
    unasked = {name: found.pop(name).number for name in new_ids if name in found and not found[name].asked}
    if strays := [row.id for row in found.values() if not row.asked and row.number not in unasked.values()]:
        raise Problem(409, "not_asked", f"Only an import has named {strays[0]!r}. Add it as a candidate too.")
    earlier = {name: row.number for name, row in found.items()} | unasked
    numbers = _number(
        "candidate", [each for each in new_ids if each not in unasked], named, earlier, study.next_candidate
    )

    if rules.needs_responses:
        responses.store(connection, study, additions, numbers, contexts, with_drafts)
    elif context_count:
        _check_all_have_a_context(study, additions)
    refuse_twins(
        connection, study, context_count, {numbers[each.id]: (each.id, _words(each)) for each in new}
    )
    # Where all respond to every context, a late one changes what every utility is a mean of.
    is_late = study.started and rules.needs_responses and bool(new_contexts)
    turn = catalog.last_joined(connection, study) + 1 if is_late else 0
    catalog.add_contexts(
        connection,
        study,
        [catalog.context_row(each.id, contexts[each.id], turn, each.tags) for each in additions.contexts],
    )
    prompts = [
        texts.row(texts.subject(context=contexts[each.id]), Words.of(each.text))
        for each in additions.contexts
    ]
    texts.add(connection, study.key, prompts)

    places = [contexts[each.context] if each.context else -1 for each in new]
    fewest = question_type(study.settings.ask).fewest_options
    under_way = (
        catalog.contexts_in_use(connection, study, set(places), fewest)
        if study.started and rules.shows_candidates
        else set()
    )
    catalog.remove_candidates(connection, study, unasked.values())
    first = catalog.last_joined(connection, study) + 1 if under_way else 0
    columns = [
        {"number": numbers[each.id], "context": place, "joined": turn if place in under_way else 0}
        for turn, (each, place) in enumerate(zip(new, places, strict=True), first)
    ]
    counts = {"width": width, "context_count": context_count}
    return _insert(connection, study, new, columns, len(new) - len(unasked), unasked.values(), **counts)


def check_new_contexts(study: StudyRecord, count: int) -> None:
    """Raise a `Problem` if the study cannot gain so many."""
    kinds.check_settings(study.settings, study.context_count + count)
    if study.context_count + count > limits.CONTEXTS:
        raise invalid(f"A study holds at most {limits.CONTEXTS:,} contexts.")
    if not count or not kinds.rules_of(study.settings).needs_responses:
        return
    if study.started and not study.context_count:
        detail = "People have compared these options without a context, so the list cannot gain contexts."
        raise Problem(409, "study_started", detail)
    if study.audit:
        raise Problem(409, "under_audit", "A list with contexts cannot be audited. End the audit first.")


def add_imported(
    connection: Connection, study: StudyRecord, named: Sequence[Candidate], automatic: bool = False
) -> StudyRecord:
    """Add those of an import's names that a list lacks, which are then not asked about.

    But a list with nothing to ask and no candidate of the admin's own takes them all as its candidates,
    unless they are an `automatic` judge's.
    """
    known = catalog.find_candidates(connection, study, [each.id for each in named])
    asked = catalog.asked(connection, study, most=2)
    takes_them = not automatic and len(asked) < 2 and all(each.imported for each in asked)
    taken = [row.number for row in known.values() if takes_them and not row.asked]
    new = [each for each in named if each.id not in known]
    if not (new or taken):
        return study
    catalog.start_asking(connection, study, taken)
    flags = {"asked": takes_them, "imported": True}
    columns = [{"number": study.next_candidate + each, **flags} for each in range(len(new))]
    return _insert(connection, study, new, columns, len(new), taken)


def _check_count(study: StudyRecord, count: int) -> None:
    """Numbers are never used twice, so those of removed candidates can run out too."""
    most = kinds.rules_of(study.settings).most_candidates
    if count > most or study.next_candidate + count - study.candidate_count > ZERO:
        raise invalid(f"This kind of study holds at most {most:,} candidates.")


def _insert(
    connection: Connection,
    study: StudyRecord,
    new: Sequence[Candidate],
    columns: list[Json],
    added: int,
    now_asked: Collection[int],
    **changes: Any,
) -> StudyRecord:
    """Each candidate has its further `columns`, and so many were `added` to the study's count.

    Those `now_asked` were there before, as names that only imports had brought.
    """
    if study.cutoff:  # it closed with answers, and its results stay about the candidates that it had then
        then = study.at_closing or CatalogAtClosing(study.next_candidate, study.context_count)
        changes["at_closing"] = then._replace(unasked=[*then.unasked, *now_asked])
    count, following = study.candidate_count + added, study.next_candidate + added
    _check_count(study, count)
    both = list(zip(new, columns, strict=True))
    features = partial(kinds.rules_of(study.settings).features, study.settings)
    rows = [
        {name: getattr(each, name) for name in _STORED} | {"features": features(each)} | own
        for each, own in both
    ]
    catalog.add_candidates(connection, study, rows)
    texts.add(
        connection,
        study.key,
        [texts.row(texts.subject(own["number"]), _words(each), 0, each.id) for each, own in both],
    )
    return studies.change(
        connection, study, catalog=True, candidate_count=count, next_candidate=following, **changes
    )


def _words(candidate: Candidate) -> Words:
    return Words(candidate.text, candidate.image_url)


def refuse_twins(
    connection: Connection, study: StudyRecord, contexts: int, new: dict[int, tuple[str, Words]]
) -> None:
    """Refuse options, each a number with its id and words, that people could not tell from another.

    In a study with `contexts` they are responses, which may well be identical, and then tie.
    """
    if contexts or not new or not kinds.rules_of(study.settings).shows_candidates:
        return
    wanted = [(name, words.digest(name)) for name, words in new.values()]
    alike = texts.options_like(connection, study.key, {digest for _, digest in wanted})
    live = catalog.candidate_ids(connection, study, live=True) if alike else {}
    seen = {digest: live[number] for number, digest in alike.items() if number in live and number not in new}
    for name, digest in wanted:
        if (first := seen.setdefault(digest, name)) != name:
            raise invalid(
                f"The candidates {first!r} and {name!r} read the same. Remove one, or make them differ."
            )


def _number(
    thing: str, new: list[str], named: set[str], earlier: dict[str, int], first: int
) -> dict[str, int]:
    """Numbers from `first` on for the `new` candidates or contexts, and those of any that are `named`."""
    if taken := next((name for name in new if name in earlier), None):
        raise Problem(409, f"{thing}_exists", f"The study already has a {thing} {taken!r}.")
    numbers = earlier | {name: number for number, name in enumerate(new, first)}
    by_normal_id = {normal_id(name): numbers[name] for name in new}
    numbers |= {
        name: by_normal_id[normal_id(name)]
        for name in named - numbers.keys()
        if normal_id(name) in by_normal_id
    }
    if unknown := named - numbers.keys():
        raise invalid(f"The {thing} {min(unknown)!r} is named, but the study has no such {thing}.")
    return numbers


def _check_all_have_a_context(study: StudyRecord, additions: Additions) -> None:
    if study.candidate_count and not study.context_count:
        raise invalid("The study's candidates have no context, so it cannot have contexts.")
    if loose := next((each for each in additions.candidates if each.context is None), None):
        raise invalid(f"Candidate {loose.id!r} needs `context`, since the study has contexts.")


async def retire(visit: Visit, name: str) -> None:
    """Stop showing and recommending a candidate, and end any audit of it. Its answers are kept."""
    design = await visit.service.directory.design(visit.study)
    if (number := design.catalog.number(name)) not in design.catalog.scored:
        return
    if visit.study.started:
        design.check_retirement(number)

    def mark(connection: Connection, study: StudyRecord) -> None:
        if study.edition != visit.study.edition:
            raise Stale
        mark_retired(connection, study, number)

    await visit.service.writer.change(visit.study, mark)
    visit.service.schedule_jobs(visit.study)


def mark_retired(connection: Connection, study: StudyRecord, number: int, **columns: Any) -> StudyRecord:
    catalog.change_candidate(connection, study, number, retired=True, **columns)
    if study.audit and number in study.audit.members:
        audits.end(connection, study.key)
    return studies.change(connection, study, past=True, catalog=True)
