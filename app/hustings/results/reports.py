"""Serving results: computed once for everyone who polls, and again only when there is something new."""

import hashlib
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal, TypeVar

from hustings.auth.access import Visit
from hustings.auth.keys import Role
from hustings.formats.results import File, result_file
from hustings.presentation.kinds import PRESENTATIONS, present
from hustings.results import privacy
from hustings.results.about import about
from hustings.results.view import View
from hustings.runtime.cache import Cached
from hustings.runtime.pool import Pool
from hustings.runtime.service import REST
from hustings.schemas import limits
from hustings.schemas.candidate import Candidate
from hustings.schemas.ranking import CandidateQuery
from hustings.schemas.results import Result, ResultQuery

Query = TypeVar("Query", bound=ResultQuery)
Compute = Callable[[View, Query], Result]

Effort = Literal["tally", "fit", "recent fit"]
"""A result from tallies is always current. Fits are slow, so a recent one may do while it is redone."""

_INSTANT = 0.05  # seconds; a fit this quick is redone on the spot


@dataclass(frozen=True)
class Report:
    kind: type[Result]
    body: bytes  # JSON
    etag: str
    annotators: int
    position: int
    begun: float
    seconds: float
    file: File | None = None  # if the query asked for one

    def read(self) -> Result:
        return self.kind.model_validate_json(self.body)


_REPORT = Cached[Report](("version",))


async def report(visit: Visit, compute: Compute[Query], query: Query, effort: Effort = "tally") -> Report:
    """The result of `compute`, shared with everyone who asks the same."""
    query = _completed(visit, query)
    if query.format != "json" and effort == "recent fit":
        effort = "fit"
    return await _as_asked(visit, query, await _shared(visit, compute, query, effort))


async def _shared(visit: Visit, compute: Compute[Query], query: Query, effort: Effort) -> Report:
    service, study = visit.service, visit.study
    # The result of a subgroup or a tag, or a weighted one, may be made for the admin and not for viewers.
    is_viewers = visit.role != Role.ADMIN and bool(query.where or query.tag or study.settings.targets)
    asked = compute, query.model_dump_json(exclude={"fresh", "format", "separator"}), is_viewers
    key = study.key, study.version, asked

    def keep(made: Report) -> Report:
        return service.cache.put(_REPORT, study, asked, made, len(made.body))

    async def renew() -> Report:
        # A computation that was abandoned half way has still been finished and kept.
        if (kept := service.cache.get(_REPORT, study, asked)) and kept.position >= study.counted:
            return kept
        return await _make(visit, compute, query, effort, keep)

    await _check_privacy(visit, query)
    found = service.cache.get(_REPORT, study, asked)
    if found and effort == "recent fit" and found.seconds > _INSTANT:
        if found.position < study.counted and time.monotonic() > found.begun + (1 + REST) * found.seconds:
            service.tasks.start(key, renew)
        return _released(visit, query, found)
    while found is None or found.position < study.counted:
        found = await service.tasks.share(key, renew)
    return _released(visit, query, found)


async def report_once(
    visit: Visit,
    compute: Compute[Query],
    query: Query,
    effort: Effort = "tally",
    posted: Sequence[Candidate] | None = None,
) -> Report:
    """For a result that depends on more than its query, such as one about `posted` candidates."""
    query = _completed(visit, query)
    await _check_privacy(visit, query)
    found = _released(visit, query, await _make(visit, compute, query, effort, posted=posted))
    return await _as_asked(visit, query, found, posted)


def _completed(visit: Visit, query: Query) -> Query:
    """A table in a file has nowhere to say that it stops short, so by default it has a whole list."""
    query = query.in_study(visit.study.settings)
    if isinstance(query, CandidateQuery) and query.format != "json" and "limit" not in query.model_fields_set:
        query.limit = limits.LIST_CANDIDATES
    return query


async def _as_asked(
    visit: Visit, query: ResultQuery, found: Report, posted: Sequence[Candidate] | None = None
) -> Report:
    """With its file, if one is wanted. That is made from the JSON, and so discloses nothing more."""
    if (format := query.format) == "json":
        return found

    def write(view: View) -> File:
        shown = present(found.read(), about(view, query, posted))
        return result_file(shown, format, datetime.now(UTC), query.separator)

    with await turn(visit, pool := visit.service.slow_pool):
        return replace(found, file=await pool.run(write, await View.of(visit.service, visit.study)))


async def turn(visit: Visit, pool: Pool) -> AbstractContextManager[object]:
    """A dashboard link may be public, so a study's viewers get one thread of each pool between them."""
    if visit.role == Role.ADMIN:
        return nullcontext()
    return await visit.service.turns.acquire((visit.study.key, pool))


async def _make(
    visit: Visit,
    compute: Compute[Query],
    query: Query,
    effort: Effort,
    keep: Callable[[Report], Report] = lambda made: made,
    posted: Sequence[Candidate] | None = None,
) -> Report:
    """`keep` runs on the pool's thread, and so even if the caller has gone by then."""
    service, study = visit.service, visit.study
    pool = service.tally_pool if effort == "tally" else service.slow_pool

    def run(view: View) -> Report:
        begun = time.monotonic()
        result = compute(view, query)
        if _is_guarded(visit, query):  # again, since answers may have come meanwhile
            privacy.check(
                replace(view, study=replace(study, position=max(study.position, view.position or 0)))
            )
        if type(result) in PRESENTATIONS:  # others are only parts of a result
            result.headline = present(result, about(view, query, posted)).headline()
        body = result.model_dump_json().encode()
        etag = f'"{study.revision}-{hashlib.blake2b(body, digest_size=12).hexdigest()}"'
        seconds = time.monotonic() - begun
        return keep(Report(type(result), body, etag, result.annotators, study.counted, begun, seconds))

    with await turn(visit, pool):
        if (latest := service.directory.known(study.id)) and latest.version == study.version:
            study = latest  # so that the result is also current for those who have asked meanwhile
        view = await View.of(service, study, query.where, query.tag)
        return await pool.run(run, replace(view, weighted=query.weighted, guarded=visit.role != Role.ADMIN))


def _is_guarded(visit: Visit, query: ResultQuery) -> bool:
    """Whether the privacy rule applies. A viewer's `source` is an automatic judge, which is nobody."""
    by_tag = query.tag is not None and not getattr(query, "source", None)
    return (bool(query.where) or by_tag) and visit.role != Role.ADMIN


async def _check_privacy(visit: Visit, query: ResultQuery) -> None:
    """Before any work is done for a viewer's subgroup or tag, and before a kept result is given out."""
    if _is_guarded(visit, query):
        service, study = visit.service, visit.study
        view = await View.of(service, study, query.where, query.tag)
        if not privacy.is_known_to_be_safe(view):
            with await service.turns.acquire((study.key, service.tally_pool)):
                await service.tally_pool.run(privacy.check, view)


def _released(visit: Visit, query: ResultQuery, found: Report) -> Report:
    if query.where and visit.role != Role.ADMIN and found.annotators < limits.SMALLEST_GROUP:
        raise privacy.too_small()
    return found
