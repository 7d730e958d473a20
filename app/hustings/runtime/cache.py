"""What a process remembers about studies, within fixed amounts of memory."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from operator import attrgetter
from threading import Lock
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import numpy as np
from cachetools import LRUCache

from hustings.store.studies import StudyRecord

Value = TypeVar("Value")
Detail = TypeVar("Detail", bound=Hashable)
Budget = Literal["designs", "tallies", "results", "texts", "histories"]
CounterName = Literal["version", "revision", "edition", "position"]

BUDGETS: dict[Budget, int] = {
    "designs": 2**28,
    "tallies": 2**28,
    "results": 2**27,
    "texts": 2**25,
    "histories": 2**27,
}
"""Bytes. Each has its own, so that large results never push out what ballots need."""

_OVERHEAD = 500  # bytes for an entry's key and bookkeeping


@dataclass(frozen=True, eq=False)
class Cached(Generic[Value]):
    """A kind of value that is derived from a study, and is good until one of these `counters` moves."""

    counters: tuple[CounterName, ...]
    budget: Budget = "results"

    def stamp(self, study: StudyRecord) -> list[int]:
        return [getattr(study, name) for name in self.counters]


class _Entry(NamedTuple):
    stamp: list[int]
    value: Any
    size: int


class Cache:
    """Safe between threads. `detail` tells apart the values of one kind and study, such as by subgroup."""

    def __init__(self) -> None:
        self._entries = {
            budget: LRUCache[Hashable, _Entry](size, attrgetter("size")) for budget, size in BUDGETS.items()
        }
        self._lock = Lock()

    def get(self, kind: Cached[Value], study: StudyRecord, detail: Hashable = None) -> Value | None:
        with self._lock:
            entry = self._entries[kind.budget].get((kind, study.key, detail))
        return entry.value if entry and entry.stamp == kind.stamp(study) else None

    def get_many(
        self, kind: Cached[Value], study: StudyRecord, details: Iterable[Detail]
    ) -> dict[Detail, Value]:
        """Those of the values that are there."""
        entries, stamp, key, found = self._entries[kind.budget], kind.stamp(study), study.key, {}
        with self._lock:
            for detail in details:
                if (entry := entries.get((kind, key, detail))) and entry.stamp == stamp:
                    found[detail] = entry.value
        return found

    def put(
        self, kind: Cached[Value], study: StudyRecord, detail: Hashable, value: Value, size: int = 0
    ) -> Value:
        """Keep a value of `size` bytes in place of any older one, dropping what was used longest ago."""
        entries, key, stamp = self._entries[kind.budget], (kind, study.key, detail), kind.stamp(study)
        with self._lock:
            if key not in entries or entries[key].stamp <= stamp:
                entries[key] = _Entry(stamp, value, min(size + _OVERHEAD, BUDGETS[kind.budget]))
        return value


def array_bytes(value: Any) -> int:
    """The size of the arrays that an object holds, directly or through its attributes and containers."""
    total, seen, waiting = 0, set(), [value]
    while waiting:
        if id(each := waiting.pop()) in seen or isinstance(each, type):
            continue
        seen.add(id(each))
        if isinstance(each, np.ndarray):
            total += each.nbytes
        elif isinstance(each, list | tuple):
            waiting += each
        else:
            waiting += (each if isinstance(each, dict) else getattr(each, "__dict__", {})).values()
    return total
