"""The client's methods for planning a study, following it, and looking after its annotators."""

from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from hustings.client.connection import unwatched
from hustings.client.paging import PagingConnection
from hustings.client.paths import StudyOrId, study_path
from hustings.schemas.advice import Advice
from hustings.schemas.annotator import (
    Annotator,
    AnnotatorPage,
    ExclusionReceipt,
    Invitation,
    InvitationPage,
    Invitations,
)
from hustings.schemas.ballot import Ballot, Person
from hustings.schemas.leaderboard import ComparisonPlan
from hustings.schemas.plan import Plan
from hustings.schemas.progress import StudyProgress


class OrganisingRoutes(PagingConnection):
    def plan_study(self, **shape: Any) -> Plan:
        """`schemas.plan.PlanRequest`."""
        return self._call(Plan, "POST", "/v1/plan", shape, repeatable=True)

    def plan_comparisons(self, **request: Any) -> ComparisonPlan:
        """`schemas.leaderboard.ComparisonPlanRequest`."""
        return self._call(ComparisonPlan, "POST", "/v1/plan/comparisons", request, repeatable=True)

    def advise_study(self, **request: Any) -> Advice:
        """`schemas.advice.AdviceRequest`, such as `goal="winner", annotators=300`."""
        return self._call(Advice, "POST", "/v1/plan/advice", request, repeatable=True)

    def preview_study(self, **study: Any) -> Ballot:
        """`schemas.study.NewStudy`. Nothing is kept."""
        return self._call(Ballot, "POST", "/v1/plan/ballot", study, repeatable=True)

    def get_progress(self, study: StudyOrId) -> StudyProgress:
        return self._get(StudyProgress, study_path(study, "progress"))

    def get_qr_code(self, study: StudyOrId, file: IO[bytes], **query: Any) -> None:
        """Write the ballot link's picture to the file. `schemas.annotator.PictureQuery`."""
        self._download(study_path(study, "qr"), query, file, unwatched)

    def list_annotators(self, study: StudyOrId, **query: Any) -> Iterator[Annotator]:
        """`schemas.annotator.AnnotatorQuery`, such as `answered=False`."""
        pages = self._pages(AnnotatorPage, study_path(study, "annotators"), **query)
        return (annotator for page in pages for annotator in page.annotators)

    def invite_annotators(
        self,
        study: StudyOrId,
        annotators: Iterable[str | Person | Mapping[str, Any]],
        *,
        replace: bool = True,
    ) -> list[Invitation]:
        """Up to 1,000. With `replace=False`, whoever has a link keeps it."""
        body = {"annotators": list(annotators), "replace": replace}
        path = study_path(study, "invitations")
        return self._call(Invitations, "POST", path, body, repeatable=False).invitations

    def list_invitations(self, study: StudyOrId, **query: Any) -> Iterator[Invitation]:
        """`schemas.annotator.AnnotatorQuery`."""
        pages = self._pages(InvitationPage, study_path(study, "invitations"), **query)
        return (invitation for page in pages for invitation in page.invitations)

    def export_invitations(self, study: StudyOrId, file: IO[bytes], **query: Any) -> None:
        """Write the same to the file as CSV."""
        self._download(study_path(study, "invitations.csv"), query, file, unwatched)

    def erase_annotator(self, study: StudyOrId, annotator: str, *, keep_reworded: bool = False) -> None:
        """`schemas.annotator.Erasure`."""
        self._delete(study_path(study, "annotators", annotator), keep_reworded=keep_reworded)

    def exclude_annotators(self, study: StudyOrId, **exclusion: Any) -> ExclusionReceipt:
        """`schemas.annotator.Exclusion`."""
        return self._call(
            ExclusionReceipt, "POST", study_path(study, "exclusions"), exclusion, repeatable=False
        )
