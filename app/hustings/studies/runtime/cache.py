"""A cache bounded by memory, and a way for concurrent requests to share one piece of work."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Coroutine, Hashable
from threading import Lock
from typing import Any, Generic, TypeVar

import numpy as np

Value = TypeVar("Value")


class Cache(Generic[Value]):
    """Drops what was used longest ago once it holds more than `capacity` bytes. Safe between threads."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._size = capacity, 0
        self._entries: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: Value, size: int = 0) -> Value:
        size += 1_000  # the key and the bookkeeping
        with self._lock:
            self._size += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self._size > self._capacity and len(self._entries) > 1:
                self._size -= self._entries.popitem(last=False)[1][1]
        return value

    def drop(self, key: Hashable) -> None:
        with self._lock:
            self._size -= self._entries.pop(key, (None, 0))[1]


def array_bytes(value: Any, apart_from: tuple[type, ...] = ()) -> int:
    """The size of the arrays that an object holds, directly or through its attributes and containers."""
    total, seen, waiting = 0, set(), [value]
    while waiting:
        if id(each := waiting.pop()) in seen or isinstance(each, (type, *apart_from)):
            continue
        seen.add(id(each))
        if isinstance(each, np.ndarray):
            total += each.nbytes
        elif isinstance(each, list | tuple):
            waiting += each
        else:
            waiting += (each if isinstance(each, dict) else getattr(each, "__dict__", {})).values()
    return total


class Flights(Generic[Value]):
    """At most one task per key. Whoever asks while it runs shares its outcome."""

    def __init__(self) -> None:
        self.running: dict[Hashable, asyncio.Task[Value]] = {}

    def start(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, Value]]) -> asyncio.Task[Value]:
        if (task := self.running.get(key)) is None:
            task = self.running[key] = asyncio.create_task(self._fly(key, work))
            task.add_done_callback(
                lambda done: done.cancelled() or done.exception()
            )  # its waiters may have left
        return task

    async def share(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, Value]]) -> Value:
        return await asyncio.shield(self.start(key, work))

    async def _fly(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, Value]]) -> Value:
        try:
            return await work()
        finally:
            del self.running[key]
