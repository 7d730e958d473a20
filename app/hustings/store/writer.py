"""The process's one writer. It takes all waiting operations, commits them once, and only then replies.

An operation may run twice, since a group with a failure in it is rolled back and tried one by one. So it
must change nothing but the database, and caches that it checks against the database before each use.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any, TypeVar

from prometheus_client import Histogram
from sqlalchemy import Connection

from hustings.schemas.problem import Problem, not_found
from hustings.store import studies
from hustings.store.database import OUTAGES, Database, cause, unavailable
from hustings.store.studies import Counters, Stale, StudyRecord

Request = TypeVar("Request")
Reply = TypeVar("Reply")
Handler = Callable[[Connection, StudyRecord, Counters, list[Request]], Sequence[Reply | Problem]]

_GROUP = 2_000  # ballots in one transaction, after which the rest wait for the next
_BACKLOG = 10_000
_BUSY, _DELAY = 8, 0.01  # operations and seconds: see `Writer._gather`

_SECONDS = Histogram("hustings_commit_seconds", "Time per writing transaction.")
_SIZES = Histogram("hustings_commit_ballots", "Ballots per transaction.", buckets=[1, 4, 16, 64, 256, 1_024])

log = logging.getLogger(__name__)


@dataclass
class _Operation:
    study: StudyRecord | None
    handler: Handler[Any, Any] | None  # None: `request` is a function to run alone
    request: Any
    size: int
    reply: asyncio.Future[Any]
    outcome: Any = None


class Writer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: SimpleQueue[_Operation | None] = SimpleQueue()
        self._expected, self._gathered = 0, Event()
        self._thread = Thread(target=self._work, name="writer", daemon=True)
        self._thread.start()

    async def together(
        self, study: StudyRecord, handler: Handler[Request, Reply], request: Request, size: int
    ) -> Reply:
        """Have `handler` deal with this request and its like ones that are waiting, under the study's lock.

        Raises `Stale` if `study` is no longer the current version. The counters are saved afterwards.
        """
        reply: Reply = await self._submit(study, handler, request, size)
        return reply

    async def change(self, study: StudyRecord, action: Callable[[Connection, StudyRecord], Reply]) -> Reply:
        """Run `action` under the study's lock, on the study as it is by then, all or nothing."""
        reply: Reply = await self._submit(study, None, action, 1)
        return reply

    async def run(self, action: Callable[[Connection], Reply]) -> Reply:
        """Run an action that concerns no existing study."""
        reply: Reply = await self._submit(None, None, action, 1)
        return reply

    def close(self) -> None:
        """Finish what is waiting, and stop."""
        self._waiting.put(None)
        self._thread.join()

    def _submit(
        self, study: StudyRecord | None, handler: Handler[Any, Any] | None, request: Any, size: int
    ) -> asyncio.Future[Any]:
        if self._waiting.qsize() > _BACKLOG:
            raise unavailable()
        reply = asyncio.get_running_loop().create_future()
        self._waiting.put(_Operation(study, handler, request, size, reply))
        if self._waiting.qsize() == self._expected:
            self._gathered.set()
        return reply

    def _work(self) -> None:
        under_way = 0
        while first := self._next():
            if under_way >= _BUSY:
                self._gather(under_way - 1)
            group, size = [first], first.size
            while size < _GROUP and not self._waiting.empty():
                if (operation := self._waiting.get()) is None:
                    self._waiting.put(None)
                    break
                group.append(operation)
                size += operation.size
            with _SECONDS.time():
                self._attempt(group)
            _SIZES.observe(size)
            self._database.scrub()
            under_way = len(group) + self._waiting.qsize()
            first.reply.get_loop().call_soon_threadsafe(_deliver, group)

    def _gather(self, count: int) -> None:
        """Wait briefly for that many operations, as PostgreSQL's `commit_delay` does.

        Much of a commit's cost is the same for any size. So under load, as many are let gather as were
        under way at the last one. It also leaves the GIL to the event loop meanwhile.
        """
        self._gathered.clear()
        self._expected = count
        if self._waiting.qsize() < count:
            self._gathered.wait(_DELAY)
        self._expected = 0

    def _next(self) -> _Operation | None:
        while True:
            with suppress(Empty):
                return self._waiting.get(timeout=None if self._database.scrub() else 1)

    def _attempt(self, group: list[_Operation]) -> None:
        try:
            with self._database.write() as connection:
                _perform(connection, group)
        except Exception as error:
            if isinstance(error, OUTAGES):
                log.error("A commit failed: %s", cause(error))
                for operation in group:
                    operation.outcome = unavailable()
            elif len(group) == 1:
                group[0].outcome = error
            else:
                for operation in group:
                    self._attempt([operation])


def _perform(connection: Connection, group: list[_Operation]) -> None:
    by_study: dict[int, list[_Operation]] = defaultdict(list)
    for operation in group:
        if operation.study is None:
            operation.outcome = operation.request(connection)
        else:
            by_study[operation.study.key].append(operation)
    for key in sorted(by_study):  # one order of locking on every replica, so none can deadlock
        _perform_for_study(connection, key, by_study[key])


def _perform_for_study(connection: Connection, key: int, operations: list[_Operation]) -> None:
    counters = studies.counters(connection, key, lock=True)
    by_handler: dict[Handler[Any, Any], list[_Operation]] = defaultdict(list)
    for operation in operations:
        assert operation.study is not None
        if operation.handler and counters and operation.study.version == counters.version:
            by_handler[operation.handler].append(operation)
        elif operation.handler:
            operation.outcome = Stale()

    if counters and by_handler:
        before = replace(counters)
        for handler, batch in by_handler.items():
            assert batch[0].study is not None
            outcomes = handler(connection, batch[0].study, counters, [each.request for each in batch])
            for operation, outcome in zip(batch, outcomes, strict=True):
                operation.outcome = outcome
        if counters != before:
            studies.save_counters(connection, counters)

    for operation in operations:
        if operation.study and not operation.handler:
            if studies.counters(connection, key) is None:
                raise not_found("study", operation.study.id)
            operation.outcome = operation.request(connection, studies.load(connection, key))


def _deliver(group: list[_Operation]) -> None:
    for operation in group:
        if operation.reply.cancelled():
            continue
        if isinstance(operation.outcome, Exception):
            operation.reply.set_exception(operation.outcome)
        else:
            operation.reply.set_result(operation.outcome)
