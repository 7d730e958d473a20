"""Adding a file of past answers to a study, listing such imports, and undoing one."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import IO, NamedTuple

import numpy as np
from sqlalchemy import Connection

from hustings.auth.access import Visit
from hustings.designs.catalog import Catalog
from hustings.designs.kinds import rules_of
from hustings.formats.comparisons.reading import Comparisons, Destination, read_comparisons
from hustings.formats.tables import TableError, quote
from hustings.formats.tables.limits import ROWS
from hustings.questions.base import question_type
from hustings.runtime.service import Service
from hustings.schemas.candidate import Candidate
from hustings.schemas.common import normal_id
from hustings.schemas.imports import Import, Imported, ImportQuery, Imports
from hustings.schemas.problem import Problem, not_found
from hustings.stats.leaderboard.details import CONTEXT, Answers
from hustings.stats.leaderboard.tally import ANONYMOUS, ZERO
from hustings.store import annotators, catalog, imports, studies
from hustings.store.studies import Stale, StudyRecord
from hustings.studies import candidates
from hustings.studies.repeats import refuse_own_export, refuse_repeat

MOST_ROWS = ROWS
SLICE = 2_000
"""The most annotators that one transaction enrols or removes, since every study's ballots wait for it."""
JUDGE = "judge"
"""The source of an automatic judge's votes, unless they are given another."""
ATTEMPTS = 10
"""An import or its undoing starts again if an erasure, or an import on another replica, gets in between."""


class _Added(NamedTuple):
    number: int
    new_candidates: int
    counted: bool


async def import_file(visit: Visit, file: IO[bytes], query: ImportQuery) -> Imported:
    """Check the whole file, then store its answers and new candidates in one transaction.

    A fault in it raises `TableError`.
    """
    service, known = visit.service, None
    if query.automatic and query.source is None:
        query = query.model_copy(update={"source": JUDGE})
    while known is None:
        with suppress(Stale):  # the route cannot start again, now that its body has been read
            study = await service.directory.fresh(visit.study.id)
            known = (await service.directory.design(study)).catalog
    found = await service.slow_pool.run(_read, file, query, study, known)
    receipt = Imported(
        imported=len(found.records),
        skipped=sum(found.skipped.values()),
        skipped_because=found.skipped,
        new_candidates=0,
        reading=found.reading,
    )
    if len(found.records):
        with await _turn(service, study):
            receipt.id, receipt.new_candidates, receipt.counted = await _add(service, study, found, query)
    return receipt


async def _turn(service: Service, study: StudyRecord) -> ExitStack:
    """A study's imports and undoings take turns, since each would make the others start again."""
    return await service.turns.acquire((study.key, "imports"))


def _too_busy() -> Problem:
    return Problem(
        429, "busy", "The study's imports or annotators kept changing meanwhile. Try again shortly."
    )


def _read(file: IO[bytes], query: ImportQuery, study: StudyRecord, known: Catalog) -> Comparisons:
    """The file's answers, with each candidate that the study has under the study's spelling of its id."""
    rules = rules_of(study.settings)
    needs_more_than_ids = study.context_count or rules.needs_features
    # Its own ratings are scored together with the file's, so both must be on one scale.
    scale = study.settings.ratings if "ratings" in question_type(study.settings.ask).own_settings else ()
    found = read_comparisons(
        file, query, Destination(known.numbers if needs_more_than_ids else None, known.ids, scale, MOST_ROWS)
    )
    numbers = list(map(known.find, found.candidates))
    if (total := study.candidate_count + numbers.count(None)) > rules.most_candidates:
        raise TableError(
            f"With this file the study would have {total:,} candidates;"
            f" it may have {rules.most_candidates:,}."
        )
    names = [
        name if each is None else known.ids[each]
        for name, each in zip(found.candidates, numbers, strict=True)
    ]
    context = np.full(ZERO + 1, -1)
    context[: len(names)] = [-1 if each is None else known.context[each] for each in numbers]
    left, right = found.records["left"], found.records["right"]
    if (apart := (right != ZERO) & (context[left] != context[right])).any():
        one, other = names[left[apart][0]], names[right[apart][0]]
        raise TableError(f"The file compares {one!r} with {other!r}, which respond to different contexts.")
    if rules.needs_responses and study.context_count:
        found.reading.warnings += _unknown_contexts(found, known)
    return replace(found, candidates=names)


