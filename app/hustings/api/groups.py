"""Routes for how opinion divides: between declared groups, and between people."""

from typing import Annotated

from fastapi import Query, Request, Response

from hustings.api import scopes
from hustings.api.responses import REPORT_RESPONSES, send_report
from hustings.api.routing import CurrentVisit, Router
from hustings.results.groups import groups
from hustings.results.reports import report
from hustings.results.spread import spread
from hustings.schemas.groups import Groups, GroupsQuery
from hustings.schemas.spread import Spread, SpreadQuery

router = Router("results")


@router.get("/groups", scopes.VIEWER, fast=True, response_model=Groups, responses=REPORT_RESPONSES)
async def get_groups(
    visit: CurrentVisit, request: Request, query: Annotated[GroupsQuery, Query()]
) -> Response:
    """A candidate's or a level's score in each category of a declared field, and who leads there."""
    return send_report(request, await groups(visit, query))


@router.get("/spread", scopes.VIEWER, fast=True, response_model=Spread, responses=REPORT_RESPONSES)
async def get_spread(
    visit: CurrentVisit, request: Request, query: Annotated[SpreadQuery, Query()]
) -> Response:
    """Each candidate's welfare and its spread between annotators, and which clearly divide them."""
    return send_report(request, await report(visit, spread, query))
