"""The client's methods for results and audits, and for taking results away."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

from hustings.client.additions import Candidates
from hustings.client.connection import Connection, Document, unwatched
from hustings.client.paths import StudyOrId, study_path
from hustings.schemas.committee import Audit, Audits, Committee
from hustings.schemas.groups import Groups
from hustings.schemas.leaderboard import Leaderboard
from hustings.schemas.overview import Overview, ResultName
from hustings.schemas.quality import Quality
from hustings.schemas.ranking import Moments, Ranking
from hustings.schemas.results import FileFormat
from hustings.schemas.spread import Spread


class ResultRoutes(Connection):
    def get_overview(self, study: StudyOrId) -> Overview:
        return self._get(Overview, study_path(study, "overview"))

    def get_ranking(self, study: StudyOrId, **query: Any) -> Ranking:
        """`schemas.ranking.RankingQuery`."""
        return self._get(Ranking, study_path(study, "ranking"), query)

    def rank_unseen(self, study: StudyOrId, candidates: Candidates, **query: Any) -> Ranking:
        """The ranking of candidates that nobody has seen."""
        return self._judge(Ranking, study_path(study, "ranking"), candidates, query)

    def get_moments(self, study: StudyOrId, **query: Any) -> Moments:
        """`schemas.ranking.MomentsQuery`."""
        return self._get(Moments, study_path(study, "moments"), query)

    def get_committee(self, study: StudyOrId, **query: Any) -> Committee:
        """`schemas.committee.CommitteeQuery`."""
        return self._get(Committee, study_path(study, "committee"), query)

    def choose_unseen(self, study: StudyOrId, candidates: Candidates, **query: Any) -> Committee:
        """A committee of candidates that nobody has seen."""
        return self._judge(Committee, study_path(study, "committee"), candidates, query)

    def get_leaderboard(self, study: StudyOrId, **query: Any) -> Leaderboard:
        """`schemas.leaderboard.LeaderboardQuery`."""
        return self._get(Leaderboard, study_path(study, "leaderboard"), query)

    def get_quality(self, study: StudyOrId, **query: Any) -> Quality:
        """`schemas.quality.QualityQuery`."""
        return self._get(Quality, study_path(study, "quality"), query)

    def get_groups(self, study: StudyOrId, **query: Any) -> Groups:
        """`schemas.groups.GroupsQuery`."""
        return self._get(Groups, study_path(study, "groups"), query)

    def get_spread(self, study: StudyOrId, **query: Any) -> Spread:
        """`schemas.spread.SpreadQuery`."""
        return self._get(Spread, study_path(study, "spread"), query)

    def download_result(
        self, study: StudyOrId, result: ResultName, file: IO[bytes], format: FileFormat, **query: Any
    ) -> None:
        """Write a result as a table or a chart. The `query` is that of its `get_` method."""
        self._download(study_path(study, result), query | {"format": format}, file, unwatched)

    def download_report(self, study: StudyOrId, file: IO[bytes], **query: Any) -> None:
        """Write the study's report, as HTML. `schemas.overview.ReportQuery`."""
        self._download(study_path(study, "report"), query, file, unwatched)

    def start_audit(self, study: StudyOrId, members: Iterable[str]) -> Audit:
        return self._call(
            Audit, "POST", study_path(study, "audits"), {"members": list(members)}, repeatable=False
        )

    def list_audits(self, study: StudyOrId) -> list[Audit]:
        return self._get(Audits, study_path(study, "audits")).audits

    def end_audit(self, study: StudyOrId, audit: int) -> None:
        self._delete(study_path(study, "audits", str(audit)))

    def _judge(
        self, kind: type[Document], path: str, candidates: Candidates, query: Mapping[str, Any]
    ) -> Document:
        return self._call(kind, "POST", path, {"candidates": list(candidates)}, query, repeatable=True)
