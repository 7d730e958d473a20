"""A study's report: the results that suit it, each as a viewer would get it, in one HTML file."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from hustings.auth.access import Visit
from hustings.auth.keys import Role
from hustings.formats.results import File, file_name
from hustings.presentation.kinds import present
from hustings.presentation.report import report as write_report
from hustings.presentation.words import uncounted
from hustings.questions.base import Json
from hustings.results.about import about
from hustings.results.agreement import agreement
from hustings.results.committee import committee
from hustings.results.effects import effects
from hustings.results.groups import groups
from hustings.results.leaderboard import leaderboard
from hustings.results.moments import moments
from hustings.results.overview import overview
from hustings.results.quality import quality
from hustings.results.ranking import ranking
from hustings.results.reports import Compute, Effort, report, report_once, turn
from hustings.results.segments import segments
from hustings.results.shares import shares
from hustings.results.spread import spread
from hustings.results.view import View
from hustings.schemas.agreement import Agreement
from hustings.schemas.groups import GroupsQuery
from hustings.schemas.overview import QUERIES, ReportQuery, ResultName
from hustings.schemas.problem import Problem
from hustings.schemas.results import Result, ResultQuery

_REFUSED = 403, 409, 422  # a further result that is refused so is left out, with the reason
_JUDGES = 3  # the most whose own leaderboards a report adds
_PROFILES = 20  # the best so many of all that are possible


_RESULTS: dict[ResultName, tuple[Compute[Any], Effort]] = {
    "ranking": (ranking, "tally"),
    "leaderboard": (leaderboard, "fit"),
    "agreement": (agreement, "fit"),
    "effects": (effects, "tally"),
    "shares": (shares, "fit"),
    "committee": (committee, "fit"),
    "spread": (spread, "tally"),
    "segments": (segments, "fit"),
    "moments": (moments, "tally"),
    "quality": (partial(quality, for_admin=False), "tally"),
}


class _Section(NamedTuple):
    result: Result
    query: ResultQuery


async def document(visit: Visit, query: ReportQuery) -> File:
    service, study = visit.service, visit.study
    view = await View.of(service, study)
    given = _defaults(view, query) | query.model_dump(exclude_defaults=True, exclude={"results"})
    names = dict.fromkeys(query.results or await _suited(visit, view, query))
    wanted, sections = [(name, given) for name in names], list[_Section]()
    left_out = list[str]()
    while wanted:
        name, parameters = wanted.pop(0)
        try:
            sections.append(await _section(visit, name, parameters))
        except Problem as problem:
            if query.results or not sections or problem.status not in _REFUSED:
                raise
            left_out.append(f"The {name}: {problem.detail}")
        else:
            if not query.results:
                wanted[:0] = _follow_ups(sections[-1].result, given, is_main=len(sections) == 1)

    def write() -> File:
        shown, now = [present(result, about(view, own)) for result, own in sections], datetime.now(UTC)
        text = write_report(shown, now, uncounted(study.uncounted), left_out)
        return File(text.encode(), file_name(study.settings.name, "report", now, "html"))

    with await turn(visit, service.slow_pool):
        return await service.slow_pool.run(write)


async def _suited(visit: Visit, view: View, query: ReportQuery) -> list[ResultName]:
    """A leaderboard of the same answers as the ranking is left out, unless it compares models."""
    names = (await overview(visit)).results
    is_of_models = view.study.settings.kind == "list" and view.study.context_count > 0
    if view.study.next_import > 1 or is_of_models or query.model or query.control:
        return names
    return [name for name in names if name != "leaderboard"]


def _defaults(view: View, query: ReportQuery) -> Json:
    """Where a report wants other ones than a result's own route."""
    kind, catalog = view.study.settings.kind, view.design.catalog
    if kind == "features" and len(catalog.context_ids) > 1:
        return {"context": catalog.context_ids[0]}
    if kind == "profiles" and (query.among == "all" or not len(catalog.active)):
        return {"limit": _PROFILES}
    return {}


async def _section(visit: Visit, name: ResultName, given: Json) -> _Section:
    kind = QUERIES[name]
    query = kind(**{field: value for field, value in given.items() if field in kind.model_fields})
    visit = replace(visit, role=Role.VIEWER)  # a report gets passed on, so even the admin's is a viewer's
    if isinstance(query, GroupsQuery):
        made = await groups(visit, query)
    else:
        compute, effort = _RESULTS[name]
        # Ballots are taken without the log moving, so quality is never cached.
        made = await (report_once if name == "quality" else report)(visit, compute, query, effort)
    return _Section(await visit.service.read_pool.run(made.read), query.in_study(visit.study.settings))


def _follow_ups(result: Result, given: Json, is_main: bool) -> list[tuple[ResultName, Json]]:
    """The leaderboards that a reader of the result would ask for next."""
    if isinstance(result, Agreement):
        everyone: Json = given | {"where": []}  # a judge is in no subgroup
        judges = [each.name for each in result.sources if each.name != given.get("source")]
        return [("leaderboard", everyone | {"source": name}) for name in judges[:_JUDGES]]
    if is_main and (explained := getattr(result, "explained_lead", None)) and not given.get("control"):
        return [("leaderboard", given | {"control": explained.controls})]
    return []
