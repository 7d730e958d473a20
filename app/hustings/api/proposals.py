"""Routes for annotators to propose candidates, and for the admin to moderate them."""

from typing import Annotated

from fastapi import Query, Request

from hustings.api import scopes
from hustings.api.addresses import client_address
from hustings.api.routing import CurrentVisit, Router
from hustings.schemas.common import Id
from hustings.schemas.proposal import (
    Moderation,
    NewProposal,
    Proposal,
    ProposalPage,
    ProposalPageQuery,
    ProposalReceipt,
)
from hustings.studies import moderation, proposing

router = Router("proposals")


@router.post("/proposals", scopes.ANNOTATOR, status_code=201)
async def propose(visit: CurrentVisit, request: Request, body: NewProposal) -> ProposalReceipt:
    """Suggest a candidate, in a study with `proposals`. Repeating is safe while it is pending."""
    return await proposing.propose(visit, body, client_address(request))


@router.get("/proposals", scopes.ADMIN)
async def list_proposals(visit: CurrentVisit, query: Annotated[ProposalPageQuery, Query()]) -> ProposalPage:
    """The oldest first. Those that are pending come with any near-duplicates."""
    return await moderation.page(visit, query)


@router.patch("/proposals/{proposal}", scopes.ADMIN)
async def moderate_proposal(visit: CurrentVisit, proposal: Id, body: Moderation) -> Proposal:
    """Approve, edit or reject it."""
    return await moderation.moderate(visit, proposal, body)
