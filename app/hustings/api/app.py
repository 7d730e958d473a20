"""The application: its routes, and a service that lives as long as it does."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from hustings.api import errors
from hustings.api.monitoring import Monitor
from hustings.schemas.problem import ProblemDocument
from hustings.studies.config import Config
from hustings.studies.service import Chore, Service
from hustings.studies.throttle import Turns

# Routes are tried in order, so the busiest come first.
ROUTERS = [
    "ballots",
    "results",
    "committee",
    "leaderboard",
    "quality",
    "studies",
    "annotators",
    "exports",
    "plan",
    "health",
    "pages",
]
CHORES = {"audits": ["keep_auditing"], "steering": ["steer_focus", "close_when_decided"]}


def _optional(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["components"]["schemas"][ProblemDocument.__name__] = ProblemDocument.model_json_schema()
        return document


def create_app(config: Config | None = None) -> FastAPI:
    """The database must have been migrated: see `studies.keys.set_up`."""
    chores: list[Chore] = [
        getattr(module, name)
        for each, names in CHORES.items()
        if (module := _optional(f"hustings.studies.{each}"))
        for name in names
        if hasattr(module, name)
    ]

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.service = service = Service(config or Config(), chores)
        yield
        await service.close()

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
    for name in ROUTERS:
        if module := _optional(f"hustings.api.{name}"):
            app.include_router(module.router)
    app.state.turns = Turns()
    errors.install(app)
    # Keys travel in a header and never in a cookie, so any origin may call.
    app.add_middleware(
        CORSMiddleware,
        allow_origins=["*"],
        allow_methods=["*"],
        allow_headers=["Authorization", "Content-Type", "If-None-Match"],
        expose_headers=["ETag", "Retry-After", "Content-Disposition"],
        max_age=7_200,
    )
    app.add_middleware(Monitor)
    return app
