"""Routes for the admin to manage annotators."""

from typing import Annotated

from fastapi import Query, Request, Response

from hustings.api import scopes
from hustings.api.addresses import base_url
from hustings.api.routing import CurrentVisit, Router
from hustings.schemas.annotator import (
    AnnotatorPage,
    AnnotatorQuery,
    ConsentPage,
    Erasure,
    Exclusion,
    ExclusionReceipt,
    InvitationPage,
    InvitationRequest,
    Invitations,
)
from hustings.schemas.common import Id, PageQuery
from hustings.studies import annotators, consents, invitations

router = Router("annotators")


@router.get("/annotators", scopes.ADMIN)
async def list_annotators(visit: CurrentVisit, query: Annotated[AnnotatorQuery, Query()]) -> AnnotatorPage:
    return await visit.service.read(lambda connection: annotators.page(connection, visit.study, query))


@router.delete("/annotators/{annotator:path}", scopes.ADMIN, status_code=204)
async def erase_annotator(visit: CurrentVisit, annotator: Id, query: Annotated[Erasure, Query()]) -> None:
    """Erase a person's answers and proposals from storage and from every result, for good.

    A candidate that they proposed is withdrawn.
    """
    await annotators.erase(visit, annotator, query.keep_reworded)


@router.get("/consents", scopes.ADMIN)
async def list_consents(visit: CurrentVisit, query: Annotated[PageQuery, Query()]) -> ConsentPage:
    """Who has agreed to the study's `consent`, when, and in which words."""
    return await visit.service.read(lambda connection: consents.page(connection, visit.study, query))


@router.post("/exclusions", scopes.ADMIN)
async def exclude_annotators(visit: CurrentVisit, body: Exclusion) -> ExclusionReceipt:
    """Leave annotators out of every result, or with `excluded: false` bring them back."""
    return await annotators.exclude(visit, body)


@router.post("/invitations", scopes.ADMIN, status_code=201)
async def invite_annotators(visit: CurrentVisit, request: Request, body: InvitationRequest) -> Invitations:
    """Personal links, each of which answers as one annotator."""
    return Invitations(invitations=await invitations.invite(visit, body, base_url(request)))


@router.get("/invitations", scopes.ADMIN)
async def list_invitations(
    visit: CurrentVisit, request: Request, query: Annotated[AnnotatorQuery, Query()]
) -> InvitationPage:
    """The personal links again, and who has answered."""
    return await visit.service.read(
        lambda connection: invitations.page(connection, visit, query, base_url(request))
    )


@router.get(
    "/invitations.csv", scopes.ADMIN, response_class=Response, responses={200: {"content": {"text/csv": {}}}}
)
async def export_invitations(
    visit: CurrentVisit, request: Request, query: Annotated[AnnotatorQuery, Query()]
) -> Response:
    """The same as a table, for a mail merge. It has all that match, whatever the `limit`."""
    table = await visit.service.read(
        lambda connection: invitations.table(connection, visit, query, base_url(request))
    )
    return Response(table, media_type="text/csv")
