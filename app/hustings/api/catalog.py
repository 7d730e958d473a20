"""Routes for a study's candidates and contexts."""

from hustings.api import scopes
from hustings.api.routing import CurrentVisit, Router
from hustings.schemas.candidate import Draft, DraftPiece, TagList
from hustings.schemas.common import Id
from hustings.studies import listing, responses

router = Router("studies")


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
