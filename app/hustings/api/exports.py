"""Routes for files: exporting a study, restoring one, and reading candidates."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from hustings.api import scopes
from hustings.api.addresses import base_url
from hustings.api.routing import CurrentCaller, CurrentVisit, Router
from hustings.api.uploads import TABLES, file_body, uploaded
from hustings.results.view import View
from hustings.runtime.pool import Pool
from hustings.schemas import limits
from hustings.schemas.export import ExportQuery
from hustings.schemas.files import AddedFile, CandidateFile, CandidateFileQuery
from hustings.schemas.study import CreatedStudy
from hustings.studies import adding_files, exporting, lifecycle, restoring

router = Router("files", prefix="/v1")

_LINES = "application/x-ndjson"
_FILES = {
    "jsonl": (_LINES, "jsonl"),
    "csv": ("text/csv", "csv"),
    "preferences": (_LINES, "preferences.jsonl"),
}


class _Download(StreamingResponse):
    """Lets go of its snapshot however the download ends."""

    def __init__(self, pieces: Generator[bytes], pool: Pool, media_type: str, name: str) -> None:
        super().__init__(
            pieces, headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type=media_type
        )
        self._pieces, self._pool = pieces, pool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._pool.place(), closing(self._pieces):
            await super().__call__(scope, receive, send)


@router.get(
    "/studies/{study}/export",
    scopes.ADMIN,
    response_class=StreamingResponse,
    responses={200: {"content": {_LINES: {}, "text/csv": {}}}},
)
async def export_study(visit: CurrentVisit, query: Annotated[ExportQuery, Query()]) -> Response:
    """The study as of one moment, streamed."""
    pieces = exporting.export(await View.whole(visit.service, visit.study), query)
    await visit.service.exports.run(next, pieces)
    media_type, ending = _FILES[query.format]
    return _Download(pieces, visit.service.exports, media_type, f"{visit.study.id}.{ending}")


@router.post("/studies/import", scopes.ADMIN_RESTORE, status_code=201, openapi_extra=file_body(_LINES))
async def restore_study(admin: CurrentCaller, request: Request) -> CreatedStudy:
    """Restore a `jsonl` export under a new id and new keys, all or nothing."""
    async with uploaded(request) as file:
        return lifecycle.show_created(admin, await restoring.restore(admin, file), base_url(request))


@router.post(
    "/candidates/read",
    scopes.ADMIN,
    openapi_extra=file_body(*TABLES),
    response_model_exclude_none=True,
)
async def read_candidate_file(
    admin: CurrentCaller, request: Request, query: Annotated[CandidateFileQuery, Query()]
) -> CandidateFile:
    """The candidates in a file, ready to be sent to a study, and how it was read. Nothing is stored."""
    async with uploaded(request) as file:
        return await admin.service.slow_pool.run(adding_files.read, file, query, limits.ADMIN_BODY)


@router.post("/studies/{study}/candidates/file", scopes.ADMIN_OPTION_FILE, openapi_extra=file_body(*TABLES))
async def add_candidate_file(
    visit: CurrentVisit, request: Request, query: Annotated[CandidateFileQuery, Query()]
) -> AddedFile:
    """Add the file's options, or its models and prompts. Those that the study has stay as they are."""
    async with uploaded(request) as file:
        study = await visit.service.directory.fresh(visit.study.id)  # it may have changed during the upload
        return await adding_files.add(replace(visit, study=study), file, query)
