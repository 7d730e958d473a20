"""Keeping tallies current. Each is a cache with a position in the log, and a read folds in what is new.

New weights need a new tally. In a large study they are known ahead (see `designs.checkpoints`), and reads
build that tally a slice at a time, so that none waits for all of it. No result depends on how far that got.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, TypeVar

import numpy as np

from hustings.designs.base import Design, Tally
from hustings.designs.checkpoints import Basis, basis, coming
from hustings.questions.readings import Readings
from hustings.runtime.cache import Cache, Cached, array_bytes
from hustings.stats.raking import Weights
from hustings.store import log, studies
from hustings.store.database import Database
from hustings.store.log import EVERYONE, Group
from hustings.store.studies import StudyRecord

Name = TypeVar("Name", bound=Hashable)
Kept = TypeVar("Kept", bound=Tally)

SMALLEST_SLICE = 2_000  # ballots
_OLDEST = 1.5  # by how much the log may have grown since the checkpoint of a tally that `will_do`


@dataclass
class _Build:
    """A tally under one set of weights. It takes in annotators by their numbers, after any survey has."""

    tally: Any  # None if it was spoilt
    weights: Weights | None = None  # of its annotators, if they are weighted to a population
    checkpoint: int | None = None  # of its survey, if it needs one
    survey: Tally | None = None  # until that is complete
    reached: int = 0  # the first annotator whom the survey, or after that the tally, lacks
    position: int = 0
    # These are for one that is being prepared.
    due: int = 0  # the position by which it should be complete
    ballots: int = 0  # about how many those annotators have

    @classmethod
    def of(cls, tally: Tally, design: Design, weights: Weights | None, checkpoint: int) -> "_Build":
        survey = tally.survey(design)
        return cls(tally, weights, checkpoint if survey else None, survey)

    def suits(self, weights: Weights | None, checkpoint: int) -> bool:
        return self.tally is not None and self.weights == weights and self.checkpoint in (None, checkpoint)

    def may_keep(self, position: int, will_do: Callable[[Any], bool]) -> int | None:
        """Its own checkpoint, if that is not too old and the tally `will_do`."""
        is_recent = position < _OLDEST * (self.checkpoint or 0)
        return self.checkpoint if is_recent and will_do(self.tally) else None

    def follow(self, design: Design) -> bool:
        return bool(
            self.tally and self.tally.follow(design) and (not self.survey or self.survey.follow(design))
        )

    def owed(self, position: int) -> int:
        """The ballots to read now, to finish at an even pace. No log has more ballots than positions."""
        left = self.due * (2 if self.survey else 1) - self.ballots
        return left * (position - self.position) // max(self.due - self.position, 1)


@dataclass
class _KeptTally:
    now: _Build | None = None
    next: _Build | None = None
    planned: Basis | None = None  # at which `next` was last chosen
    edition: int = 0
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
        weights_on: Callable[[Basis], Weights | None] = lambda coming: None,
        will_do: Callable[[Any], bool] = lambda tally: False,
    ) -> Iterator[tuple[dict[Name, Kept], int]]:
        """The named tallies and their one position, where they are held. It is no earlier than the study's.

        `wanted` gives a way to make each one empty. Read them inside the block and keep no part of them.
        Those that are `weighted` count each annotator as `weights_at` their position says, and `weights_on`
        foretells that. Where new tallies are not prepared, one that `will_do` skips a few checkpoints.
        """
        about = design.catalog.wanted is not None and np.packbits(design.catalog.wanted).tobytes()
        keys = {name: (group, about, name, name in weighted) for name in sorted(wanted, key=repr)}
        entries = {name: self._entry(study, key) for name, key in keys.items()}
        reader = _Reader(self._database, study, design, group)
        with ExitStack() as held:
            for entry in entries.values():
                held.enter_context(entry.lock)
                _follow(study, design, entry)
            position = max([study.counted, *(each.now.position for each in entries.values() if each.now)])
            builds, fixed = {}, basis(position)
            for name, entry in entries.items():
                kept = entry.now and not coming(position) and entry.now.may_keep(position, will_do)
                terms = weights_at(position) if name in weighted else None, kept or fixed.checkpoint
                if not (entry.now and entry.now.suits(*terms)):
                    is_ready = entry.next and entry.next.suits(*terms)
                    entry.now = entry.next if is_ready else _Build.of(wanted[name](), design, *terms)
                    entry.next, entry.planned, entry.sized_at = None, None, -1
                assert entry.now
                builds[name] = entry.now
                if entry.planned != fixed:
                    foretell = weights_on if name in weighted else lambda coming: None
                    entry.next, entry.planned = _next(entry, wanted[name], design, position, foretell), fixed
            reader.complete(builds.values(), position)
            reader.prepare([each.next for each in entries.values() if each.next], position)
            for name, entry in entries.items():
                self._record_size(study, keys[name], entry, position)
            yield {name: build.tally for name, build in builds.items()}, position

    @contextmanager
    def as_of(
        self, study: StudyRecord, design: Design, name: Hashable, empty: Callable[[], Kept], position: int
    ) -> Iterator[Kept]:
        """An unweighted tally of everyone at just that position, which costs little if it is near the last.

        It may be asked for while others are held.
        """
        entry = self._entry(study, key := ("as of", name))
        with entry.lock:
            _follow(study, design, entry)
            entry.now = build = entry.now or _Build(empty())
            _Reader(self._database, study, design, ()).complete([build], position)
            self._record_size(study, key, entry, position)
            yield build.tally

    def _record_size(self, study: StudyRecord, key: Hashable, entry: _KeptTally, position: int) -> None:
        if position > 1.25 * entry.sized_at:
            entry.sized_at = position
            self._cache.put(_TALLY, study, key, entry, array_bytes(entry))

    def _entry(self, study: StudyRecord, detail: Hashable) -> _KeptTally:
        with self._lock:
            return self._cache.get(_TALLY, study, detail) or self._cache.put(
                _TALLY, study, detail, _KeptTally(edition=study.edition)
            )


def _follow(study: StudyRecord, design: Design, entry: _KeptTally) -> None:
    """Bring the entry to the study's candidates, or empty it."""
    if entry.edition > study.edition:
        raise studies.Stale
    entry.now, entry.next = (
        each if each and each.tally and (entry.edition == study.edition or each.follow(design)) else None
        for each in (entry.now, entry.next)
    )
    if entry.edition != study.edition:
        entry.edition, entry.planned, entry.sized_at = study.edition, None, -1