def _unknown_contexts(found: Comparisons, known: Catalog) -> list[str]:
    named = found.details.label(CONTEXT).compact().names
    if not (unknown := [name for name in named if name not in known.context_numbers]):
        return []
    return [
        f"The study has no prompt for {len(unknown):,} of the file's {len(named):,} contexts, such as"
        f" {quote(unknown[0])}. They are kept, and will be matched to a prompt that is added with that id."
    ]


def _check(service: Service, study: StudyRecord, found: Comparisons, query: ImportQuery) -> set[int]:
    """Refuse answers that the study has already. Returns the imports that were looked at."""
    with service.database.read() as connection:
        refuse_own_export(connection, study, found.origins)
        earlier = imports.finished(connection, study)
        # Two judges may well vote alike, and so may a judge and people.
        alike = [
            each.number
            for each in earlier
            if each.automatic == query.automatic and (each.source == query.source or not each.automatic)
        ]
        if alike and not query.again:
            people = annotators.find(connection, study, found.annotators)
            numbers = [people[name].number if name in people else None for name in found.annotators]
            known = _renumbered(connection, study, found, numbers)
            refuse_repeat(connection, study, alike, known, is_whole=None not in numbers)
    return {each.number for each in earlier}


def _check_source(connection: Connection, study: StudyRecord, query: ImportQuery) -> None:
    if (
        query.source
        and imports.sources(connection, study).get(query.source, query.automatic) != query.automatic
    ):
        kinds = "people", "an automatic judge"
        raise Problem(
            409,
            "source_taken",
            f"The source {query.source!r} holds the votes of {kinds[not query.automatic]}, and this file was"
            f" given as those of {kinds[query.automatic]}. Give it another source.",
        )


async def _add(service: Service, study: StudyRecord, found: Comparisons, query: ImportQuery) -> _Added:
    """A file's annotators are enrolled in slices beforehand, and removed again unless it succeeds.

    Should the process die in between, the next one to start finds the unfinished import and removes them.
    """
    number: int | None = None

    def begin(connection: Connection, study: StudyRecord) -> tuple[int, int]:
        if number is not None:  # the new attempt takes over those whom the last one enrolled
            imports.forget(connection, study, number)
        _check_source(connection, study, query)
        begun = imports.begin(connection, study, query.source, found.automatic, found.sided)
        return begun, studies.load(connection, study.key).version

    def store(connection: Connection, study: StudyRecord) -> _Added | None:
        assert number is not None
        # A judge's votes take no position, since a result may depend on how far the log has come.
        position = 0 if found.automatic else study.position + 1
        if (
            (not query.again and imports.numbers(connection, study) - checked)
            or (study.version != version and not annotators.all_exist(connection, study, enrolled))
            or not imports.finish(connection, study, number, position)
        ):
            return None
        new = _store(connection, study, number, found, enrolled)
        studies.change(connection, study, position=max(position, study.position))
        return _Added(number, new, study.cutoff is None or found.automatic)

    try:
        for _ in range(ATTEMPTS):
            checked = await service.slow_pool.run(_check, service, study, found, query)
            (number, version), enrolled = await service.writer.change(study, begin), list[int]()
            for start in range(SLICE, len(found.annotators), SLICE):
                names = found.annotators[start : start + SLICE]
                enrol = partial(annotators.enrol, names=names, imported=True)
                enrolled += [each.number for each in await service.writer.change(study, enrol)]
            if added := await service.writer.change(study, store):
                number = None
                return added
        raise _too_busy()
    finally:
        if number is not None:
            await _remove(service, study, number, scrub=False)


