"""Serving results: computed once for everyone who polls, and again only when there is something new."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from hustings.schemas import limits
from hustings.schemas.problem import Problem
from hustings.schemas.results import Result, ResultQuery
from hustings.store.studies import Study
from hustings.studies.access import Visit
from hustings.studies.keys import Role
from hustings.studies.service import REST, Service
from hustings.studies.view import View

Query = TypeVar("Query", bound=ResultQuery)
Compute = Callable[[View, Query], Result]

Effort = Literal["tally", "fit", "recent fit"]
"""A result from tallies is always current. Fits are slow, so a recent one may do while it is redone."""

_INSTANT = 0.05  # seconds; a fit this quick is redone on the spot


@dataclass(frozen=True)
class Report:
    body: bytes
    etag: str
    annotators: int
    position: int
    begun: float
    seconds: float


async def report(visit: Visit, compute: Compute[Query], query: Query, effort: Effort = "tally") -> Report:
    """The result of `compute`, shared with everyone who asks the same."""
    service, study = visit.service, visit.study
    key = compute, study.key, study.version, query.model_dump_json(exclude={"fresh"})

    async def renew() -> Report:
        latest = service.directory.known(study.id)
        made = await _make(
            service, latest if latest and latest.version == study.version else study, compute, query, effort
        )
        service.memo.put(key, made, len(made.body))
        return made

    found: Report | None = service.memo.get(key)
    if found and effort == "recent fit" and found.seconds > _INSTANT:
        if found.position < study.position and time.monotonic() > found.begun + (1 + REST) * found.seconds:
            service.flights.start(key, renew)
        return _released(visit, query, found)
    while found is None or found.position < study.position:
        found = await service.flights.share(key, renew)
    return _released(visit, query, found)


async def report_once(
    visit: Visit, compute: Compute[Query], query: Query, effort: Effort = "tally"
) -> Report:
    """For a result that depends on more than its query, such as one about posted candidates."""
    return _released(visit, query, await _make(visit.service, visit.study, compute, query, effort))


async def _make(
    service: Service, study: Study, compute: Compute[Query], query: Query, effort: Effort
) -> Report:
    view = await View.of(service, study, query.where)

    def run() -> Report:
        begun = time.monotonic()
        result = compute(view, query)
        body = result.model_dump_json().encode()
        etag = f'"{study.revision}-{hashlib.blake2b(body, digest_size=12).hexdigest()}"'
        return Report(body, etag, result.annotators, study.position, begun, time.monotonic() - begun)

    return await (service.folds if effort == "tally" else service.heavy).run(run)


def _released(visit: Visit, query: ResultQuery, found: Report) -> Report:
    if query.where and visit.role != Role.ADMIN and found.annotators < limits.SMALLEST_GROUP:
        detail = (
            f"Fewer than {limits.SMALLEST_GROUP} people in this group have answered, too few to be anonymous."
        )
        raise Problem(403, "group_too_small", detail)
    return found
