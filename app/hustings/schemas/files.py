"""How to read a file, and what was made of it."""

from typing import Literal

from pydantic import Field

from hustings.schemas.candidate import Candidate, Context
from hustings.schemas.common import Input, Name, Output

FileFormat = Literal["csv", "json", "workbook", "parquet", "preflib", "lines"]


class TableQuery(Input):
    """Which part of a file to read."""

    sheet: Name | None = None
    """Of a workbook that has several."""
    where: list[Name] = Field([], max_length=100)
    """Only the rows with `COLUMN=VALUE`, or `COLUMN!=VALUE`. Any one of a column's values will do."""
    ignore: list[Name] = Field([], max_length=100)
    """Columns that do not mean what their names suggest."""
    fill_down: list[Name] = Field([], max_length=100)
    """Columns in which a blank means the same as the cell above, as merged cells do."""


class LeftOut(Output):
    reason: str
    count: int
    rows: list[int]
    """The numbers of the first hundred."""


class FileReading(Output):
    """How a file was understood."""

    format: FileFormat
    sheet: str | None = None
    layout: str
    columns: dict[str, str]
    """Each column that was used, with its role."""
    unused_columns: list[str]
    rows: int
    """How many were used."""
    left_out: list[LeftOut]
    notes: list[str]
    """All of this in sentences, with whatever else was assumed."""
    warnings: list[str]
    """What looks wrong, and may change the result."""


class CandidateFileQuery(TableQuery):
    """The names of a file's columns, where they are not among those that are recognised."""

    id_column: Name | None = None
    text: Name | None = None
    description: Name | None = None
    """It is shown under the text."""
    image: Name | None = None
    cost: Name | None = None
    exclusive: Name | None = None
    prompt: Name | None = None
    """With `model` and `response`: a row for each model's response to each prompt."""
    model: Name | None = None
    response: Name | None = None
    tags: Name | None = None
    """Each prompt's tag, or its list of them."""
    lines: bool = False
    """The file is plain text with one option to a line, and no header."""


class CandidateFile(Output):
    candidates: list[Candidate]
    contexts: list[Context]
    """From a file of prompts, models and responses."""
    reading: FileReading


class AddedFile(Output):
    candidates: int
    contexts: int
    """How many of each were added."""
    skipped: int
    """Those whose ids the study had already."""
    reading: FileReading
