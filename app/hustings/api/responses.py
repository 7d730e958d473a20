"""Responses that endpoints build themselves."""

from typing import Any
from urllib.parse import quote

from fastapi import Request, Response
from pydantic_core import to_json

from hustings.formats.results import MEDIA_TYPES, File
from hustings.results.reports import Report

AS_FILES: dict[int, Any] = {200: {"content": {MEDIA_TYPES[each]: {} for each in ("csv", "xlsx", "svg")}}}
"""The `responses` of a POST route that ends with `send_report`."""
REPORT_RESPONSES = {**AS_FILES, 304: {"description": "Unchanged since the `ETag` in `If-None-Match`."}}
"""The `responses` of a GET route that ends with `send_report`."""


class _Json(Response):
    """Its two headers are known, so it need not work them out."""

    def __init__(self, body: bytes) -> None:
        self.status_code, self.background, self.body = 200, None, body
        self.raw_headers = [(b"content-length", b"%d" % len(body)), (b"content-type", b"application/json")]


def send_json(content: Any) -> Response:
    """Data that the service built itself, sent without being validated again."""
    return _Json(to_json(content))


def send_file(file: File) -> Response:
    """As a download. Should a browser show it all the same, it runs and loads nothing."""
    plain = file.name.encode("ascii", "ignore").decode().lstrip("-")
    headers = {
        "Content-Disposition": f'attachment; filename="{plain}"'
        + f"; filename*=UTF-8''{quote(file.name)}" * (plain != file.name),
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, no-store",
    }
    return Response(file.content, headers=headers, media_type=file.media_type)


def send_report(request: Request, report: Report) -> Response:
    if report.file:
        return send_file(report.file)
    headers = {"ETag": report.etag, "Cache-Control": "private, no-cache"}
    if request.method != "POST" and report.etag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(report.body, headers=headers, media_type="application/json")
