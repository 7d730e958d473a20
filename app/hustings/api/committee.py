"""Routes for committees and their audits."""

from functools import partial
from typing import Annotated

from fastapi import Path, Query, Request, Response

from hustings.api import scopes
from hustings.api.responses import AS_FILES, REPORT_RESPONSES, send_report
from hustings.api.routing import CurrentVisit, Router
from hustings.results.committee import committee
from hustings.results.reports import report, report_once
from hustings.schemas.candidate import Unseen
from hustings.schemas.committee import (
    Audit,
    Audits,
    Committee,
    CommitteeQuery,
    NewAudit,
)
from hustings.studies import audits
from hustings.studies.candidates import with_features

router = Router("committees")


@router.get("/committee", scopes.VIEWER, fast=True, response_model=Committee, responses=REPORT_RESPONSES)
async def get_committee(
    visit: CurrentVisit, request: Request, query: Annotated[CommitteeQuery, Query()]
) -> Response:
    """The candidates that together leave the fewest people unserved, or the value of given `members`."""
    return send_report(request, await report(visit, committee, query, "fit" if query.fresh else "recent fit"))


@router.post("/committee", scopes.VIEWER_BULK, response_model=Committee, responses=AS_FILES)
async def choose_unseen(
    visit: CurrentVisit, request: Request, query: Annotated[CommitteeQuery, Query()], body: Unseen
) -> Response:
    """The same for candidates that nobody has seen. Nothing is stored."""
    unseen = await with_features(visit.service, visit.study.settings, body.candidates, None)
    return send_report(
        request, await report_once(visit, partial(committee, unseen=unseen), query, "fit", posted=unseen)
    )


@router.post("/audits", scopes.ADMIN, status_code=201)
async def start_audit(visit: CurrentVisit, body: NewAudit) -> Audit:
    """Later ballots also ask for a favourite among these members, in place of any other audit."""
    return await audits.start(visit, body)


@router.get("/audits", scopes.VIEWER)
async def list_audits(visit: CurrentVisit) -> Audits:
    return await audits.history(visit)


@router.delete("/audits/{audit}", scopes.ADMIN, status_code=204)
async def end_audit(visit: CurrentVisit, audit: Annotated[int, Path()]) -> None:
    """Stop asking. The picks that were made keep counting."""
    await audits.end(visit, audit)
