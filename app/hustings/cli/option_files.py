"""The files of candidates and contexts that `create` and `add` are given."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from hustings.cli.file_options import print_reading
from hustings.formats.naming import naming
from hustings.formats.options.growing import lacking
from hustings.formats.options.reading import OptionFile
from hustings.formats.tables import TableError
from hustings.schemas.attributes import Attribute
from hustings.schemas.candidate import Candidate, Context
from hustings.schemas.files import CandidateFileQuery

Entry = TypeVar("Entry", Candidate, Context)
Opened = tuple[Path, type[Candidate | Context], OptionFile]


class OptionFiles:
    def __init__(self, files: list[Opened]) -> None:
        self._files = files

    @property
    def is_long(self) -> bool:
        return any(file.is_long for _, _, file in self._files)

    def entries(self, kind: type[Entry]) -> Iterator[Entry]:
        for path, own, file in self._files:
            entries = _entries(path, file) if file.is_long or own is kind else ()
            yield from (each for each in entries if isinstance(each, kind))

    def beside(
        self, candidates: set[str], contexts: set[str]
    ) -> tuple[Iterator[Candidate], Iterator[Context]]:
        """Those that a study with these ids lacks. A new model brings its responses to the old prompts."""
        return lacking(self.entries(Candidate), partial(self.entries, Context), candidates, contexts)

    def print_readings(self) -> None:
        for _, _, file in self._files:
            print_reading(file.reading)


def _entries(path: Path, file: OptionFile) -> Iterator[Candidate | Context]:
    with naming(path):
        yield from file.entries()
        if not file.reading.rows:
            raise TableError(" ".join(["The file lists nothing.", *file.reading.notes[1:]]))


@contextmanager
def option_files(
    candidates: Path | None,
    contexts: Path | None,
    named: dict[str, Any],
    attributes: Sequence[Attribute] | None = None,
) -> Iterator[OptionFiles]:
    """The `named` options are about the first of the two that is given."""
    files: list[Opened] = []
    with ExitStack() as stack:
        for path, kind in (candidates, Candidate), (contexts, Context):
            if path:
                query, file = (
                    CandidateFileQuery(**({} if files else named)),
                    stack.enter_context(path.open("rb")),
                )
                if path.suffix.lower() == ".txt" and query == CandidateFileQuery():
                    query.lines = (
                        b"\t" not in file.readline(2**16).strip()
                    )  # spreadsheets save tables as .txt too
                with naming(path):
                    files.append((path, kind, OptionFile(file, query, kind, attributes=attributes or ())))
        yield OptionFiles(files)
