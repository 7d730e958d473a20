"""Routes for whatever watches the service."""

from fastapi import APIRouter, Request

from hustings.store import studies

router = APIRouter(tags=["health"], generate_unique_id_function=lambda route: route.name)


@router.get("/healthz")
async def health() -> dict[str, str]:
    """The process is up."""
    return {"status": "ok"}


@router.get("/readyz")
async def readiness(request: Request) -> dict[str, str]:
    """The database answers too. 503 if not."""
    await request.app.state.service.read(studies.admin_digest)
    return {"status": "ok"}
