"""Routes for whatever watches the service."""

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from hustings.api import monitoring, scopes
from hustings.api.routing import CurrentCaller, Router
from hustings.store import studies

router = Router("health", prefix="")


@router.get("/healthz", scopes.ANYONE)
async def health() -> dict[str, str]:
    """The process is up."""
    return {"status": "ok"}


@router.get("/readyz", scopes.ANYONE)
async def readiness(request: Request) -> dict[str, str]:
    """The database answers too. 503 if not."""
    await request.app.service.read(studies.admin_digest)
    return {"status": "ok"}


@router.get("/metrics", scopes.ADMIN, response_class=PlainTextResponse)
async def metrics(_: CurrentCaller) -> Response:
    """Requests and commits, counted and timed for Prometheus."""
    return Response(monitoring.metrics(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
