"""One method for each route, named by its operation id.

Keyword arguments are the route's fields or parameters, and each docstring names the schema that lists them.
Whatever a schema describes may be given as that model or as a dictionary.
"""

import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import IO, Any, ParamSpec

from hustings.client.additions import Batch, Candidates, Contexts, batches, pieces
from hustings.client.checks import CheckRoutes
from hustings.client.connection import Document, Progress, unwatched
from hustings.client.consultations import ConsultationRoutes
from hustings.client.files import FileRoutes
from hustings.client.organising import OrganisingRoutes
from hustings.client.paths import StudyOrId, study_path
from hustings.client.profiles import ProfileRoutes
from hustings.client.results import ResultRoutes
from hustings.client.segments import SegmentRoutes
from hustings.schemas.annotator import ExclusionReceipt
from hustings.schemas.ballot import Answer, Arrival, Ballot, BallotBatch, Receipt, ReceiptBatch
from hustings.schemas.candidate import (
    CandidatePage,
    ContextPage,
    Draft,
    ListedCandidate,
    ListedContext,
    ListedTag,
    TagList,
)
from hustings.schemas.committee import Audit, Audits, Committee
from hustings.schemas.common import Output
from hustings.schemas.files import AddedFile
from hustings.schemas.leaderboard import ComparisonPlan, Leaderboard
from hustings.schemas.plan import Plan
from hustings.schemas.problem import Problem
from hustings.schemas.quality import Quality
from hustings.schemas.ranking import Moments, Ranking
from hustings.schemas.responses import ListedResponse, ResponsePage
from hustings.schemas.study import CreatedStudy, Keys, Study, StudyPage

Answers = Iterable[Answer | Mapping[str, Any]]
Arrivals = Iterable[str | Arrival | Mapping[str, Any]]
Arguments = ParamSpec("Arguments")


