"""Routes for segments."""

from typing import Annotated

from fastapi import Query, Request, Response

from hustings.api import scopes
from hustings.api.responses import NOT_MODIFIED, send_report
from hustings.api.routing import CurrentVisit, Router
from hustings.results.reports import report
from hustings.results.segments import segments
from hustings.schemas.committee import PopulationQuery
from hustings.schemas.segments import Segments

router = Router("results")


@router.get("/segments", scopes.VIEWER, fast=True, response_model=Segments, responses=NOT_MODIFIED)
async def get_segments(
    visit: CurrentVisit, request: Request, query: Annotated[PopulationQuery, Query()]
) -> Response:
    """The groups of like-minded annotators, with what each likes and dislikes."""
    return send_report(request, await report(visit, segments, query, "fit" if query.fresh else "recent fit"))
