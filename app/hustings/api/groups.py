"""The route for comparing declared groups."""

from typing import Annotated

from fastapi import Query, Request, Response

from hustings.api import scopes
from hustings.api.responses import NOT_MODIFIED, send_report
from hustings.api.routing import CurrentVisit, Router
from hustings.results.groups import groups
from hustings.schemas.groups import Groups, GroupsQuery

router = Router("results")


@router.get("/groups", scopes.VIEWER, fast=True, response_model=Groups, responses=NOT_MODIFIED)
async def get_groups(
    visit: CurrentVisit, request: Request, query: Annotated[GroupsQuery, Query()]
) -> Response:
    """One candidate's score in each category of a declared field, and who leads there."""
    return send_report(request, await groups(visit, query))
