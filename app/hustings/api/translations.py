"""Routes for a study's translations."""

from typing import Annotated

from fastapi import Query

from hustings.api import scopes
from hustings.api.routing import CurrentVisit, Router
from hustings.schemas.study import Study
from hustings.schemas.translation import TranslationChanges, TranslationPage, TranslationPageQuery
from hustings.studies import lifecycle, translating

router = Router("translations")


@router.get("/translations", scopes.ADMIN)
async def list_translations(
    visit: CurrentVisit, query: Annotated[TranslationPageQuery, Query()]
) -> TranslationPage:
    """Every text that annotators are shown, with the translations that it has."""
    return await translating.page(visit, query)


@router.patch("/translations", scopes.ADMIN)
async def translate(visit: CurrentVisit, body: TranslationChanges) -> Study:
    """Add, replace or remove translations, all or nothing. Those that are not named stay as they are."""
    return lifecycle.show(visit, await translating.change(visit, body))
