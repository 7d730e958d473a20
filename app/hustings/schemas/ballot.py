"""Ballots, their questions, and answers."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from hustings.schemas import limits
from hustings.schemas.common import Id, Input, Number, Output
from hustings.schemas.study import Scale

Choice = Literal["left", "right", "tie", "both_bad", "skip"]


class Level(Output):
    """One line of a profile."""

    name: str
    value: float
    unit: str


class Option(Output):
    """One thing to choose. Show its `text`, `image_url` and `profile`; with none of them, its `id`."""

    id: str
    text: str | None = None
    image_url: str | None = None
    profile: list[Level] | None = None


class Prompt(Output):
    id: str
    text: str


class PairQuestion(Output):
    type: Literal["pair"]
    left: Option
    right: Option
    context: Prompt | None = None


class DirectionQuestion(Output):
    """`left` means theta . direction > 0. With attributes, `left` and `right` are profiles that differ so."""

    type: Literal["direction"]
    direction: list[float]
    left: Option | None = None
    right: Option | None = None


class PickQuestion(Output):
    """Pick a favourite among `options`, then compare it, as left, with `against` if there is one."""

    type: Literal["pick"]
    options: list[Option]
    against: Option | None = None
    context: Prompt | None = None


Question = Annotated[PairQuestion | DirectionQuestion | PickQuestion, Field(discriminator="type")]


class Answer(Input):
    choice: Choice | None = None
    strong: bool = Field(False, strict=True)
    """`graded` scale: the preference is a strong one."""
    value: Number | None = None
    """`difference` scale, instead of `choice`: positive for left."""
    pick: Id | None = None
    """The id of the favourite option of a `pick` question."""


class Progress(Output):
    answered: int
    """How many of this ballot's questions are answered."""
    ballot: int
    """Which of the annotator's ballots this is, from 1."""
    ballots: int | None
    """How many they are asked for. `null` if there is no limit."""


class Ballot(Output):
    """All that a front end needs to draw a ballot. Fields that do not apply are left out."""

    id: str
    annotator: str
    name: str
    question: str
    scale: Scale
    max_difference: float | None = None
    questions: list[Question]
    answers: list[Answer]
    """The answers stored so far. Send them again in front of new ones."""
    progress: Progress
    missing_fields: dict[str, list[str]] | None = None
    """Declared fields that the annotator has not given. To give them, ask again before the first answer."""


class Arrival(Input):
    annotator: Id | None = None
    """Without it, the service makes one up."""
    fields: dict[Id, Id] = Field({}, max_length=limits.FIELDS, fail_fast=True)


class BallotRequest(Arrival):
    model_config = ConfigDict(json_schema_extra={"examples": [{"annotator": "ann-1"}]})

    preview: bool = False
    """For the admin: draw a ballot and store nothing."""


class Submission(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"answers": [{"choice": "left"}]}]})

    answers: list[Answer] = Field(max_length=limits.QUESTIONS_PER_BALLOT + 1, fail_fast=True)
    """From the ballot's first question on, in order."""


class Receipt(Output):
    """The answers are on disk."""

    id: str
    answered: int
    complete: bool
    done: bool
    """The annotator has given all the ballots that were asked for."""
    completion_url: str | None


class BallotBatchRequest(Input):
    annotators: list[Id | Arrival] = Field(min_length=1, max_length=limits.BATCH, fail_fast=True)

    def arrivals(self) -> list[Arrival]:
        return [Arrival(annotator=each) if isinstance(each, str) else each for each in self.annotators]


class BallotBatch(Output):
    ballots: list[Ballot]


class NamedSubmission(Submission):
    model_config = ConfigDict(json_schema_extra=None)

    id: Id


class AnswerBatch(Input):
    ballots: list[NamedSubmission] = Field(min_length=1, max_length=limits.BATCH, fail_fast=True)


class ReceiptBatch(Output):
    ballots: list[Receipt]
