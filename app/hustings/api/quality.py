"""Routes for data quality, and for the attention checks that test it."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response

from hustings.api import scopes
from hustings.api.responses import REPORT_RESPONSES, send_report
from hustings.api.routing import CurrentVisit, Router
from hustings.auth.keys import Role
from hustings.results.quality import quality
from hustings.results.reports import report_once
from hustings.schemas.check import CheckRetirement, Checks, NewChecks
from hustings.schemas.common import Id
from hustings.schemas.quality import Quality, QualityQuery
from hustings.studies import checks

router = Router("results")


@router.get("/quality", scopes.VIEWER, fast=True, response_model=Quality, responses=REPORT_RESPONSES)
async def get_quality(
    visit: CurrentVisit, request: Request, query: Annotated[QualityQuery, Query()]
) -> Response:
    """Side bias, ties and skips, answer times, agreement and flags. For the admin, per annotator too."""
    compute = partial(quality, for_admin=visit.role == Role.ADMIN)
    return send_report(request, await report_once(visit, compute, query))


@router.post("/checks", scopes.ADMIN, status_code=201)
async def add_checks(visit: CurrentVisit, body: NewChecks) -> Checks:
    """Mix questions with known answers into new ballots. Repeating is safe. Returns all that it has."""
    return await checks.add(visit, body.checks)


@router.get("/checks", scopes.ADMIN)
async def list_checks(visit: CurrentVisit) -> Checks:
    """With how many people passed and failed each."""
    return await checks.listed(visit.service, visit.study)


@router.delete("/checks/{check:path}", scopes.ADMIN, status_code=204)
async def retire_check(visit: CurrentVisit, check: Id, query: Annotated[CheckRetirement, Query()]) -> None:
    """Put it on no new ballots. Those that have it keep it, and its marks stand unless it is `void`."""
    await checks.retire(visit, check, query.void)
