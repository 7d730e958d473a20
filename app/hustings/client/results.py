"""The client's methods for taking results away."""

from typing import IO, Any

from hustings.client.connection import Connection, unwatched
from hustings.client.paths import StudyOrId, study_path
from hustings.schemas.groups import Groups
from hustings.schemas.overview import Overview, ResultName
from hustings.schemas.results import FileFormat
from hustings.schemas.spread import Spread


class ResultRoutes(Connection):
    def get_overview(self, study: StudyOrId) -> Overview:
        return self._get(Overview, study_path(study, "overview"))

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
