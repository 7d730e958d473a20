"""Enforcing a route's scope. The key is checked, and the body capped, before any of the body is read."""

import re
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from fastapi import Request, Response
from starlette.types import Receive, Scope

from hustings.api import bodies
from hustings.api.addresses import header
from hustings.api.disconnects import cancel_on_disconnect
from hustings.api.scopes import RouteScope
from hustings.auth import access
from hustings.auth.access import Caller
from hustings.runtime.pool import serving_ballots
from hustings.runtime.service import Service
from hustings.schemas.problem import Problem, invalid, not_found
from hustings.store.studies import Stale

Handler = Callable[[Request], Awaitable[Response]]

_STUDY_ID = re.compile(r"[0-9a-f]{16}")
_ATTEMPTS = 8


async def guarded(
    asgi: Scope, receive: Receive, scope: RouteScope, takes_query: bool, handle: Handler
) -> Response:
    """Have `handle` answer an admitted request. If the study changes under it, start again from the key."""
    serving_ballots.set(scope.serves_ballots)
    request = bodies.CappedRequest(asgi, receive, scope.body_limit)
    for attempt in range(_ATTEMPTS):
        caller = asgi["caller"] = await _admit(asgi, scope, cached_study=scope.cached_study and attempt == 0)
        if asgi["query_string"] and not takes_query and request.query_params:
            raise invalid(
                f"`{next(iter(request.query_params))[:60]}` was given, but this route takes no parameters."
            )
        try:
            if not (scope.takes_turns or scope.read_only):
                return await handle(request)
            async with AsyncExitStack() as held:
                if scope.takes_turns:
                    await held.enter_async_context(bodies.in_turn(request, caller, scope.body_limit))
                if scope.read_only:
                    if scope.body_limit:
                        await request.body()  # watching for a disconnect discards what has not been read
                    await held.enter_async_context(cancel_on_disconnect(receive))
                return await handle(request)
        except Stale:
            continue
    raise study_changing()


def study_changing() -> Problem:
    return Problem(503, "study_changing", "The study keeps changing just now. Try again.")


async def _admit(asgi: Scope, scope: RouteScope, cached_study: bool) -> Caller:
    scheme, _, key = header(asgi, b"authorization").partition(" ")
    if scheme.lower() != "bearer" or not key:
        raise Problem(401, "missing_key", "Send a key in the header `Authorization: Bearer KEY`.")
    service: Service = asgi["app"].service
    if (study_id := asgi["path_params"].get("study")) is None:
        return await access.admit_admin(service, key)
    if cached_study and (study := service.directory.known(study_id)):
        try:
            return await access.admit(service, key, study, scope.roles)
        except Problem:
            pass  # the keys may have changed since it was cached
    if not _STUDY_ID.fullmatch(study_id):
        raise not_found("study", study_id[:100])
    return await access.admit(service, key, await service.directory.fresh(study_id), scope.roles)
