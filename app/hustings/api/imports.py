"""Routes for imported comparisons."""

from typing import Annotated

from fastapi import Path, Query, Request

from hustings.api import scopes
from hustings.api.routing import CurrentVisit, Router
from hustings.api.uploads import TABLES, file_body, uploaded
from hustings.schemas.imports import Imported, ImportQuery, Imports
from hustings.studies import imports

router = Router("leaderboards", prefix="/v1")


@router.post(
    "/studies/{study}/comparisons",
    scopes.ADMIN_UPLOAD,
    openapi_extra=file_body(*TABLES),
)
async def import_comparisons(
    visit: CurrentVisit, request: Request, query: Annotated[ImportQuery, Query()]
) -> Imported:
    """Add a file of past comparisons or ratings, all or nothing. It never changes what a study asks."""
    async with uploaded(request) as file:
        return await imports.import_file(visit, file, query)


@router.get("/studies/{study}/imports", scopes.ADMIN_READ_ONLY)
async def list_imports(visit: CurrentVisit) -> Imports:
    return await imports.history(visit)


@router.delete("/studies/{study}/imports/{id}", scopes.ADMIN, status_code=204)
async def undo_import(visit: CurrentVisit, id: Annotated[int, Path(ge=0, lt=2**31)]) -> None:
    """Remove its answers, and the annotators and candidates that only it brought."""
    await imports.undo(visit, id)
