"""Ballots, their questions, and answers."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from hustings.schemas import limits
from hustings.schemas.attributes import Level
from hustings.schemas.common import Id, Input, Number, Output, Text, WantedLanguages
from hustings.schemas.conversation import Turn
from hustings.schemas.study import Markup, Scale

MOST_SHOWN = limits.QUESTIONS_PER_BALLOT + limits.CHECKS_PER_BALLOT + 1
"""Questions on a ballot, with an audit's."""

Choice = Literal["left", "right", "tie", "both_bad", "skip"]


class Option(Output):
    """One thing to choose. Show its `text`, `image_url` and `profile`; with none of them, its `id`."""

    id: str
    text: str | None = None
    turns: list[Turn] | None = None
    """If it is a conversation. `text` is then its transcript."""
    html: str | None = None
    """With `render`: its `text` or `turns` as HTML that is safe to show, and loads nothing."""
    image_url: str | None = None
    profile: list[Level] | None = None
    withdrawn: bool | None = None
    """True if it was withdrawn after the ballot was issued. Skip its question, or in an order put it last."""


class Prompt(Output):
    id: str
    text: str
    turns: list[Turn] | None = None
    html: str | None = None
    """These two are as for an option."""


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


class RankQuestion(Output):
    """Put the `options` in order."""

    type: Literal["rank"]
    options: list[Option]
    context: Prompt | None = None


class BestWorstQuestion(Output):
    """Choose the best and the worst of the `options`."""

    type: Literal["best_worst"]
    options: list[Option]
    context: Prompt | None = None


class RatingQuestion(Output):
    """Give the `option` one of the ballot's `ratings`."""

    type: Literal["rating"]
    option: Option
    context: Prompt | None = None


Question = Annotated[
    PairQuestion | DirectionQuestion | PickQuestion | RankQuestion | BestWorstQuestion | RatingQuestion,
    Field(discriminator="type"),
]
Tied = Annotated[list[Id], Field(min_length=1, max_length=8, fail_fast=True)]
Reason = Annotated[
    Text, Field(max_length=limits.REASON_LENGTH), AfterValidator(lambda text: text.strip() or None)
]
Secret = Annotated[str, StringConstraints(pattern=r"^[!-~]{16,200}$")]


class Answer(Input):
    """Every type of question takes `choice: skip`. An empty answer leaves a stored one as it is."""

    choice: Choice | None = None
    strong: bool = Field(False, strict=True)
    """`graded` scale: the preference is a strong one."""
    value: Number | None = None
    """`difference` scale, instead of `choice`: positive for left."""
    pick: Id | None = None
    """The id of the favourite option of a `pick` question."""
    order: list[Id | Tied] | None = Field(None, max_length=8, fail_fast=True)
    """`rank`: the ids of all the options, best first. Options that tie may share a place as a list."""
    best: Id | None = None
    """`best_worst`, with `worst`."""
    worst: Id | None = None
    rating: int | None = Field(None, strict=True, ge=0, lt=limits.RATINGS)
    """`rating`: a place in the ballot's `ratings`, from 0."""
    reason: Reason | None = None
    """Why, in their own words, where the ballot has a `max_reason_length`. It goes with any answer."""

    def given(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if each is not None and each is not False}


class Progress(Output):
    answered: int
    """How many of this ballot's questions are answered."""
    ballot: int
    """Which of the annotator's ballots this is, from 1."""
    ballots: int | None
    """How many they are asked for. `null` if there is no limit."""


class Terms(Output):
    id: str
    """Send it as `consent` to say that the annotator has agreed to this `text`."""
    text: str


class Welcome(Output):
    """What comes before the questions. A refusal to give a ballot has those of these fields that apply."""

    name: str
    language: str | None = None
    """The one that was chosen for the study's texts. A text that lacks a translation is in the original."""
    languages: list[str] | None = None
    """All that there are to choose from, the study's own first."""
    proposals: bool | None = None
    """True while the study takes proposals."""
    introduction: str | None = None
    """Until the annotator's first answer."""
    consent: Terms | None = None
    """In a preview, and with the refusal `consent_required`."""
    missing_fields: dict[str, list[str]] | None = None
    """Declared fields that the annotator has not given. To give them, ask again before the first answer."""
    required_fields: list[str] | None = None
    """Those of them that have `quotas`, without which there is no ballot."""
    labels: dict[str, str] | None = None
    """Translations of those fields' names and categories. Send the originals."""


