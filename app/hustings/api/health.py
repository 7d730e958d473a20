"""Routes for whatever watches the service."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from hustings.api import monitoring
from hustings.api.routing import PROBLEMS, Operator, Route
from hustings.store import studies

router = APIRouter(tags=["health"], generate_unique_id_function=lambda route: route.name, responses=PROBLEMS)


@router.get("/healthz")
async def health() -> dict[str, str]:
    """The process is up."""
    return {"status": "ok"}


@router.get("/readyz")
async def readiness(request: Request) -> dict[str, str]:
    """The database answers too. 503 if not."""
    await request.app.state.service.read(studies.admin_digest)
    return {"status": "ok"}


async def metrics(_: Operator) -> Response:
    """Requests and commits, counted and timed for Prometheus."""
    return Response(monitoring.metrics(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


router.add_api_route("/metrics", metrics, response_class=PlainTextResponse, route_class_override=Route)
