"""A shorter way to the endpoints that annotators and dashboards call all day.

FastAPI's general handling of a request costs as much as storing a ballot. This validates the same parameters
against the same models, and leaves anything unusual, and every error, to FastAPI.
"""

from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import Any

from fastapi import Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.dependencies.utils import request_params_to_args
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import QueryParams

Handler = Callable[[Request], Awaitable[Response]]


def shortcut(endpoint: Dependant, usual: Handler) -> Handler:
    """For an endpoint that returns a `Response`, and whose one dependency is the caller."""
    [caller], call = endpoint.dependencies, endpoint.call
    assert call and caller.name
    name_of_caller, annotations = caller.name, call.__annotations__
    bodies = {each.name: TypeAdapter[Any](annotations[each.name]) for each in endpoint.body_params}

    @lru_cache(maxsize=256)
    def read_query(text: bytes) -> tuple[dict[str, Any], list[Any]]:
        return request_params_to_args(endpoint.query_params, QueryParams(text))

    async def handle(request: Request) -> Response:
        path, path_errors = request_params_to_args(endpoint.path_params, request.path_params)
        query, query_errors = read_query(request.scope["query_string"])
        if (
            path_errors
            or query_errors
            or (bodies and request.headers.get("content-type") != "application/json")
        ):
            return await usual(request)
        values = {name_of_caller: request.scope["caller"], **path, **query}
        try:
            for name, model in bodies.items():
                values[name] = model.validate_json(await request.body())
        except ValidationError:
            return await usual(request)
        if endpoint.request_param_name:
            values[endpoint.request_param_name] = request
        response: Response = await call(**values)
        return response

    return handle
