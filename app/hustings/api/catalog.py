"""Routes for a study's candidates and contexts."""

from typing import Annotated

from fastapi import Query

from hustings.api import scopes
from hustings.api.routing import CurrentVisit, Router
from hustings.schemas.candidate import (
    CandidatePage,
    CandidatePageQuery,
    CandidateWording,
    ContextPage,
    ContextWording,
    Draft,
    DraftPiece,
    LaterAdditions,
    Retirement,
    TagList,
)
from hustings.schemas.common import Id, PageQuery
from hustings.schemas.responses import ResponsePage, ResponseQuery
from hustings.schemas.study import Study
from hustings.studies import candidates, lifecycle, listing, reading_responses, responses, withdrawal, wording

router = Router("studies")


@router.post("/candidates", scopes.ADMIN)
async def add_candidates(visit: CurrentVisit, body: LaterAdditions) -> Study:
    """Add candidates, contexts or both, all or nothing."""
    return lifecycle.show(visit, await candidates.add(visit, body, body.drafts))


@router.get("/candidates", scopes.VIEWER_BULK)
async def list_candidates(
    visit: CurrentVisit, query: Annotated[CandidatePageQuery, Query()]
) -> CandidatePage:
    return await visit.service.read(lambda connection: listing.candidate_page(connection, visit.study, query))


@router.patch("/candidates/{candidate:path}", scopes.ADMIN)
async def correct_candidate(visit: CurrentVisit, candidate: Id, body: CandidateWording) -> Study:
    """Correct its wording or its cost. It keeps its answers, and issued ballots keep the old words."""
    return lifecycle.show(visit, await wording.correct_candidate(visit, candidate, body))


@router.delete("/candidates/{candidate:path}", scopes.ADMIN, status_code=204)
async def retire_candidate(visit: CurrentVisit, candidate: Id, query: Annotated[Retirement, Query()]) -> None:
    """Stop showing and recommending a candidate. Its history is kept."""
    await (withdrawal.withdraw_candidate if query.withdraw else candidates.retire)(visit, candidate)


@router.get("/contexts", scopes.VIEWER_BULK)
async def list_contexts(visit: CurrentVisit, query: Annotated[PageQuery, Query()]) -> ContextPage:
    return await visit.service.read(lambda connection: listing.context_page(connection, visit.study, query))


@router.patch("/contexts/{context:path}", scopes.ADMIN)
async def correct_context(visit: CurrentVisit, context: Id, body: ContextWording) -> Study:
    """Correct a prompt's wording, as for a candidate, or replace its `tags`."""
    return lifecycle.show(visit, await wording.correct_context(visit, context, body))


@router.get("/responses", scopes.ADMIN)
async def list_responses(visit: CurrentVisit, query: Annotated[ResponseQuery, Query()]) -> ResponsePage:
    """In a list study: each live candidate's response to a context, in its latest wording."""
    return await visit.service.read(lambda connection: reading_responses.page(connection, visit.study, query))


@router.put("/drafts/{candidate:path}", scopes.ADMIN)
async def add_to_draft(visit: CurrentVisit, candidate: Id, body: DraftPiece) -> Draft:
    """Send a later candidate's responses ahead in pieces. Then add it, with `drafts: true`."""
    return await responses.add_to_draft(visit, candidate, body)


@router.delete("/drafts/{candidate:path}", scopes.ADMIN, status_code=204)
async def discard_draft(visit: CurrentVisit, candidate: Id) -> None:
    await responses.discard_draft(visit, candidate)


@router.get("/tags", scopes.VIEWER)
async def list_tags(visit: CurrentVisit) -> TagList:
    """The tags that results can be asked for."""
    return await listing.tag_list(visit)
