"""The client's methods for segments."""

from collections.abc import Iterator
from typing import Any

from hustings.client.connection import Connection
from hustings.client.paths import StudyOrId, study_path
from hustings.schemas import limits
from hustings.schemas.segments import Membership, MembershipPage, Segments


class SegmentRoutes(Connection):
    def get_segments(self, study: StudyOrId, **query: Any) -> Segments:
        """`schemas.segments.SegmentsQuery`, such as `count=3`."""
        return self._get(Segments, study_path(study, "segments"), query)

    def list_segment_members(self, study: StudyOrId, **query: Any) -> Iterator[Membership]:
        """For the same query as `get_segments`. All come from one fit, even while answers arrive."""
        path, query = study_path(study, "segments", "members"), {"limit": limits.PAGE, "after": -1, **query}
        while query["after"] is not None:
            page = self._get(MembershipPage, path, query)
            yield from page.annotators
            query |= {"after": page.next, "position": page.position}
