"""Imported comparisons: how to read a file, and what came of it."""

from datetime import datetime

from hustings.schemas.common import Input, Name, Output


class Columns(Input):
    """The names of a file's columns, where they are not among those that are recognised."""

    left: Name | None = None
    right: Name | None = None
    winner: Name | None = None
    """Beside `left` and `right`: a side, a tie or the winning candidate. Beside `loser`: a candidate."""
    loser: Name | None = None
    value: Name | None = None
    """By how much `left` was better."""
    candidate: Name | None = None
    rating: Name | None = None
    annotator: Name | None = None
    independent: bool = False
    """Ignore who answered, and count every row as a person of its own."""


class ImportQuery(Columns):
    source: Name | None = None
    """A name for where the answers came from."""
    again: bool = False
    """Take the file even though it repeats an earlier import."""


class Import(Output):
    id: int
    source: str | None
    created_at: datetime
    answers: int
    counted: bool
    """False if it came after the study closed."""


class Imports(Output):
    imports: list[Import]
    """Oldest first."""


class Imported(Output):
    id: int | None = None
    """For undoing it. `null` if the file held no answer."""
    imported: int
    skipped: int
    skipped_because: dict[str, int]
    new_candidates: int
    counted: bool = True
    """False if the study is closed. The answers then count once it is reopened."""
