"""A study's settings: as created, changed and shown."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, field_validator, model_validator

from hustings.schemas import limits
from hustings.schemas.attributes import Attribute
from hustings.schemas.candidate import Additions, Vector
from hustings.schemas.categories import by_category, check_shares
from hustings.schemas.common import Amount, Count, Id, Input, Language, Name, Number, Output, Page, Text, Url

Kind = Literal["directions", "list", "features", "profiles"]
AskType = Literal["pair", "rank", "best_worst", "rating"]
Scale = Literal["plain", "graded", "difference"]
Markup = Literal["plain", "markdown"]
Status = Literal["open", "closed"]
SpeaksFor = Literal["population", "panel"]
Margin = Annotated[Number, Field(ge=0)]
TopSize = Annotated[int, Field(strict=True, ge=1, le=limits.TOP)]
ChecksPerBallot = Annotated[int, Field(strict=True, ge=1, le=limits.CHECKS_PER_BALLOT)]
Failures = Annotated[int, Field(strict=True, ge=0, le=limits.CHECKS)]
CommitteeSize = Annotated[int, Field(strict=True, ge=1, le=limits.COMMITTEE)]
Categories = Annotated[list[Id], Field(min_length=1, max_length=limits.CATEGORIES, fail_fast=True)]
Shares = Annotated[dict[Id, Amount], Field(max_length=limits.CATEGORIES, fail_fast=True)]
Targets = Annotated[dict[Id, Shares], Field(max_length=limits.FIELDS, fail_fast=True)]
Places = Annotated[
    dict[Id, Annotated[int, Field(strict=True, ge=0, le=10**9)]],
    Field(max_length=limits.CATEGORIES, fail_fast=True),
]
Quotas = Annotated[dict[Id, Places], Field(max_length=limits.FIELDS, fail_fast=True)]
Passage = Annotated[Text | None, AfterValidator(lambda text: (text or "").strip() or None)]


class ResponseModel(Input):
    """P(left) = link(theta . q / scale)."""

    link: Literal["logistic", "probit"]
    scale: float = Field(strict=True, ge=1e-3, le=1e3)


class Settings(Input):
    name: Name
    kind: Kind
    question: Text = "Which do you prefer?"
    introduction: Passage = None
    """Shown before someone's first question."""
    instructions: Passage = None
    """Shown with the questions."""
    consent: Passage = None
    """What people must agree to before they get a ballot. Each agreement is recorded with its wording."""
    language: Language | None = None
    """That of the study's own words. It is needed before they can be translated."""
    markup: Markup = "plain"
    """How options and prompts are written. `markdown` has code, tables and maths."""
    dimension: int | None = Field(None, strict=True, ge=1, le=limits.DIMENSION)
    """`directions`: the dimension of a question. `features`: how many principal components to keep."""
    attributes: list[Attribute] | None = Field(
        None, min_length=2, max_length=limits.ATTRIBUTES, fail_fast=True
    )
    """`profiles`: each with its `levels`. `directions`, instead of `dimension`: each with its range."""
    baseline: Vector | None = None
    """`directions`: the status quo, whose utility is 0. By default the origin, or the attributes' middle."""
    embedding: Name | None = None
    """`features`: a sentence-embedding model from the operator's allow-list."""
    ask: AskType = "pair"
    """The type of question, in a `list` or `features` study."""
    options_per_question: int = Field(4, strict=True, ge=3, le=8)
    """For `rank` and `best_worst`."""
    ratings: list[Name] = Field(
        ["Very poor", "Poor", "Fair", "Good", "Very good"],
        min_length=2,
        max_length=limits.RATINGS,
        fail_fast=True,
    )
    """For `rating`: its labels, from worst to best."""
    questions_per_ballot: int = Field(5, strict=True, ge=1, le=limits.QUESTIONS_PER_BALLOT)
    ballots_per_annotator: Count | None = 1
    scale: Scale = "plain"
    threshold: float | None = Field(None, strict=True, gt=0, lt=1)
    """`graded`: the margin above which an answer is strong. Without it, it is recovered from the answers."""
    max_difference: Annotated[Number, Field(gt=0)] = 100
    """`difference`: answers lie between minus and plus this."""
    response_model: ResponseModel | None = None
    committee_size: CommitteeSize | None = None
    """The service keeps auditing its best committee of this size."""
    margin: Margin = 0
    """The regret at which a winner counts as decided."""
    top: TopSize = 1
    """How many winners are wanted."""
    close_when_decided: bool = False
    """Close the study as soon as its `top` by welfare are decided."""
    sampling: Literal["uniform", "focus"] = "uniform"
    access: Literal["open", "invited"] = "open"
    annotator_fields: dict[Id, Categories] = Field({}, max_length=limits.FIELDS, fail_fast=True)
    speaks_for: SpeaksFor = "population"
    """Who results are about: all whom the annotators are a sample of, or exactly those who answered."""
    targets: Targets = Field({})
    """The population's shares by field and category, to which results are weighted.

    They are relative within a field, so percentages and head counts will do.
    """
    max_annotators: Count | None = None
    """How many places there are. Whoever has given an opinion has one, and an open ballot holds one."""
    quotas: Quotas = Field({})
    """The same for categories of fields, which people must then give. A category left out has no limit."""
    hold_seconds: Count = 1_800
    """How long an open ballot holds a place without an answer."""
    completion_url: Url | None = None
    """Where finishers are sent. `{annotator}` in it is filled in with their id."""
    checks_per_ballot: ChecksPerBallot = 1
    """How many attention checks a ballot has besides its questions, while any are new to the annotator."""
    max_failed_checks: Failures | None = None
    """Whoever fails more is screened out. Without it, failures only flag."""
    screen_out_url: Url | None = None
    """Where those are sent, instead of `completion_url`."""
    reasons: bool = False
    """An answer may come with a written `reason`."""
    proposals: bool = False
    """Annotators may suggest candidates, for the admin to approve."""
    proposals_per_annotator: Count = 5

    @model_validator(mode="after")
    def _names_declared_categories(self) -> Self:
        self.targets = by_category("targets", self.targets, self.annotator_fields)
        check_shares(self.targets, self.annotator_fields)
        quotas = by_category("quotas", self.quotas, self.annotator_fields)
        self.quotas = {field: places for field, places in quotas.items() if places}
        return self

    @model_validator(mode="after")
    def _says_whom_to_screen_out(self) -> Self:
        if self.screen_out_url and self.max_failed_checks is None:
            raise ValueError("`screen_out_url` needs `max_failed_checks`, which says who is sent there")
        return self


