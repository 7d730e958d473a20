"""Imported comparisons: how to read a file, and what came of it."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from hustings.schemas.common import Name, Output
from hustings.schemas.files import FileReading, TableQuery
from hustings.schemas.leaderboard import MOST_CONTROLS, Leaderboard


class Columns(TableQuery):
    """What a file's columns mean, where their names do not tell."""

    left: Name | None = None
    right: Name | None = None
    winner: Name | None = None
    """Beside `left` and `right`: a side, a tie or the winning candidate. Beside `loser`: a candidate."""
    loser: Name | None = None
    value: Name | None = None
    """By how much `left` was better."""
    candidate: Name | None = None
    rating: Name | None = None
    swapped: Name | None = None
    """A second verdict, given with the sides swapped. Where the two differ it is a tie."""
    left_score: Name | None = None
    """With `right_score`: the side with the higher one wins."""
    right_score: Name | None = None
    left_wins: Name | None = None
    """With `right_wins`: how often each side won."""
    right_wins: Name | None = None
    tie: Name | None = None
    """True for a tie. Beside `left_wins`, how many there were."""
    items: list[Name] = Field([], max_length=100)
    """The candidates that were shown together, of which `best` and perhaps `worst` name one."""
    best: Name | None = None
    worst: Name | None = None
    order: Name | None = None
    """Candidates from the best down: `A > B = C`, a JSON array, or a list such as `A; B; C`."""
    ranks: list[Name] = Field([], max_length=100)
    """The candidates in first place, second place and so on."""
    count: Name | None = None
    """How many answers the row stands for."""
    weight: Name | None = None
    """How much the row's answer weighs."""
    annotator: Name | None = None
    independent: bool = False
    """Ignore who answered, and count every row as a person of its own."""
    automatic: bool = False
    """The verdicts are an automatic judge's. In a study they stay out of all results about people."""
    context: Name | None = None
    """The id of the prompt that the row is about, or else its text."""
    tags: Name | None = None
    """Its tags: one, a JSON array, or a list such as `code; maths`."""
    control: list[Name] = Field([], max_length=MOST_CONTROLS)
    """Numbers to control for: a column of left minus right, or `tokens` for `tokens_a` and `tokens_b`."""
    coding: Name | None = None
    """What the verdicts mean, such as `left=1,right=2,tie=0`. Or `probability`, `difference` or `id`."""
    swapped_sides: Literal["same", "shown"] | None = None
    """Whether `left` in the `swapped` column is the `same` candidate as before, or the one `shown` first."""
    weight_scale: float | None = Field(None, gt=0, le=10**9)
    """Count a weight of 1 as this many answers, so that fractional weights and probabilities are kept."""
    skip_blank: bool = False
    """Leave out the rows that lack a verdict or a candidate, and count them."""
    keep_outliers: bool = False
    """A number such as -99, far off the scale of the others, is real and does not stand for no answer."""


class ImportQuery(Columns):
    source: Name | None = None
    """A name for where the answers came from."""
    again: bool = False
    """Take the file even though it repeats an earlier import."""


class Import(Output):
    id: int
    source: str | None
    automatic: bool = False
    """It holds the votes of an automatic judge."""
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
    reading: FileReading | None = None
    """How the file was understood. Only an older service leaves it out."""


class RankedFile(Leaderboard):
    """What `hustings rank` prints."""

    reading: FileReading


class SplitFile(Output):
    """What `hustings rank --split` prints."""

    groups: dict[str, Leaderboard]
    """By the column's values."""
    reading: FileReading
