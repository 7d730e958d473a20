"""Restoring an exported study. It is built in short transactions, hidden until it is whole."""

import time
from collections.abc import Iterator
from functools import partial
from typing import IO

from sqlalchemy import Connection

from hustings.auth.access import Caller
from hustings.designs import kinds
from hustings.formats.restore.catalog import CatalogReader
from hustings.formats.restore.lines import Rows, Run, damaged, read_runs
from hustings.formats.restore.log import LogReader
from hustings.runtime.service import Service
from hustings.schemas.export import CandidateLine, ContextLine, StudyLine, TextLine, TranslationLine
from hustings.schemas.study import NewStudy
from hustings.store import annotators, rows, slots, studies
from hustings.store.studies import STAGED, StudyRecord
from hustings.studies import lifecycle, translating

_CatalogLine = ContextLine | CandidateLine | TextLine | TranslationLine
_ABANDONED = 24 * 3_600  # seconds after which a staged study must have lost its process


async def restore(admin: Caller, file: IO[bytes]) -> StudyRecord:
    service, runs = admin.service, read_runs(file)
    [(_, head)] = await service.slow_pool.run(next, runs)
    if head.format == 1:
        head.settings = slots.upgraded_settings(head.settings)
    kinds.rules_of(head.settings).complete(head.settings, NewStudy(**dict(head.settings)))
    translating.check_languages(head.settings, head.languages)

    def stage(connection: Connection) -> StudyRecord:
        if studies.remove_staged(connection, created_before=time.time() - _ABANDONED):
            service.database.request_scrub(connection)
        return studies.create(connection, **lifecycle.new_row(admin, head.settings) | {"status": STAGED})

    study = await service.writer.run(stage)
    try:
        return await _fill(service, study, head, runs)
    except Exception as error:
        await lifecycle.remove(service, study)
        if isinstance(error, rows.Repeated):
            raise damaged("Two ballots or proposals have the same id, or a text is there twice.") from None
        raise


async def _fill(service: Service, study: StudyRecord, head: StudyLine, runs: Iterator[Run]) -> StudyRecord:
    async def add(found: Rows) -> None:
        await service.writer.change(study, lambda connection, _: rows.add_all(connection, study.key, found))

    following, catalog = partial(service.slow_pool.run, lambda: next(runs, [])), CatalogReader(head)
    while (run := await following()) and isinstance(run[0][1], _CatalogLine):
        await add(await service.slow_pool.run(catalog.rows, run))
    due, columns = catalog.finish()
    await add(due)
    study = await service.writer.change(study, partial(studies.change, catalog=True, **columns))
    if head.frozen is not None:
        study = await service.writer.change(study, partial(studies.start, frozen_data=head.frozen))

    try:
        log = LogReader(await service.directory.design(study), head)
    except ValueError:
        raise damaged("The study's `frozen` does not fit its candidates.") from None
    while run:
        await add(await service.slow_pool.run(log.rows, run))
        run = await following()
    for part in rows.parts(log.imported_people):
        await service.writer.change(study, partial(annotators.change, numbers=part, imported=True))
    return await service.writer.change(study, partial(studies.change, past=True, **log.columns()))
