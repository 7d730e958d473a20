"""The client's methods for studies and their candidates."""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import IO, Any

from hustings.client.additions import Batch, Candidates, Contexts, batches, pieces
from hustings.client.connection import Progress, unwatched
from hustings.client.paging import PagingConnection
from hustings.client.paths import StudyOrId, study_path
from hustings.schemas.candidate import (
    CandidatePage,
    ContextPage,
    Draft,
    ListedCandidate,
    ListedContext,
    ListedTag,
    TagList,
)
from hustings.schemas.files import AddedFile
from hustings.schemas.problem import Problem
from hustings.schemas.responses import ListedResponse, ResponsePage
from hustings.schemas.study import CreatedStudy, Keys, Study, StudyPage


class StudyRoutes(PagingConnection):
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
        self._delete(study_path(study, "candidates", candidate), withdraw=withdraw)