def _next(
    entry: _KeptTally,
    empty: Callable[[], Tally],
    design: Design,
    position: int,
    weights_on: Callable[[Basis], Weights | None],
) -> _Build | None:
    """The first other tally that it is known to need."""
    assert entry.now
    for due, fixed in coming(position).items():
        if not entry.now.suits(*(terms := (weights_on(fixed), fixed.checkpoint))):
            if entry.next and entry.next.suits(*terms):
                return replace(entry.next, due=due)
            entry.sized_at = -1
            return replace(_Build.of(empty(), design, *terms), position=position, due=due)
    return None


@dataclass(frozen=True)
class _Reader:
    """Takes builds further. Those that are at the same point share one reading of the log."""

    database: Database
    study: StudyRecord
    design: Design
    group: Group

    def complete(self, builds: Collection[_Build], position: int) -> None:
        for alike in _alike(each for each in builds if each.survey):
            self._survey(alike, EVERYONE[alike[0].reached :], position)
        for alike in _alike(builds):
            self._add(alike, EVERYONE[alike[0].reached :], position)

    def prepare(self, builds: Collection[_Build], position: int) -> None:
        for alike in _alike(builds):
            if (count := (first := alike[0]).owed(position)) >= SMALLEST_SLICE:
                with self.database.read() as connection:
                    more = log.annotators_with(connection, self.study.key, first.reached, count)
                for each in alike:
                    each.ballots += count
                (self._survey if first.survey else self._add)(alike, more, position)

    def _survey(self, builds: list[_Build], more: range, position: int) -> None:
        until = builds[0].checkpoint
        assert until is not None
        self._fold(builds, [each.survey for each in builds], more, 0, until)
        for build in builds:
            build.reached, build.position = more.stop, position
            if more.stop == EVERYONE.stop:
                build.tally.weigh(build.survey, self.design, until)
                build.survey, build.reached, build.ballots = None, 0, 0

    def _add(self, builds: list[_Build], more: range, position: int) -> None:
        """Bring the annotators that they have to that position, and add `more`."""
        tallies = [each.tally for each in builds]
        for among, after in (range(more.start), builds[0].position), (more, 0):
            self._fold(builds, tallies, among, after, position)
            for build in builds:
                build.reached, build.position = among.stop, position

    def _fold(self, builds: list[_Build], sums: list[Any], among: range, after: int, until: int) -> None:
        if after == until or not among:
            return
        tallies, weights = [each.tally for each in builds], [each.weights for each in builds]
        study, design, (first, last) = self.study, self.design, sorted([after, until])
        changes = [(position, sign) for position, sign in ((after, -1), (until, 1)) if position]
        with self.database.read() as connection:
            studies.check_unchanged(connection, study, "revision", "edition")
            for readings in log.changed(connection, study.key, self.group, first, last, among):
                for build in builds:
                    build.tally = None  # so that a fold that fails half way leaves nothing behind
                for position, sign in changes:
                    for each, seen in zip(
                        sums, _by_weights(readings.at(position), weights, design), strict=True
                    ):
                        each.add(seen, design, sign)
        for build, tally in zip(builds, tallies, strict=True):
            build.tally = tally


def _alike(builds: Iterable[_Build]) -> Iterable[list[_Build]]:
    found = defaultdict[Hashable, list[_Build]](list)
    for each in builds:
        found[each.survey and each.checkpoint, each.reached, each.reached and each.position].append(each)
    return found.values()


def _by_weights(readings: Readings, weights: list[Weights | None], design: Design) -> list[Readings]:
    """The readings under each of those. Whoever has a weight of 0 is left out."""
    found: list[Readings] = []
    for each in weights:
        if (first := weights.index(each)) < len(found):
            found.append(found[first])
        elif each and len(readings):
            weighted = log.weighted(readings, each, len(design.settings.annotator_fields))
            found.append(weighted.select(weighted.annotator_weights[weighted.annotator] > 0))
        else:
            found.append(readings)
    return found