def _store(
    connection: Connection, study: StudyRecord, number: int, found: Comparisons, enrolled: list[int]
) -> int:
    """Returns how many of its candidates are new."""
    named = [
        Candidate.model_construct(id=name, text=found.texts.get(normal_id(name)) or None)
        for name in found.candidates
    ]
    before, study = study.candidate_count, candidates.add_imported(connection, study, named, found.automatic)
    first = annotators.enrol(connection, study, found.annotators[:SLICE], imported=True)
    people: list[int | None] = [*(each.number for each in first), *enrolled]
    answers = _renumbered(connection, study, found, people)
    answers.records["choice"][found.both_bad] = imports.BOTH_BAD
    imports.add_answers(connection, study, number, answers)
    return study.candidate_count - before


def _renumbered(
    connection: Connection, study: StudyRecord, found: Comparisons, people: list[int | None]
) -> Answers:
    """With the study's own numbers, and without the answers of those `people` who have none."""
    known, missing = catalog.find_candidates(connection, study, found.candidates), ANONYMOUS - 1
    candidate = np.full(ZERO + 1, ZERO, np.int32)
    candidate[: len(found.candidates)] = [
        known[name].number if name in known else missing for name in found.candidates
    ]
    annotator = np.array([*(missing if each is None else each for each in people), ANONYMOUS], np.int32)
    records = found.records.copy()
    for field, numbers in ("annotator", annotator), ("left", candidate), ("right", candidate):
        records[field] = numbers[records[field]]
    return Answers(records, found.details).take(records["annotator"] != missing)


async def history(visit: Visit) -> Imports:
    study = visit.study
    rows = await visit.service.read(lambda connection: imports.finished(connection, study))
    return Imports(
        imports=[
            Import(
                id=row.number,
                source=row.source,
                automatic=row.automatic,
                created_at=datetime.fromtimestamp(row.created_at, UTC),
                answers=row.answers,
                counted=study.cutoff is None or row.position <= study.cutoff,
            )
            for row in rows
        ]
    )


async def check_is_judge(visit: Visit, source: str) -> None:
    """Before a viewer or a report has a source's result, which could give a few people's answers away."""
    if not (await visit.service.read(lambda connection: imports.sources(connection, visit.study))).get(
        source
    ):
        detail = (
            f"The study has no automatic judge {source!r}. Only the admin may ask for another source, and"
            " not in a report."
        )
        raise Problem(403, "forbidden", detail)


async def undo(visit: Visit, number: int) -> None:
    with await _turn(visit.service, visit.study):
        if not await _remove(visit.service, visit.study, number, scrub=True):
            raise not_found("import", str(number))


async def _remove(service: Service, study: StudyRecord, number: int, scrub: bool) -> bool:
    """Remove an import, with the annotators and candidates that only it named. False if there is none.

    Its answers go at once, and its annotators in slices. Until the last of those it is an unfinished import.
    """

    def look() -> imports.Leftovers | None:
        with service.database.read() as connection:
            return imports.leftovers(connection, study, number)

    def remove(connection: Connection, study: StudyRecord, left: imports.Leftovers, start: int) -> None:
        if imports.numbers(connection, study) - {number} != left.others:
            raise Stale
        imports.withdraw(connection, study, number, left.named)
        imports.remove_people(connection, study, left.people[start : start + SLICE])
        if start + SLICE >= len(left.people):
            imports.forget(connection, study, number)
            if scrub:
                service.database.request_scrub(connection)

    for _ in range(ATTEMPTS):
        if (left := await service.slow_pool.run(look)) is None:
            return False
        with suppress(Stale):
            for start in range(0, len(left.people) or 1, SLICE):
                await service.writer.change(study, partial(remove, left=left, start=start))
            return True
    raise _too_busy()
