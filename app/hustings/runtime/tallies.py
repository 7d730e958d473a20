"""Keeping tallies current. Each is a cache with a position in the log, and a read folds in what is new."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

import numpy as np

from hustings.designs.base import Design, Tally, checkpoint
from hustings.questions.readings import Readings
from hustings.runtime.cache import Cache, Cached, array_bytes
from hustings.stats.raking import Weights
from hustings.store import log, studies
from hustings.store.database import Database
from hustings.store.log import Group
from hustings.store.studies import StudyRecord

Name = TypeVar("Name", bound=Hashable)
Kept = TypeVar("Kept", bound=Tally)


@dataclass
class _KeptTally:
    tally: Any = None
    position: int = 0
    edition: int = 0
    checkpoint: int | None = None  # at which its weights were fixed, if it has such
    weights: Weights | None = None  # of its annotators, if they are weighted to a population
    sized_at: int = -1
    lock: Lock = field(default_factory=Lock)


_TALLY = Cached[_KeptTally](("revision",), "tallies")


class TallyKeeper:
    def __init__(self, database: Database, cache: Cache) -> None:
        self._database, self._cache = database, cache
        self._lock = Lock()

    @contextmanager
    def current(
        self,
        study: StudyRecord,
        design: Design,
        group: Group,
        wanted: Mapping[Name, Callable[[], Kept]],
        weighted: Collection[Name] = (),
        weights_at: Callable[[int], Weights | None] = lambda position: None,
    ) -> Iterator[tuple[dict[Name, Kept], int]]:
        """The named tallies and their one position, where they are held. It is no earlier than the study's.

        `wanted` gives a way to make each one empty. Read them inside the block and keep no part of them.
        Those that are `weighted` count each annotator as `weights_at` their position says.
        """
        about = design.catalog.wanted is not None and np.packbits(design.catalog.wanted).tobytes()
        keys = {name: (group, about, name, name in weighted) for name in sorted(wanted, key=repr)}
        entries = {name: self._entry(study, key) for name, key in keys.items()}
        with ExitStack() as held:
            for entry in entries.values():
                held.enter_context(entry.lock)
                self._follow(study, design, entry)
            position = max([study.counted, *(entry.position for entry in entries.values())])
            for name, entry in entries.items():
                weights = weights_at(position) if name in weighted else None
                if entry.weights != weights or entry.checkpoint not in (None, checkpoint(position)):
                    entry.tally, entry.weights = None, weights
            outdated = {name: entry for name, entry in entries.items() if entry.tally is None}
            fresh = {name: wanted[name]() for name in outdated}
            surveyed = self._survey(study, design, group, fresh, outdated, checkpoint(position))
            for name, entry in outdated.items():
                entry.tally, entry.position, entry.sized_at = fresh[name], 0, -1
                entry.checkpoint = checkpoint(position) if name in surveyed else None
            for after in {entry.position for entry in entries.values()} - {position}:
                behind = [each for each in entries.values() if each.position == after]
                self._fold(study, design, group, behind, position)
            for name, entry in entries.items():
                self._record_size(study, keys[name], entry)
            yield {name: entry.tally for name, entry in entries.items()}, position

    @contextmanager
    def as_of(
        self, study: StudyRecord, design: Design, name: Hashable, empty: Callable[[], Kept], position: int
    ) -> Iterator[Kept]:
        """An unweighted tally of everyone at just that position, which costs little if it is near the last.

        It may be asked for while others are held.
        """
        entry = self._entry(study, key := ("as of", name))
        with entry.lock:
            self._follow(study, design, entry)
            entry.tally = entry.tally or empty()
            if entry.position != position:
                self._fold(study, design, (), [entry], position)
            self._record_size(study, key, entry)
            yield entry.tally

    def _record_size(self, study: StudyRecord, key: Hashable, entry: _KeptTally) -> None:
        if entry.position > 1.25 * entry.sized_at:
            entry.sized_at = entry.position
            self._cache.put(_TALLY, study, key, entry, array_bytes(entry.tally))

    def _entry(self, study: StudyRecord, detail: Hashable) -> _KeptTally:
        with self._lock:
            return self._cache.get(_TALLY, study, detail) or self._cache.put(
                _TALLY, study, detail, _KeptTally(edition=study.edition)
            )

    def _follow(self, study: StudyRecord, design: Design, entry: _KeptTally) -> None:
        """Bring the entry to the study's candidates, or empty it."""
        if entry.edition > study.edition:
            raise studies.Stale
        if entry.edition < study.edition and not (entry.tally and entry.tally.follow(design)):
            entry.tally = None
        if entry.tally is None:
            entry.position = 0
        if entry.edition != study.edition:
            entry.edition, entry.sized_at = study.edition, -1

    def _survey(
        self,
        study: StudyRecord,
        design: Design,
        group: Group,
        tallies: Mapping[Name, Tally],
        entries: Mapping[Name, _KeptTally],
        until: int,
    ) -> set[Name]:
        """Fix the weights of those empty tallies that need a survey, and name them."""
        surveys = {name: survey for name, tally in tallies.items() if (survey := tally.survey(design))}
        for readings in self._changed(study, group, 0, until) if surveys else ():
            seen = _by_weights(readings, [entries[name].weights for name in surveys], design, until)
            for survey, then in zip(surveys.values(), seen, strict=True):
                survey.add(then, design)
        for name, survey in surveys.items():
            tallies[name].weigh(survey, design, until)
        return set(surveys)

    def _fold(
        self, study: StudyRecord, design: Design, group: Group, entries: list[_KeptTally], until: int
    ) -> None:
        after, tallies = entries[0].position, [entry.tally for entry in entries]
        weights = [entry.weights for entry in entries]
        for readings in self._changed(study, group, *sorted([after, until])):
            for entry in entries:
                entry.tally = None  # so that a fold that fails half way leaves nothing behind
            seen = (_by_weights(readings, weights, design, position) for position in (after, until))
            for tally, before, now in zip(tallies, *seen, strict=True):
                tally.add(before, design, -1)
                tally.add(now, design)
        for entry, tally in zip(entries, tallies, strict=True):
            entry.tally, entry.position = tally, until

    def _changed(self, study: StudyRecord, group: Group, after: int, until: int) -> Iterator[Readings]:
        with self._database.read() as connection:
            studies.check_unchanged(connection, study, "revision", "edition")
            yield from log.changed(connection, study.key, group, after, until)


def _by_weights(
    readings: Readings, weights: list[Weights | None], design: Design, position: int
) -> list[Readings]:
    """The readings at that position, for tallies that each have the same weights or none.

    Whoever has a weight of 0 is left out.
    """
    plain = weighted = readings.at(position)
    if len(plain) and (shared := next(filter(None, weights), None)):
        weighted = log.weighted(plain, shared, len(design.settings.annotator_fields))
        weighted = weighted.select(weighted.annotator_weights[weighted.annotator] > 0)
    return [weighted if each else plain for each in weights]
