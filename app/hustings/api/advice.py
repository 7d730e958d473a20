"""Routes for a study that is still being thought about. They leave nothing behind."""

from fastapi import Response

from hustings.api import scopes
from hustings.api.responses import send_json
from hustings.api.routing import CurrentCaller, Router
from hustings.runtime.embedding import DEFAULT_MODELS
from hustings.schemas.advice import Advice, AdviceRequest
from hustings.schemas.ballot import Ballot
from hustings.schemas.study import NewStudy
from hustings.studies import advising, previewing

router = Router("planning", prefix="/v1/plan")


@router.post("/advice", scopes.ADMIN_READ_ONLY)
async def advise_study(admin: CurrentCaller, body: AdviceRequest) -> Advice:
    """The kind of study, type and number of questions and sampling that suit a goal and so many people."""
    embedding = (admin.service.config.embedding_models or DEFAULT_MODELS)[0]
    return await admin.service.slow_pool.run(advising.advise, body, embedding)


@router.post("/ballot", scopes.ADMIN, response_model=Ballot)
async def preview_study(admin: CurrentCaller, body: NewStudy) -> Response:
    """A ballot as this study would give it if it were created, with `render`."""
    return send_json(await previewing.preview(admin, body))
