"""Every error leaves as `application/problem+json`, or as a page for someone who opened it in a browser."""

import errno
import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match

from hustings.api import pages
from hustings.schemas.common import explain
from hustings.schemas.problem import Problem, invalid
from hustings.store.database import OUTAGES, cause, unavailable

_CODES = {400: "unreadable_body", 404: "not_found", 405: "method_not_allowed", 413: "body_too_large"}

EXPECTED = Problem, RequestValidationError, HTTPException, ClientDisconnect, *OUTAGES
"""Errors that are no bug, and so leave no traceback in the log."""

log = logging.getLogger(__name__)


def install(app: FastAPI) -> None:
    for kind in *EXPECTED, Exception:
        app.add_exception_handler(kind, respond)
    app.add_exception_handler(OSError, _respond_to_full_disk)


async def _respond_to_full_disk(request: Request, error: Exception) -> Response:
    if getattr(error, "errno", None) not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        raise error
    log.error("A temporary file could not be written: %s", error)
    return await respond(request, Problem(503, "unavailable", "The service's disk is full. Try again."))


async def respond(request: Request, error: Exception) -> Response:
    problem = _as_problem(error)
    if problem.status != HTTPStatus.INTERNAL_SERVER_ERROR:
        _release_body(error)
    if pages.is_navigation(request):
        return pages.error_page(request, problem)
    headers: Mapping[str, str] = getattr(error, "headers", None) or {}
    if problem.status == HTTPStatus.UNAUTHORIZED:
        headers = {"WWW-Authenticate": "Bearer"}
    elif problem.status == HTTPStatus.METHOD_NOT_ALLOWED:
        headers = {"Allow": ", ".join(_allowed_methods(request))}
    elif problem.status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        headers = {"Retry-After": str(problem.extra.get("retry_after", 1))}
    elif problem.status == HTTPStatus.INTERNAL_SERVER_ERROR:  # the error goes on to uvicorn, which hangs up
        headers = {"Connection": "close"}
    return Response(problem.document().model_dump_json(), problem.status, headers, "application/problem+json")


def _allowed_methods(request: Request) -> list[str]:
    """Each method of a path is a route of its own, and the router names only the first one's."""
    routes = [each for each in request.app.routes if each.matches(request.scope)[0] != Match.NONE]
    # A path that is spelt out, such as `/studies/import`, comes before a pattern that it also fits.
    path = min(routes, key=lambda route: len(route.param_convertors)).path
    methods = {method for route in routes if route.path == path for method in route.methods}
    return sorted(methods | {"HEAD"} if "GET" in methods else methods)


def _release_body(error: Exception) -> None:
    """Tracebacks tie the parsed body into cycles, which pile up by the gigabyte between collections."""
    error.__traceback__ = error.__cause__ = error.__context__ = None
    if isinstance(error, RequestValidationError):
        for each in error.errors():
            each.pop("ctx", None)  # it may hold a validator's own exception


def _as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes):
            return Problem(415, "not_json", "Send the body as JSON, with `Content-Type: application/json`.")
        return invalid(f"{explain(error.errors())}.")
    if isinstance(error, HTTPException):
        return Problem(error.status_code, _CODES.get(error.status_code, "refused"), error.detail)
    if isinstance(error, ClientDisconnect):
        return Problem(400, _CODES[400], "The connection closed before the whole body had come.")
    if isinstance(error, OUTAGES):
        log.error("A read failed: %s", cause(error))
        return unavailable()
    return Problem(500, "internal_error", "The service failed. Its log has the cause.")
