"""Routes for leaderboards, and for planning which pairs to compare."""

from typing import Annotated

from fastapi import Query, Request, Response

from hustings.api import scopes
from hustings.api.responses import REPORT_RESPONSES, send_report
from hustings.api.routing import CurrentCaller, CurrentVisit, Router
from hustings.auth.keys import Role
from hustings.results.agreement import agreement
from hustings.results.leaderboard import leaderboard
from hustings.results.reports import report
from hustings.schemas.agreement import Agreement
from hustings.schemas.leaderboard import (
    ComparisonPlan,
    ComparisonPlanRequest,
    Leaderboard,
    LeaderboardQuery,
)
from hustings.schemas.results import ResultQuery
from hustings.studies import imports, leaderboard_plan

router = Router("leaderboards", prefix="/v1")


@router.get(
    "/studies/{study}/leaderboard",
    scopes.VIEWER,
    fast=True,
    response_model=Leaderboard,
    responses=REPORT_RESPONSES,
)
async def get_leaderboard(
    visit: CurrentVisit, request: Request, query: Annotated[LeaderboardQuery, Query()]
) -> Response:
    """Scores fitted to the live answers and the imported comparisons, as of the counts that it reports."""
    if query.source and visit.role != Role.ADMIN:
        await imports.check_is_judge(visit, query.source)
    return send_report(
        request, await report(visit, leaderboard, query, "fit" if query.fresh else "recent fit")
    )


@router.get(
    "/studies/{study}/agreement",
    scopes.VIEWER,
    fast=True,
    response_model=Agreement,
    responses=REPORT_RESPONSES,
)
async def get_agreement(
    visit: CurrentVisit, request: Request, query: Annotated[ResultQuery, Query()]
) -> Response:
    """How often each automatic judge agrees with people, and how often they agree with each other."""
    return send_report(request, await report(visit, agreement, query, "fit" if query.fresh else "recent fit"))


@router.post("/plan/comparisons", scopes.ADMIN_READ_ONLY)
async def plan_comparisons(caller: CurrentCaller, body: ComparisonPlanRequest) -> ComparisonPlan:
    """The error to expect from each topology of comparisons, and whether ratings would be the better buy."""
    return await caller.service.slow_pool.run(leaderboard_plan.plan_comparisons, body)
