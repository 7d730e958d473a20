"""A study's report: the results that suit it, each as its own route would give it, in one HTML file."""

from datetime import UTC, datetime
from typing import Any, NamedTuple

from hustings.auth.access import Visit
from hustings.formats.results import File, file_name
from hustings.presentation.kinds import present
from hustings.presentation.report import report as write_report
from hustings.presentation.words import uncounted
from hustings.results.about import about
from hustings.results.committee import committee
from hustings.results.leaderboard import leaderboard
from hustings.results.moments import moments
from hustings.results.overview import overview
from hustings.results.quality import quality
from hustings.results.ranking import ranking
from hustings.results.reports import Compute, Effort, Report, report, report_once, turn
from hustings.results.segments import segments
from hustings.results.view import View
from hustings.schemas.committee import CommitteeQuery
from hustings.schemas.leaderboard import LeaderboardQuery
from hustings.schemas.overview import ReportQuery, ResultName
from hustings.schemas.problem import Problem
from hustings.schemas.quality import Quality, QualityQuery
from hustings.schemas.ranking import MomentsQuery, RankingQuery
from hustings.schemas.results import ResultQuery
from hustings.schemas.segments import SegmentsQuery


class _Section(NamedTuple):
    compute: Compute[Any]
    query: type[ResultQuery]
    effort: Effort = "tally"


def _public_quality(view: View, query: QualityQuery) -> Quality:
    """A report gets passed around, so even the admin's names nobody."""
    return quality(view, query, for_admin=False)


_SECTIONS: dict[ResultName, _Section] = {
    "ranking": _Section(ranking, RankingQuery),
    "leaderboard": _Section(leaderboard, LeaderboardQuery, "fit"),
    "committee": _Section(committee, CommitteeQuery, "fit"),
    "segments": _Section(segments, SegmentsQuery, "fit"),
    "moments": _Section(moments, MomentsQuery),
    "quality": _Section(_public_quality, QualityQuery),
}


async def document(visit: Visit, query: ReportQuery) -> File:
    service, study = visit.service, visit.study
    view = await View.of(service, study)
    given = query.model_dump(exclude_defaults=True, exclude={"results"})
    if study.settings.kind == "features" and len(contexts := view.design.catalog.context_ids) > 1:
        given.setdefault("context", contexts[0])
    names = list(dict.fromkeys(query.results)) or (await overview(visit)).results

    found = list[tuple[Report, ResultQuery]]()
    for name in names:
        compute, kind, effort = _SECTIONS[name]
        own = kind(**{field: value for field, value in given.items() if field in kind.model_fields})
        try:
            # Counts of unanswered ballots move without the log, so quality is never cached.
            made = await (report_once if name == "quality" else report)(visit, compute, own, effort)
        except Problem as problem:
            is_optional = found and not query.results
            if not (is_optional and problem.code in ("not_identifiable", "too_many_candidates")):
                raise
        else:
            found.append((made, own.in_study(study.settings)))

    def write() -> File:
        shown, now = [present(made.read(), about(view, own)) for made, own in found], datetime.now(UTC)
        text = write_report(shown, now, uncounted(study.uncounted))
        return File(text.encode(), file_name(study.settings.name, "report", now, "html"))

    with await turn(visit, service.slow_pool):
        return await service.slow_pool.run(write)
