"""The lines of an exported study, in the order that they come. `docs/export.md` describes the format."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from hustings.schemas import limits
from hustings.schemas.ballot import Choice
from hustings.schemas.candidate import Candidate, Context
from hustings.schemas.common import Id, Input, Number
from hustings.schemas.study import Settings, Status

FORMAT = 1

Serial = Annotated[int, Field(ge=0, lt=2**31 - 1)]
Position = Annotated[int, Field(ge=0, lt=2**53)]
Time = Annotated[float, Field(ge=0, lt=1e11)]


class ExportQuery(Input):
    format: Literal["jsonl", "csv", "preferences"] = "jsonl"
    """`jsonl`: the whole study. `csv`: a row per answer. `preferences`: prompt, chosen and rejected."""


class _Line(Input):
    model_config = ConfigDict(val_json_bytes="base64")


class StudyLine(_Line):
    type: Literal["study"]
    format: Literal[1]
    settings: Settings
    status: Status
    created_at: Time
    position: Position
    frozen: bytes | None = None


class ContextLine(Context):
    type: Literal["context"]


class CandidateLine(Candidate):
    type: Literal["candidate"]
    late: bool = False
    retired: bool = False


class AuditLine(_Line):
    type: Literal["audit"]
    number: Serial
    members: list[Id] = Field(min_length=1, max_length=limits.COMMITTEE, fail_fast=True)
    automatic: bool
    started_at: Time
    ended_at: Time | None


class ExportedSlot(_Line):
    form: Literal["pair", "direction", "pick", "echo"]
    left: Id | None = None
    right: Id | None = None
    context: Id | None = None
    reads: Literal["neither", "left", "right", "both"] = "neither"
    audit: Serial | None = None
    choice: Choice | None = None
    strong: bool = False
    value: Number = 0
    seconds: Time = 0
    position: Position = 0


class ExportedBallot(_Line):
    id: Id
    issued_at: Time
    updated_at: Time
    committee: list[Id] = Field([], max_length=limits.COMMITTEE, fail_fast=True)
    draw: bytes = b""
    slots: list[ExportedSlot] = Field(min_length=1, max_length=2 * limits.QUESTIONS_PER_BALLOT + 1)


class AnnotatorLine(_Line):
    type: Literal["annotator"]
    number: Serial
    id: Id
    fields: dict[Id, Id] = Field({}, max_length=limits.FIELDS, fail_fast=True)
    client: Id | None = None
    excluded: bool = False
    created_at: Time
    ballots: list[ExportedBallot]


class ComparisonLine(_Line):
    """An imported comparison, or with no `right` a rating."""

    type: Literal["comparison"]
    annotator: Id | None = None
    left: Id
    right: Id | None = None
    choice: Literal["left", "right", "tie"] | None = None
    value: Number | None = None


class EndLine(_Line):
    """Shows that the file is whole."""

    type: Literal["end"]
    lines: int


Line = Annotated[
    StudyLine | ContextLine | CandidateLine | AuditLine | AnnotatorLine | ComparisonLine | EndLine,
    Field(discriminator="type"),
]
