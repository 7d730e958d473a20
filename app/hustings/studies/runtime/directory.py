"""The studies that this process knows, and their designs."""

from contextlib import suppress
from dataclasses import replace
from itertools import count

from hustings.designs.base import Design
from hustings.designs.catalog import Catalog
from hustings.designs.kinds import DESIGNS
from hustings.schemas.problem import not_found
from hustings.store import catalog, studies
from hustings.store.database import OUTAGES, Database
from hustings.store.studies import Study
from hustings.studies.runtime.cache import Cache, Flights, array_bytes
from hustings.studies.runtime.pool import Pool


class Directory:
    def __init__(self, database: Database, quick: Pool, heavy: Pool) -> None:
        self._database, self._quick, self._heavy = database, quick, heavy
        self._studies: Cache[Study] = Cache(2**25)
        self._designs: Cache[tuple[int, Design]] = Cache(2**28)
        self._reads: Flights[tuple[int, Study]] = Flights()
        self._loads: Flights[Design] = Flights()
        self._clock = count()

    def known(self, study_id: str) -> Study | None:
        """The study as last read, which will do wherever the writer checks its version."""
        return self._studies.get(study_id)

    async def fresh(self, study_id: str) -> Study:
        """The study with everything that any replica acknowledged before this call."""
        asked = next(self._clock)
        while True:
            begun, study = await self._reads.share(study_id, lambda: self._quick.run(self._read, study_id))
            if begun > asked:
                return study

    def _read(self, study_id: str) -> tuple[int, Study]:
        begun, study = next(self._clock), None
        if known := self.known(study_id):
            with suppress(*OUTAGES), self._database.glance() as connection:
                counters = studies.counters(connection, known.key)
                if counters and counters.version == known.version:
                    study = replace(known, **vars(counters))
        if study is None:
            with self._database.read() as connection:
                study = studies.find(connection, study_id)
        if study is None:
            self._studies.drop(study_id)
            raise not_found("study", study_id)
        return begun, self._studies.put(study_id, study, 4_000 + len(study.settings.question))

    async def design(self, study: Study) -> Design:
        """Its `settings` are those of when it was built: read what can change from the study itself."""
        edition, design = self._designs.get(study.key) or (None, None)
        if design and edition == study.edition:
            return design
        pool = self._heavy if study.candidate_count > 1_000 else self._quick
        return await self._loads.share((study.key, study.edition), lambda: pool.run(self._load, study))

    def _load(self, study: Study) -> Design:
        with self._database.read() as connection:
            studies.check_unchanged(connection, study, "edition")
            listed = catalog.load(connection, study)
            features, frozen = catalog.features(connection, study), catalog.frozen_data(connection, study)
        design = DESIGNS[study.settings.kind](study.settings, listed, features, frozen)
        self._designs.put(study.key, (study.edition, design), array_bytes(design, (Catalog,)) + listed.size())
        return design
