"""Routes for a study's results as a whole."""

from typing import Annotated

from fastapi import Query, Response

from hustings.api import scopes
from hustings.api.responses import send_file
from hustings.api.routing import CurrentVisit, Router
from hustings.results.document import document
from hustings.results.overview import overview
from hustings.schemas.overview import Overview, ReportQuery
from hustings.studies import imports

router = Router("results")


@router.get("/overview", scopes.VIEWER)
async def get_overview(visit: CurrentVisit) -> Overview:
    """Which results suit the study, the main one first, and whether it is full."""
    return await overview(visit)


@router.get(
    "/report", scopes.VIEWER, response_class=Response, responses={200: {"content": {"text/html": {}}}}
)
async def download_report(visit: CurrentVisit, query: Annotated[ReportQuery, Query()]) -> Response:
    """Those results in one HTML file, which needs no network, holds no key and names nobody."""
    if query.source:
        await imports.check_is_judge(visit, query.source)
    return send_file(await document(visit, query))