class Client(
    SegmentRoutes, ProfileRoutes, OrganisingRoutes, CheckRoutes, ConsultationRoutes, FileRoutes, ResultRoutes
):
    """A Hustings service. Every failure is a `Problem`, with a `code` and a `detail`."""

    # Studies

    def create_study(
        self,
        *,
        candidates: Candidates = (),
        contexts: Contexts = (),
        progress: Progress = unwatched,
        **settings: Any,
    ) -> CreatedStudy:
        """`schemas.study.NewStudy`. If it takes several requests and one fails, the study is deleted."""
        rest = batches(candidates, contexts)
        first = next(rest)
        once = {"idempotency_key": secrets.token_hex(16)}
        study = self._call(CreatedStudy, "POST", "/v1/studies", first.body(settings), once, repeatable=True)
        try:
            return study.model_copy(update=dict(self._add(study, rest, first.count, progress) or ()))
        except BaseException:
            with suppress(Problem):
                self.delete_study(study)
            raise

    def list_studies(self) -> Iterator[Study]:
        return (study for page in self._pages(StudyPage, "/v1/studies") for study in page.studies)

    def get_study(self, study: StudyOrId) -> Study:
        return self._get(Study, study_path(study))

    def change_study(self, study: StudyOrId, **changes: Any) -> Study:
        """`schemas.study.StudyChanges`, such as `status="closed"`."""
        return self._call(Study, "PATCH", study_path(study), changes, repeatable=True)

    def delete_study(self, study: StudyOrId) -> None:
        self._delete(study_path(study))

    def get_keys(self, study: StudyOrId) -> Keys:
        return self._get(Keys, study_path(study, "keys"))

    def rotate_keys(self, study: StudyOrId, **rotation: Any) -> Keys:
        """`schemas.study.Rotation`."""
        return self._call(Keys, "POST", study_path(study, "keys"), rotation, repeatable=True)

    # Candidates

    def add_candidates(
        self,
        study: StudyOrId,
        candidates: Candidates = (),
        contexts: Contexts = (),
        progress: Progress = unwatched,
    ) -> Study:
        """Any number, in as many requests as it takes. `progress` is told how many are stored so far.

        Each request is all or nothing. A `Problem` after the first says how many were `stored`.
        """
        grown = self._add(study, batches(candidates, contexts), 0, progress)
        assert grown is not None
        return grown

    def _add(self, study: StudyOrId, rest: Iterable[Batch], stored: int, progress: Progress) -> Study | None:
        path, grown = study_path(study, "candidates"), None
        progress(stored)
        for batch in rest:
            try:
                if batch.draft:
                    self.discard_draft(study, batch.draft[0])
                    for piece in pieces(batch.draft[1]):
                        self.add_to_draft(study, batch.draft[0], piece)
                body = batch.body({"drafts": True} if batch.draft else {})
                grown = self._call(Study, "POST", path, body, repeatable=False)
            except Problem as problem:
                problem.extra["stored"] = stored
                raise
            progress(stored := stored + batch.count)
        return grown

    def add_to_draft(self, study: StudyOrId, candidate: str, responses: Mapping[str, Any]) -> Draft:
        """`add_candidates` does this by itself for a candidate that is too large for one request."""
        path = study_path(study, "drafts", candidate)
        return self._call(Draft, "PUT", path, {"responses": responses}, repeatable=True)

    def discard_draft(self, study: StudyOrId, candidate: str) -> None:
        self._delete(study_path(study, "drafts", candidate))

    def add_candidate_file(
        self, study: StudyOrId, file: IO[bytes], progress: Progress = unwatched, **columns: Any
    ) -> AddedFile:
        """What the study lacks of a seekable file. `schemas.files.CandidateFileQuery`."""
        path = study_path(study, "candidates", "file")
        return self._upload(AddedFile, path, file, "text/csv", columns, progress)

    def list_tags(self, study: StudyOrId) -> list[ListedTag]:
        return self._get(TagList, study_path(study, "tags")).tags

    def list_candidates(self, study: StudyOrId, **query: Any) -> Iterator[ListedCandidate]:
        """`schemas.candidate.CandidatePageQuery`."""
        pages = self._pages(CandidatePage, study_path(study, "candidates"), **query)
        return (candidate for page in pages for candidate in page.candidates)

    def list_contexts(self, study: StudyOrId) -> Iterator[ListedContext]:
        pages = self._pages(ContextPage, study_path(study, "contexts"))
        return (context for page in pages for context in page.contexts)

    def list_responses(self, study: StudyOrId, context: str) -> Iterator[ListedResponse]:
        pages = self._pages(ResponsePage, study_path(study, "responses"), context=context)
        return (response for page in pages for response in page.responses)

    def correct_candidate(self, study: StudyOrId, candidate: str, **wording: Any) -> Study:
        """`schemas.candidate.CandidateWording`. The candidate keeps its answers."""
        return self._call(
            Study, "PATCH", study_path(study, "candidates", candidate), wording, repeatable=True
        )

    def correct_context(self, study: StudyOrId, context: str, text: Any = None, **wording: Any) -> Study:
        """`schemas.candidate.ContextWording`: its `text`, its `tags` or both."""
        path = study_path(study, "contexts", context)
        return self._call(Study, "PATCH", path, {"text": text, **wording}, repeatable=True)

    def retire_candidate(self, study: StudyOrId, candidate: str, *, withdraw: bool = False) -> None:
        """With `withdraw`, for abuse, its words are destroyed and it leaves open ballots too."""
        self._delete_with(study_path(study, "candidates", candidate), withdraw=withdraw)

    # Ballots

    def take_ballot(self, study: StudyOrId, annotator: str | None = None, **request: Any) -> Ballot:
        """`schemas.ballot.BallotRequest`. Without `annotator`, the service makes one up."""
        body = {"annotator": annotator, **request}
        return self._call(
            Ballot, "POST", study_path(study, "ballots"), body, repeatable=annotator is not None
        )

    def answer_ballot(
        self,
        study: StudyOrId,
        ballot: Ballot | str,
        answers: Answers,
        *,
        revise: bool = False,
        secret: str | None = None,
    ) -> Receipt:
        """Store a ballot's first answers, or all of them. With `revise`, replace stored ones that differ.

        Under the study's shared key that takes the `secret`, which is by default the ballot's own.
        """
        path = study_path(study, "ballots", ballot if isinstance(ballot, str) else ballot.id, "answers")
        secret = secret or (None if isinstance(ballot, str) else ballot.secret)
        return self._call(
            Receipt,
            "PUT",
            path,
            {"answers": list(answers), "revise": revise, "secret": secret},
            repeatable=True,
        )

    def take_ballots(self, study: StudyOrId, annotators: Arrivals) -> list[Ballot]:
        """Up to 1,000, in order, all or nothing."""
        arrivals = list(annotators)
        named = all(isinstance(each, str) or dict(each).get("annotator") for each in arrivals)
        path = study_path(study, "ballots", "batch")
        return self._call(BallotBatch, "POST", path, {"annotators": arrivals}, repeatable=named).ballots

    def answer_ballots(
        self, study: StudyOrId, answers: Mapping[str, Answers], *, revise: bool = False
    ) -> list[Receipt]:
        """The answers to up to 1,000 ballots, by ballot id, all or nothing."""
        body = {
            "ballots": [
                {"id": ballot, "answers": list(given), "revise": revise} for ballot, given in answers.items()
            ]
        }
        return self._call(
            ReceiptBatch, "POST", study_path(study, "answers", "batch"), body, repeatable=True
        ).ballots

    # Annotators

    def erase_annotator(self, study: StudyOrId, annotator: str, *, keep_reworded: bool = False) -> None:
        """`schemas.annotator.Erasure`."""
        self._delete_with(study_path(study, "annotators", annotator), keep_reworded=keep_reworded)

    def exclude_annotators(self, study: StudyOrId, **exclusion: Any) -> ExclusionReceipt:
        """`schemas.annotator.Exclusion`."""
        return self._call(
            ExclusionReceipt, "POST", study_path(study, "exclusions"), exclusion, repeatable=False
        )

    # Results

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

    def watch(
        self,
        every: float,
        get: Callable[Arguments, Document],
        *args: Arguments.args,
        **query: Arguments.kwargs,
    ) -> Iterator[Document]:
        """Poll every so many seconds, and yield each new result: `watch(2, client.get_ranking, study)`."""
        last = None
        while True:
            if (result := get(*args, **query)) != last:
                yield (last := result)
            time.sleep(every)

    # Audits

    def start_audit(self, study: StudyOrId, members: Iterable[str]) -> Audit:
        return self._call(
            Audit, "POST", study_path(study, "audits"), {"members": list(members)}, repeatable=False
        )

    def list_audits(self, study: StudyOrId) -> list[Audit]:
        return self._get(Audits, study_path(study, "audits")).audits

    def end_audit(self, study: StudyOrId, audit: int) -> None:
        self._delete(study_path(study, "audits", str(audit)))

    # Planning

    def plan_study(self, **shape: Any) -> Plan:
        """`schemas.plan.PlanRequest`."""
        return self._call(Plan, "POST", "/v1/plan", shape, repeatable=True)

    def plan_comparisons(self, **request: Any) -> ComparisonPlan:
        """`schemas.leaderboard.ComparisonPlanRequest`."""
        return self._call(ComparisonPlan, "POST", "/v1/plan/comparisons", request, repeatable=True)

    # The service

    def health(self) -> None:
        """Raises unless the process is up."""
        self._get(Output, "/healthz")

    def readiness(self) -> None:
        """Raises unless its database answers too."""
        self._get(Output, "/readyz")

    def metrics(self) -> str:
        """In Prometheus's text format."""
        return self._send(self._request("GET", "/metrics"), repeatable=True).text

    def _judge(
        self, kind: type[Document], path: str, candidates: Candidates, query: Mapping[str, Any]
    ) -> Document:
        return self._call(kind, "POST", path, {"candidates": list(candidates)}, query, repeatable=True)

    def _delete_with(self, path: str, **query: Any) -> None:
        self._send(self._request("DELETE", path, query), repeatable=False)