class BallotCheck(Output):
    id: str
    question: int
    """Its place among the ballot's `questions`, from 0."""
    answer: Answer
    """One that passes."""


class Ballot(Welcome):
    """All that a front end needs to draw a ballot. Fields that do not apply are left out."""

    id: str
    annotator: str
    question: str
    instructions: str | None = None
    markup: Markup | None = None
    """Left out if it is `plain`."""
    scale: Scale
    max_difference: float | None = None
    ratings: list[str] | None = None
    """The labels for `rating` questions, from worst to best."""
    max_reason_length: int | None = None
    """If the study takes `reasons`: how many characters an answer's `reason` may have."""
    questions: list[Question]
    answers: list[Answer]
    """The answers stored so far. Send them again in front of new ones.

    Under the study's shared key, without the ballot's `secret`, each is empty.
    """
    secret: str | None = None
    """Given once, to whoever first takes the ballot with the shared key. It shows and revises its answers."""
    progress: Progress
    withdrawn: int | None = None
    """How many of its questions' options are `withdrawn`."""
    checks: list[BallotCheck] | None = None
    """Only in a batch, which is the admin's: which questions are attention checks. Show nobody."""


class Person(Input):
    annotator: Id | None = None
    """Without it, the service makes one up."""
    fields: dict[Id, Id] = Field({}, max_length=limits.FIELDS, fail_fast=True)


class Arrival(Person):
    language: WantedLanguages | None = None
    """The language that they want, or several in order. Without it, an open ballot keeps its own."""
    consent: Id | Literal[True] | None = None
    """The `id` of the `consent` that they have agreed to. The admin may give `true` for the current one."""


class BallotRequest(Arrival):
    model_config = ConfigDict(json_schema_extra={"examples": [{"annotator": "ann-1"}]})

    secret: Secret | None = None
    """The `secret` of the open ballot. A new ballot adopts it, so a front end may make up one of its own."""
    render: bool = False
    """Add `html` to the options and prompts that are Markdown or conversations."""
    preview: bool = False
    """For the admin: draw a ballot and store nothing."""


class _Answers(Input):
    answers: list[Answer] = Field(max_length=MOST_SHOWN, fail_fast=True)
    """From the ballot's first question on, in order."""
    revise: bool = Field(False, strict=True)
    """Replace stored answers that differ. Under the shared key this needs the ballot's `secret`."""


class Submission(_Answers):
    model_config = ConfigDict(json_schema_extra={"examples": [{"answers": [{"choice": "left"}]}]})

    secret: Secret | None = None


class Receipt(Output):
    """The answers are on disk."""

    id: str
    answered: int
    complete: bool
    done: bool
    """There is no further ballot for the annotator."""
    ignored: int = 0
    """How many of those sent were for questions that have an answer already, which stands. That happens
    without the `secret` on a ballot that has been taken again, where comparing them would reveal it."""
    counted: bool = True
    """False if some of the answers came after the study closed, and so are in none of its results."""
    screened_out: bool = False
    """They have failed more attention checks than the study allows. They are `done`."""
    completion_url: str | None
    """Where to send them now. For someone who is `screened_out` it is the study's `screen_out_url`."""
    withdrawn: int = 0
    """The ballot's `withdrawn`. If it has risen, take the ballot again before showing any more of it."""


class BallotBatchRequest(Input):
    annotators: list[Id | Arrival] = Field(min_length=1, max_length=limits.BATCH, fail_fast=True)

    def arrivals(self) -> list[Arrival]:
        return [Arrival(annotator=each) if isinstance(each, str) else each for each in self.annotators]


class BallotBatch(Output):
    ballots: list[Ballot]


class NamedSubmission(_Answers):
    id: Id


class AnswerBatch(Input):
    ballots: list[NamedSubmission] = Field(min_length=1, max_length=limits.BATCH, fail_fast=True)


class ReceiptBatch(Output):
    ballots: list[Receipt]
