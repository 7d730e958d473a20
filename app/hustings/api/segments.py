"""Routes for segments."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Query, Request, Response

from hustings.api import scopes
from hustings.api.responses import REPORT_RESPONSES, send_file, send_report
from hustings.api.routing import CurrentVisit, Router
from hustings.auth.access import Visit
from hustings.auth.keys import Role
from hustings.formats.results import MEDIA_TYPES, File, file_name, members_table
from hustings.results.reports import Report, report
from hustings.results.segment_members import every_member, members
from hustings.results.segments import admin_segments, segments
from hustings.results.view import View
from hustings.schemas.problem import invalid
from hustings.schemas.segments import MembershipPage, MembersQuery, Segments, SegmentsQuery

router = Router("results")

_AS_CSV: dict[int, Any] = {200: {"content": {MEDIA_TYPES["csv"]: {}}}}


@router.get("/segments", scopes.VIEWER, fast=True, response_model=Segments, responses=REPORT_RESPONSES)
async def get_segments(
    visit: CurrentVisit, request: Request, query: Annotated[SegmentsQuery, Query()]
) -> Response:
    """The camps of like-minded annotators, with what each likes and dislikes and whom it draws on."""
    return send_report(request, await _report(visit, query))


@router.get("/segments/members", scopes.ADMIN, response_model=MembershipPage, responses=_AS_CSV)
async def list_segment_members(
    visit: CurrentVisit, query: Annotated[MembersQuery, Query()]
) -> MembershipPage | Response:
    """Each annotator's likeliest segment, numbered as `GET /segments` has them for the same query."""
    if (position := query.position) is not None and position > visit.study.counted:
        raise invalid(f"`position` is {position}, but the study's log ends at {visit.study.counted}.")
    if position is None:
        asked = SegmentsQuery(**query.model_dump(include=set(SegmentsQuery.model_fields) - {"format"}))
        position = (await _report(visit, asked)).position
    view = replace(await View.of(visit.service, visit.study, query.where, query.tag), weighted=query.weighted)
    if query.format == "json":
        return await visit.service.slow_pool.run(members, view, query, position)
    table = await visit.service.slow_pool.run(
        members_table, every_member(view, query, position), query.format, query.separator
    )
    return send_file(
        File(table, file_name(visit.study.settings.name, "members", datetime.now(UTC), query.format))
    )


async def _report(visit: Visit, query: SegmentsQuery) -> Report:
    compute = admin_segments if visit.role == Role.ADMIN else segments
    return await report(visit, compute, query, "fit" if query.fresh else "recent fit")
