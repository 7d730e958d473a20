"""Candidates from a file whose columns have the usual names."""

from collections.abc import Iterator
from pathlib import Path

from hustings.formats.options.reading import OptionFile
from hustings.schemas.candidate import Candidate
from hustings.schemas.files import CandidateFileQuery


def read_candidates(path: Path) -> Iterator[Candidate]:
    """One at a time. Raises `TableError`, so read to the end before acting on any."""
    with path.open("rb") as file:
        entries = OptionFile(file, CandidateFileQuery()).entries()
        yield from (each for each in entries if isinstance(each, Candidate))
