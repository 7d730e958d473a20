"""The studies that this process knows, their designs, and the texts that were shown lately."""

from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from threading import Lock

from cachetools import LRUCache

from hustings.designs.base import Design
from hustings.designs.kinds import DESIGNS
from hustings.runtime.cache import BUDGETS, Cache, Cached, array_bytes
from hustings.runtime.pool import Pool
from hustings.runtime.tasks import SharedTasks
from hustings.schemas.problem import not_found
from hustings.store import catalog, imported, studies, texts, translations
from hustings.store.database import OUTAGES, Database
from hustings.store.studies import StudyRecord
from hustings.store.texts import Script, Wording, Words

_DESIGN = Cached[Design](("edition",), "designs")
# A wording changes only with the past, when words are withdrawn or erased.
_WORDS = Cached["_Shown"](("revision",), "texts")  # by wording
_TRANSLATIONS = Cached[dict[str, str]](("revision",), "texts")  # by `Wording`


@dataclass
class _Shown:
    """The texts of one wording that were shown lately. Ballots read them as they are being added to."""

    words: dict[int, Words] = field(default_factory=dict)  # by subject
    size: int = 0


def _size(study: StudyRecord) -> int:
    """Roughly its bytes. It is asked at every reading of a study, so it must be quick."""
    settings = study.settings
    passages = sum(len(getattr(settings, name) or "") for name in texts.SETTINGS)
    return 4_000 + 2 * passages + 300 * sum(map(len, settings.annotator_fields.values()))


class Directory:
    def __init__(self, database: Database, cache: Cache, read_pool: Pool, slow_pool: Pool) -> None:
        self._database, self._cache = database, cache
        self._read_pool, self._slow_pool = read_pool, slow_pool
        self._studies = LRUCache[str, StudyRecord](2**25, _size)
        self._lock = Lock()
        self._reads: SharedTasks[tuple[int, StudyRecord]] = SharedTasks()
        self._loads: SharedTasks[Design] = SharedTasks()
        self._clock = count()

    def known(self, study_id: str) -> StudyRecord | None:
        """The study as last read, which will do wherever the writer checks its version."""
        with self._lock:
            return self._studies.get(study_id)

    async def fresh(self, study_id: str) -> StudyRecord:
        """The study with everything that any replica acknowledged before this call."""
        asked = next(self._clock)
        while True:
            begun, study = await self._reads.share(
                study_id, lambda: self._read_pool.run(self._read, study_id)
            )
            if begun > asked:
                return study

    def _read(self, study_id: str) -> tuple[int, StudyRecord]:
        begun, study = next(self._clock), None
        if known := self.known(study_id):
            with suppress(*OUTAGES), self._database.quick_read() as connection:
                counters = studies.counters(connection, known.key)
                if counters and counters.version == known.version:
                    study = replace(known, **vars(counters))
        if study is None:
            with self._database.read() as connection:
                study = studies.find(connection, study_id)
        with self._lock:
            if study is None:
                self._studies.pop(study_id, None)
                raise not_found("study", study_id)
            self._studies[study_id] = study
        return begun, study

    async def design(self, study: StudyRecord, for_results: bool = False) -> Design:
        """Its `settings` are those of when it was built: unless in `BUILT_IN`, they may be out of date.

        One `for_results` lacks whatever has been added to the study since it closed.
        """
        as_closed = for_results and study.at_closing is not None
        if design := self._cache.get(_DESIGN, study, as_closed):
            return design
        pool = self._slow_pool if study.candidate_count + study.context_count > 1_000 else self._read_pool
        return await self._loads.share(
            (study.key, study.edition, as_closed), lambda: pool.run(self.load_design, study, as_closed)
        )

    async def tagged(self, study: StudyRecord, whole: Design, tag: str) -> Design:
        """A design `for_results`, about the contexts with the tag that has this normal id."""
        key = study.at_closing is not None, tag
        if design := self._cache.get(_DESIGN, study, key):
            return design

        def make() -> Design:
            design = whole.about(whole.catalog.tagged(tag))
            if tag not in whole.catalog.tags:
                with self._database.read() as connection:
                    if tag not in imported.tags(connection, study, automatic=True):
                        raise not_found("tag", tag)
            return self._cache.put(_DESIGN, study, key, design, array_bytes(design) + whole.catalog.size())

        return await self._read_pool.run(make)

    async def script(self, study: StudyRecord, subjects: Set[int], wording: Wording) -> Script:
        """With at least those subjects. See `store.texts`."""
        number, language = wording
        shown = self._cache.get(_WORDS, study, number)
        if shown is None or not subjects <= shown.words.keys():
            shown = await self._read_pool.run(self._load_words, study, subjects, number)
        translated = self._cache.get(_TRANSLATIONS, study, wording) if language else {}
        if translated is None:
            translated = await self._read_pool.run(self._load_translations, study, wording)
        return Script(shown.words, translated, language)

    def _load_translations(self, study: StudyRecord, wording: Wording) -> dict[str, str]:
        with self._database.read() as connection:
            found = translations.load(connection, study.key, *wording)
        return self._cache.put(_TRANSLATIONS, study, wording, found, translations.size(found))

    def _load_words(self, study: StudyRecord, subjects: Set[int], wording: int) -> _Shown:
        """They join those that are kept, until there are too many. The study then begins afresh."""
        shown = self._cache.get(_WORDS, study, wording) or _Shown()
        missing = {each for each in subjects if each not in shown.words}
        with self._database.read() as connection:
            found = texts.load(connection, study.key, missing, wording)
        if len(found) < len(missing):  # the study has been deleted, or an import undone
            raise studies.Stale
        with self._lock:
            shown.size += sum(words.size() for each, words in found.items() if each not in shown.words)
            shown.words.update(found)
            kept = shown if shown.size <= BUDGETS["texts"] // 2 else _Shown()
            self._cache.put(_WORDS, study, wording, kept, kept.size)
        return shown

    def load_design(self, study: StudyRecord, as_closed: bool) -> Design:
        """`design` for a pool's thread, which it blocks."""
        if design := self._cache.get(_DESIGN, study, as_closed):
            return design  # another thread loaded it while this job was queued
        with self._database.read() as connection:
            studies.check_unchanged(connection, study, "edition")
            listed = catalog.load(connection, study, study.at_closing if as_closed else None)
            features, frozen = catalog.features(connection, study), catalog.frozen_data(connection, study)
        if features is not None and len(listed) < len(features):
            features = features[: len(listed)].copy()
        design = DESIGNS[study.settings.kind](study.settings, listed, features, frozen)
        return self._cache.put(_DESIGN, study, as_closed, design, array_bytes(design) + listed.size())