class NewStudy(Additions, Settings):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "name": "Library hours",
                    "kind": "list",
                    "question": "When should the library open for longer?",
                    "candidates": [
                        {"id": "early", "text": "Before work"},
                        {"id": "late", "text": "Weekday evenings"},
                        {"id": "sunday", "text": "On Sundays"},
                    ],
                }
            ]
        }
    )


class StudyChanges(Input):
    """What may change while a study runs. A field that is left out stays as it is."""

    name: Name | None = None
    question: Text | None = None
    introduction: Passage = None
    instructions: Passage = None
    consent: Passage = None
    """Those who have agreed to earlier words are not asked again."""
    language: Language | None = None
    markup: Markup | None = None
    status: Status | None = None
    max_annotators: Count | None = None
    hold_seconds: Count | None = None
    completion_url: Url | None = None
    checks_per_ballot: ChecksPerBallot | None = None
    max_failed_checks: Failures | None = None
    screen_out_url: Url | None = None
    margin: Margin | None = None
    top: TopSize | None = None
    close_when_decided: bool | None = None
    committee_size: CommitteeSize | None = None
    speaks_for: SpeaksFor | None = None
    targets: Targets | None = None
    """These replace all the targets. `null` clears them."""
    quotas: Quotas | None = None
    """Likewise. Nobody loses a place that they hold."""
    proposals: bool | None = None
    proposals_per_annotator: Count | None = None

    @field_validator("targets", "quotas")
    @classmethod
    def _null_is_empty(cls, value: object) -> object:
        return value or {}


class Study(Settings):
    """A study as it stands. Only the admin is shown `completion_url` and `screen_out_url`."""

    model_config = ConfigDict(extra="ignore")

    id: str
    status: Status
    created_at: datetime
    candidate_count: int
    context_count: int
    annotators: int
    """People who have answered."""
    answers: int
    uncounted_answers: int = 0
    """Those of the answers that came after it closed. They count in its results if it is reopened."""
    languages: list[str] = Field([])
    """Those that it has translations into."""
    embedded: int | None = None
    """While texts are being embedded for it on this replica: how many are done."""


class Rotation(Input):
    keys: list[Literal["annotator", "viewer", "personal"]] = Field(
        ["annotator", "viewer"], min_length=1, max_length=3, fail_fast=True
    )
    """The keys to replace. `personal` gives everyone who is invited a new link."""


class Keys(Output):
    """A key is `null` if it was made under an earlier admin key: it still works, but cannot be shown."""

    annotator_key: str | None
    viewer_key: str | None
    annotator_url: str | None
    dashboard_url: str | None


class CreatedStudy(Study):
    annotator_key: str
    viewer_key: str
    annotator_url: str
    dashboard_url: str


class StudyPage(Page):
    studies: list[Study]
