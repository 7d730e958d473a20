"""Declaring routes. Each names its scope, and is otherwise an ordinary FastAPI endpoint.

    router = Router("studies")

    @router.get("/contexts", scopes.VIEWER_BULK)
    async def list_contexts(visit: CurrentVisit, query: Annotated[PageQuery, Query()]) -> ContextPage: ...

A route's query parameters are the fields of one model, in a parameter named `query`. Any others are refused.
"""

from collections.abc import Callable, Coroutine
from inspect import signature
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.requests import HTTPConnection

from hustings.api.guard import guarded
from hustings.api.scopes import RouteScope
from hustings.auth.access import Caller, Visit
from hustings.schemas.problem import ProblemDocument

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

_PROBLEM = {
    "application/problem+json": {"schema": {"$ref": f"#/components/schemas/{ProblemDocument.__name__}"}}
}
_PROBLEMS = {
    "4XX": {"description": "Refused. Nothing was stored.", "content": _PROBLEM},
    "5XX": {"description": "A 503 is safe to retry.", "content": _PROBLEM},
}
_STUDY_IN_PATH = {"name": "study", "in": "path", "required": True, "schema": {"type": "string"}}


class _AdmittedCaller(HTTPBearer):
    """Gives an endpoint the caller whom the guard admitted, and puts the key in the OpenAPI document."""

    async def __call__(self, request: HTTPConnection) -> Any:
        return request.scope["caller"]


_ADMITTED = Depends(
    _AdmittedCaller(scheme_name="key", description="The admin key, or one of a study's keys.")
)

CurrentVisit = Annotated[Visit, _ADMITTED]
"""The caller and the study, for a route with `{study}` in its path."""
CurrentCaller = Annotated[Caller, _ADMITTED]
"""The caller of any other route, who is the admin."""


class ScopedRoute(APIRoute):
    def __init__(
        self, path: str, endpoint: Callable[..., Any], scope: RouteScope, fast: bool, **options: Any
    ) -> None:
        self.scope, self.fast = scope, fast
        self.takes_query = "query" in signature(endpoint).parameters
        if "{study}" in path:  # the guard reads it, so no endpoint has it as a parameter
            options["openapi_extra"] = {"parameters": [_STUDY_IN_PATH], **options.get("openapi_extra", {})}
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_guarded(request: Request) -> Response:
            return await guarded(request.scope, request.receive, self.scope, self.takes_query, handle)

        return handle_guarded


class Router:
    """The routes under one tag. Operation ids are the functions' names, so renaming one changes the API.

    A decorator's `options` are FastAPI's, and `fast`, which `fast_path.py` explains.
    """

    def __init__(self, tag: str, prefix: str = "/v1/studies/{study}") -> None:
        self._tag, self._prefix = tag, prefix
        self.routes: list[APIRoute] = []

    def _add(
        self, method: str, path: str, scope: RouteScope | None, *, fast: bool = False, **options: Any
    ) -> Callable[[Endpoint], Endpoint]:
        options |= {
            "methods": [method],
            "tags": [self._tag],
            "responses": _PROBLEMS | options.get("responses", {}),
            "generate_unique_id_function": lambda route: route.name,
        }

        def add(endpoint: Endpoint) -> Endpoint:
            if scope is None:
                self.routes.append(APIRoute(self._prefix + path, endpoint, **options))
            else:
                self.routes.append(ScopedRoute(self._prefix + path, endpoint, scope, fast, **options))
            return endpoint

        return add

    def get(self, path: str, scope: RouteScope | None, **options: Any) -> Callable[[Endpoint], Endpoint]:
        return self._add("GET", path, scope, **options)

    def post(self, path: str, scope: RouteScope | None, **options: Any) -> Callable[[Endpoint], Endpoint]:
        return self._add("POST", path, scope, **options)

    def put(self, path: str, scope: RouteScope | None, **options: Any) -> Callable[[Endpoint], Endpoint]:
        return self._add("PUT", path, scope, **options)

    def patch(self, path: str, scope: RouteScope | None, **options: Any) -> Callable[[Endpoint], Endpoint]:
        return self._add("PATCH", path, scope, **options)

    def delete(self, path: str, scope: RouteScope | None, **options: Any) -> Callable[[Endpoint], Endpoint]:
        return self._add("DELETE", path, scope, **options)
