"""The client's methods that send or receive a file. `progress` is told how many bytes have passed."""

from typing import IO, Any

from hustings.client.connection import Connection, Progress, unwatched
from hustings.client.paths import StudyOrId, study_path
from hustings.schemas.agreement import Agreement
from hustings.schemas.candidate import Candidate
from hustings.schemas.files import CandidateFile
from hustings.schemas.imports import Import, Imported, Imports
from hustings.schemas.study import CreatedStudy


class FileRoutes(Connection):
    def import_comparisons(
        self, study: StudyOrId, file: IO[bytes], progress: Progress = unwatched, **columns: Any
    ) -> Imported:
        """From a seekable file, in any known format. `schemas.imports.ImportQuery`."""
        return self._upload(Imported, study_path(study, "comparisons"), file, "text/csv", columns, progress)

    def list_imports(self, study: StudyOrId) -> list[Import]:
        return self._get(Imports, study_path(study, "imports")).imports

    def undo_import(self, study: StudyOrId, id: int) -> None:
        self._delete(study_path(study, "imports", str(id)))

    def get_agreement(self, study: StudyOrId, **query: Any) -> Agreement:
        """Of the automatic judges that were imported. `schemas.results.ResultQuery`."""
        return self._get(Agreement, study_path(study, "agreement"), query)

    def export_study(
        self, study: StudyOrId, file: IO[bytes], progress: Progress = unwatched, **query: Any
    ) -> None:
        """Write the whole study to the file, or with `format` its answers as `csv` or `preferences`."""
        self._download(study_path(study, "export"), query, file, progress)

    def restore_study(self, file: IO[bytes], progress: Progress = unwatched) -> CreatedStudy:
        """Restore an export, from a seekable file, under a new id and new keys."""
        return self._upload(CreatedStudy, "/v1/studies/import", file, "application/x-ndjson", {}, progress)

    def read_candidate_file(self, file: IO[bytes], **columns: Any) -> list[Candidate]:
        """Just the candidates of `inspect_candidate_file`."""
        return self.inspect_candidate_file(file, **columns).candidates

    def inspect_candidate_file(self, file: IO[bytes], **columns: Any) -> CandidateFile:
        """A seekable file's candidates and prompts, and its reading. `schemas.files.CandidateFileQuery`."""
        return self._upload(CandidateFile, "/v1/candidates/read", file, "text/csv", columns, unwatched)
