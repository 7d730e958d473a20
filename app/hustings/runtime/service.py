"""One running service: its database, its threads and its caches."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection

from hustings.runtime.cache import Cache
from hustings.runtime.config import Config
from hustings.runtime.directory import Directory
from hustings.runtime.locks import KeyedLock
from hustings.runtime.pool import Pool
from hustings.runtime.tallies import TallyKeeper
from hustings.runtime.tasks import SharedTasks
from hustings.runtime.throttle import Throttle
from hustings.runtime.tokens import digest, tokens
from hustings.schemas.problem import Problem
from hustings.schemas.study import Settings
from hustings.store.database import OUTAGES, Database
from hustings.store.studies import Stale, StudyRecord
from hustings.store.writer import Writer

Outcome = TypeVar("Outcome")

REST = 4  # work that nobody is waiting for rests this many times as long as it took

log = logging.getLogger(__name__)


class BackgroundJob(NamedTuple):
    """Something to do in the background as answers arrive, for the studies whose settings want it."""

    wanted: Callable[[Settings], bool]
    run: Callable[["Service", StudyRecord], Awaitable[None]]


class Service:
    def __init__(self, config: Config, jobs: Sequence[BackgroundJob] = ()) -> None:
        self.config = config
        # Of the admin key in the settings, which overrules a stored one.
        self.admin_digest = digest(config.admin_key.get_secret_value()) if config.admin_key else None
        self.database = Database(config.database_url)
        self.writer = Writer(self.database)
        # These three pools hold at most 11 connections, since a tally's thread may need two. That must be
        # fewer than the database has for reading, or viewers could leave none for ballots.
        self.read_pool = Pool("read", threads=3, backlog=2_000)  # short queries
        self.tally_pool = Pool("tally", threads=3, backlog=200)  # results that come from tallies
        self.slow_pool = Pool("slow", threads=2, backlog=32)  # fits, files and large designs
        self.exports = Pool("export", threads=1, backlog=4)  # each holds a connection while it streams
        self.embedder = Pool("embed", threads=2, backlog=32)
        self.cache = Cache()
        self.directory = Directory(self.database, self.cache, self.read_pool, self.slow_pool)
        self.tallies = TallyKeeper(self.database, self.cache)
        self.tasks: SharedTasks[Any] = SharedTasks()
        self.newcomers = Throttle(config.new_annotators_per_hour, seconds=3_600)
        self.secrets = tokens(24)  # for the event loop
        self.turns = KeyedLock()
        self.embedded: dict[int | None, int] = {}  # by study, while its texts are being embedded
        self._jobs = jobs
        self._due: set[tuple[str, BackgroundJob]] = set()

    async def read(self, query: Callable[[Connection], Outcome], slow: bool = False) -> Outcome:
        """Run a query on one snapshot. Unless it is `slow` it must be short, since ballots wait for it."""

        def run() -> Outcome:
            with self.database.read() as connection:
                return query(connection)

        return await (self.slow_pool if slow else self.read_pool).run(run)

    async def steer_ballots(self, study: StudyRecord, work: Callable[[], Awaitable[None]]) -> None:
        """Do a background job's `work` now, for a batch that is about to be drawn, unless it would wait.

        The work needs the study's tallies and fit, which a viewer's result or another batch may have
        locked. The batch then goes out steered as the last one was, and the background jobs catch up.
        """
        tallies, fits = (study.key, self.tally_pool), (study.key, self.slow_pool)  # the viewers' turns
        if self.turns.locked(tallies) or self.turns.locked(fits):
            return self.schedule_jobs(study)
        with await self.turns.acquire(tallies), await self.turns.acquire(fits):
            return await work()

    def schedule_jobs(self, study: StudyRecord) -> None:
        """Have the study's background jobs done soon: once, however many calls come meanwhile."""
        for job in self._jobs:
            if job.wanted(study.settings):
                self.schedule(study, job)

    def schedule(self, study: StudyRecord, job: BackgroundJob) -> None:
        if (due := (study.id, job)) not in self._due:
            self._due.add(due)
            self.tasks.start(due, lambda: self._keep_doing(due))

    async def _keep_doing(self, due: tuple[str, BackgroundJob]) -> None:
        study_id, job = due
        while due in self._due:
            self._due.remove(due)
            begun = time.monotonic()
            try:
                await job.run(self, await self.directory.fresh(study_id))
            except Stale:
                self._due.add(due)
            except (Problem, *OUTAGES):
                pass  # too early, too busy or out of reach: the next answer brings another try
            except Exception:
                log.exception("A background job failed")
            await asyncio.sleep(REST * (time.monotonic() - begun))

    async def close(self) -> None:
        """Stop background work, and commit whatever the writer still holds."""
        await self.tasks.cancel_all()
        for part in (
            self.writer,
            self.exports,
            self.embedder,
            self.slow_pool,
            self.tally_pool,
            self.read_pool,
            self.database,
        ):
            await asyncio.to_thread(part.close)
