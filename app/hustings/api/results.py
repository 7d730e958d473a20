"""Routes for rankings, moments, effects and shares of choice."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response

from hustings.api import scopes
from hustings.api.responses import AS_FILES, REPORT_RESPONSES, send_report
from hustings.api.routing import CurrentVisit, Router
from hustings.results.effects import effects
from hustings.results.moments import moments
from hustings.results.ranking import ranking
from hustings.results.reports import report, report_once
from hustings.results.shares import shares
from hustings.schemas.candidate import Unseen
from hustings.schemas.effects import Effects, EffectsQuery, Shares, SharesQuery
from hustings.schemas.ranking import Moments, MomentsQuery, Ranking, RankingQuery
from hustings.studies.candidates import with_features

router = Router("results")


@router.get("/ranking", scopes.VIEWER, fast=True, response_model=Ranking, responses=REPORT_RESPONSES)
async def get_ranking(
    visit: CurrentVisit, request: Request, query: Annotated[RankingQuery, Query()]
) -> Response:
    """The candidates, best first, from every answer acknowledged so far."""
    return send_report(request, await report(visit, ranking, query))


@router.post("/ranking", scopes.VIEWER_BULK, response_model=Ranking, responses=AS_FILES)
async def rank_unseen(
    visit: CurrentVisit, request: Request, query: Annotated[RankingQuery, Query()], body: Unseen
) -> Response:
    """The same for candidates that nobody has seen. Nothing is stored."""
    unseen = await with_features(visit.service, visit.study.settings, body.candidates, None)
    return send_report(
        request, await report_once(visit, partial(ranking, unseen=unseen), query, posted=unseen)
    )


@router.get("/moments", scopes.VIEWER, fast=True, response_model=Moments, responses=REPORT_RESPONSES)
async def get_moments(
    visit: CurrentVisit, request: Request, query: Annotated[MomentsQuery, Query()]
) -> Response:
    """Each candidate's E[u^order] over the annotators."""
    return send_report(request, await report(visit, moments, query))


@router.get("/effects", scopes.VIEWER, fast=True, response_model=Effects, responses=REPORT_RESPONSES)
async def get_effects(
    visit: CurrentVisit, request: Request, query: Annotated[EffectsQuery, Query()]
) -> Response:
    """In a profiles study: what each level is worth, which attributes matter, and whether they interact."""
    return send_report(request, await report(visit, effects, query))


@router.get("/shares", scopes.VIEWER, fast=True, response_model=Shares, responses=REPORT_RESPONSES)
async def get_shares(
    visit: CurrentVisit, request: Request, query: Annotated[SharesQuery, Query()]
) -> Response:
    """In a profiles study: how people would divide between the listed candidates, by a model."""
    return send_report(request, await report(visit, shares, query, "fit" if query.fresh else "recent fit"))


@router.post("/shares", scopes.VIEWER_BULK, response_model=Shares, responses=AS_FILES)
async def share_unseen(
    visit: CurrentVisit, request: Request, query: Annotated[SharesQuery, Query()], body: Unseen
) -> Response:
    """The same for posted profiles. Nothing is stored."""
    return send_report(
        request,
        await report_once(
            visit, partial(shares, unseen=body.candidates), query, "fit", posted=body.candidates
        ),
    )
