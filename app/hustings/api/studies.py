"""Routes for studies and their keys."""

import io
from contextlib import suppress
from typing import Annotated

import segno
from fastapi import Query, Request, Response

from hustings.api import scopes
from hustings.api.addresses import base_url
from hustings.api.routing import CurrentCaller, CurrentVisit, Router
from hustings.schemas.annotator import PictureQuery
from hustings.schemas.common import PageQuery, RepeatableQuery
from hustings.schemas.problem import Problem
from hustings.schemas.progress import StudyProgress
from hustings.schemas.study import CreatedStudy, Keys, NewStudy, Rotation, Study, StudyChanges, StudyPage
from hustings.store.studies import Stale
from hustings.studies import lifecycle, progress, steering

router = Router("studies", prefix="/v1/studies")

_PICTURES = {"svg": "image/svg+xml", "png": "image/png"}


@router.post("", scopes.ADMIN, status_code=201)
async def create_study(
    admin: CurrentCaller, request: Request, query: Annotated[RepeatableQuery, Query()], body: NewStudy
) -> CreatedStudy:
    if key := query.idempotency_key:
        study = await lifecycle.create_once(admin, body, b"%s\0%s" % (key.encode(), await request.body()))
    else:
        study = await lifecycle.create(admin, body)
    return lifecycle.show_created(admin, study, base_url(request))


@router.get("", scopes.ADMIN)
async def list_studies(admin: CurrentCaller, query: Annotated[PageQuery, Query()]) -> StudyPage:
    return await lifecycle.page(admin, query)


@router.get("/{study}", scopes.VIEWER)
async def get_study(visit: CurrentVisit) -> Study:
    return lifecycle.show(visit, visit.study)


@router.patch("/{study}", scopes.ADMIN)
async def change_study(visit: CurrentVisit, body: StudyChanges) -> Study:
    """If it is reopened while it is still decided and set to close then, the reply says `closed`."""
    study = await lifecycle.change(visit, body)
    if body.status == "open" and study.settings.close_when_decided:
        with suppress(Stale, Problem):  # the background job came first, or there is nothing to decide yet
            await steering.close_when_decided.run(visit.service, study)
        study = await visit.service.directory.fresh(study.id)
    return lifecycle.show(visit, study)


@router.get("/{study}/progress", scopes.ADMIN_READ_ONLY)
async def get_progress(visit: CurrentVisit) -> StudyProgress:
    """Its people, places and candidates as they stand, and whether it is full."""
    return await visit.service.read(
        lambda connection: progress.measure(connection, visit.study, visit.service.cache)
    )


@router.delete("/{study}", scopes.ADMIN, status_code=204)
async def delete_study(visit: CurrentVisit) -> None:
    """Delete the study and all its answers, for good."""
    await lifecycle.remove(visit.service, visit.study)


@router.get("/{study}/keys", scopes.ADMIN)
async def get_keys(visit: CurrentVisit, request: Request) -> Keys:
    return lifecycle.show_keys(visit, visit.study, base_url(request))


@router.post("/{study}/keys", scopes.ADMIN)
async def rotate_keys(visit: CurrentVisit, request: Request, body: Rotation | None = None) -> Keys:
    """Replace the study's keys. The old ones, and links that hold them, stop working at once."""
    return lifecycle.show_keys(visit, await lifecycle.rotate(visit, body or Rotation()), base_url(request))


@router.get(
    "/{study}/qr",
    scopes.ADMIN,
    response_class=Response,
    responses={200: {"content": {each: {} for each in _PICTURES.values()}}},
)
async def get_qr_code(
    visit: CurrentVisit, request: Request, query: Annotated[PictureQuery, Query()]
) -> Response:
    """The link for answering, as a QR code."""
    if not (link := lifecycle.show_keys(visit, visit.study, base_url(request)).annotator_url):
        raise Problem(409, "key_unknown", "The link was made under an earlier admin key. Replace it first.")
    segno.make_qr(link, error="m").save(picture := io.BytesIO(), query.format, scale=16, light="white")
    return Response(picture.getvalue(), media_type=_PICTURES[query.format])
