"""Files as raw request bodies."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import NamedTemporaryFile
from typing import IO, Any

from fastapi import Request

from hustings.api.guard import study_changing
from hustings.formats.tables import TableError
from hustings.schemas.problem import Problem
from hustings.store.studies import Stale

TABLES = (
    "text/csv",
    "application/x-ndjson",
    "application/json",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "application/vnd.apache.parquet",
    "text/plain",
)
"""The format is told from the content, whichever of these is sent."""


def file_body(*media_types: str) -> dict[str, Any]:
    """A route's `openapi_extra`."""
    content = {each: {"schema": {"type": "string", "format": "binary"}} for each in media_types}
    return {"requestBody": {"required": True, "content": content}}


@asynccontextmanager
async def uploaded(request: Request) -> AsyncIterator[IO[bytes]]:
    """The body as a temporary file, so that its size costs no memory. It can be taken only once.

    A `TableError` meanwhile is the caller's fault.
    """
    with NamedTemporaryFile(prefix="hustings-") as file:
        async for piece in request.stream():
            file.write(piece)
        file.seek(0)
        try:
            yield file
        except TableError as error:
            raise _refusal(error) from None
        except Stale:  # the guard would start the request again, but its body is gone
            raise study_changing() from None


def _refusal(error: TableError) -> Problem:
    """It lists the file's `columns`, and the `parameters` that may mend it, so that a page can offer them."""
    options = re.findall("`--([a-z-]+)", detail := str(error))
    if parameters := list(dict.fromkeys(name.replace("-", "_") for name in options)):
        detail += f" In the API: {', '.join(f'`{name}`' for name in parameters)}."
    return Problem(422, "invalid_file", detail, columns=list(error.columns), parameters=parameters)
