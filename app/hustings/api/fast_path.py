"""A shorter way to the routes that annotators and dashboards call all day: those declared with `fast=True`.

FastAPI's routing and dependency solving cost as much as storing a ballot. This applies the same scope, has
pydantic validate the endpoint's parameters, and calls it. A request that is at all unusual or invalid goes
on to FastAPI, so `fast` changes a route's speed and never its replies.

A fast endpoint returns a `Response`. The parameters that are filled in here are `visit`, `request`, `query`,
`body` and those in the path. If it has any other, or a further dependency, FastAPI serves all its requests.
"""

from collections import defaultdict
from functools import lru_cache
from inspect import signature
from typing import Any, get_origin, get_type_hints

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, TypeAdapter, ValidationError
from starlette.datastructures import QueryParams
from starlette.types import Message, Receive, Scope, Send

from hustings.api import errors
from hustings.api.addresses import header
from hustings.api.guard import guarded
from hustings.api.routing import ScopedRoute


class _LeftToFastAPI(Exception):
    def __init__(self, body: bytes | None = None) -> None:
        self.body = body  # if it has been read already


class _DirectCall:
    """Calls one route's endpoint."""

    def __init__(self, route: ScopedRoute) -> None:
        self.route = route
        self._names = set(signature(route.endpoint).parameters)
        types = get_type_hints(route.endpoint, include_extras=True)
        in_path = self._names & route.param_convertors.keys()
        self._path = {name: TypeAdapter[Any](types[name]).validator for name in in_path}
        self._body = TypeAdapter[Any](types["body"]).validator if "body" in self._names else None
        self._query = get_type_hints(route.endpoint).get("query")
        self.possible = not route.dependencies and self._names <= {
            "visit",
            "request",
            "query",
            "body",
            *in_path,
        }

    async def __call__(self, request: Request) -> Response:
        arguments, body = {}, None
        if "visit" in self._names:
            arguments["visit"] = request.scope["caller"]
        if "request" in self._names:
            arguments["request"] = request
        try:
            if self._body or self.route.scope.takes_turns:
                body = await request.body()
            for name, validator in self._path.items():
                arguments[name] = validator.validate_python(request.scope["path_params"][name])
            if self._query:
                arguments["query"] = _parse_query(self._query, request.scope["query_string"])
            if self._body:
                if not body or header(request.scope, b"content-type") != "application/json":
                    raise _LeftToFastAPI(body)
                arguments["body"] = self._body.validate_json(body)
        except ValidationError:
            raise _LeftToFastAPI(body) from None
        response: Response = await self.route.endpoint(**arguments)
        return response


@lru_cache(maxsize=256)
def _parse_query(model: type[BaseModel], text: bytes) -> BaseModel:
    given = QueryParams(text)
    lists = {name for name, field in model.model_fields.items() if get_origin(field.annotation) is list}
    return model.model_validate(
        {name: given.getlist(name) if name in lists else given[name] for name in given}
    )


class FastPath:
    """Middleware that answers the fast routes' requests before they reach FastAPI's router."""

    def __init__(self, app: FastAPI) -> None:
        self._app = app
        self._by_method: dict[str, list[_DirectCall]] = defaultdict(list)
        for route in app.routes:
            if isinstance(route, ScopedRoute) and route.fast and (call := _DirectCall(route)).possible:
                for method in route.methods or ():
                    self._by_method[method].append(call)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for call in self._by_method.get(scope.get("method", ""), ()):
            if match := call.route.path_regex.match(scope["path"]):
                break
        else:
            return await self._app(scope, receive, send)
        scope["app"], scope["route"] = self._app, (route := call.route)
        scope["path_params"] = match.groupdict()
        try:
            response = await guarded(scope, receive, route.scope, route.takes_query, call)
        except _LeftToFastAPI as left:
            return await self._app(scope, _replaying(left.body, receive), send)
        except errors.EXPECTED as error:
            response = await errors.respond(Request(scope), error)
        except Exception as error:  # a bug: reply as FastAPI would, and have the server log it
            await (await errors.respond(Request(scope), error))(scope, receive, send)
            raise
        return await response(scope, receive, send)


def _replaying(body: bytes | None, receive: Receive) -> Receive:
    """A `receive` that first gives again the body that was taken from it."""
    unsent = [] if body is None else [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return unsent.pop() if unsent else await receive()

    return receive_again
