"""The application: its routes, and a service that lives as long as it does."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from starlette.types import ASGIApp

from hustings.api import (
    advice,
    annotators,
    ballots,
    catalog,
    committee,
    errors,
    exports,
    groups,
    health,
    imports,
    leaderboard,
    overview,
    pages,
    plan,
    proposals,
    quality,
    results,
    segments,
    studies,
    translations,
)
from hustings.api.cors import AllowAnyOrigin
from hustings.api.fast_path import FastPath
from hustings.api.monitoring import Monitor
from hustings.runtime.config import Config
from hustings.runtime.service import Service
from hustings.schemas.problem import ProblemDocument
from hustings.studies.audits import keep_auditing
from hustings.studies.steering import close_when_decided, steer_focus

# Routes are tried in order, so the busiest come first.
_ROUTES = (
    ballots,
    results,
    committee,
    segments,
    leaderboard,
    imports,
    groups,
    quality,
    overview,
    studies,
    catalog,
    annotators,
    proposals,
    translations,
    exports,
    plan,
    advice,
    health,
    pages,
)
_BACKGROUND_JOBS = keep_auditing, steer_focus, close_when_decided


class _App(FastAPI):
    service: Service  # while it runs

    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["components"]["schemas"][ProblemDocument.__name__] = ProblemDocument.model_json_schema()
        return document


def create_app(config: Config | None = None) -> ASGIApp:
    """The database must have been migrated: see `store.startup.prepare`."""

    @asynccontextmanager
    async def lifespan(app: _App) -> AsyncIterator[None]:
        app.service = Service(config or Config(), _BACKGROUND_JOBS)
        yield
        await app.service.close()

    app = _App(
        title="Hustings",
        version=version("hustings"),
        summary="A few comparisons per person in, the best candidate or committee with bounds out.",
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for module in _ROUTES:
        app.router.routes += module.router.routes  # `include_router` would match each request twice
    errors.install(app)
    return Monitor(AllowAnyOrigin(FastPath(app)))  # outside FastAPI's own middleware, which fast routes skip
