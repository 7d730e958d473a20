"""A ballot of a study that has not been created yet."""

from hustings.auth.access import Caller, Visit
from hustings.questions.base import Json
from hustings.schemas.ballot import BallotRequest
from hustings.schemas.study import NewStudy
from hustings.store import studies
from hustings.studies import issuing, lifecycle, rendering


async def preview(admin: Caller, new: NewStudy) -> Json:
    """The study is staged for a moment, where nothing else can find it, so that its ballot is a real one."""
    study = await lifecycle.create(admin, new, status=studies.STAGED)
    try:
        visit = Visit(admin.service, admin.key, admin.role, study)
        ballot = await issuing.draw_preview(visit, BallotRequest(preview=True))
        await rendering.add_html(visit, ballot)
        return ballot
    finally:
        await admin.service.writer.change(study, lambda connection, _: studies.remove(connection, study.key))
