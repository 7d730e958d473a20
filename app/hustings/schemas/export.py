"""The lines of an exported study, in the order that they come. See `docs/reference/exports.md`.

They also read format 1, whose own fields are marked.
"""

from typing import Annotated, Any, Literal, NotRequired, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from hustings.schemas import limits
from hustings.schemas.ballot import MOST_SHOWN, Choice
from hustings.schemas.candidate import Candidate, Tags
from hustings.schemas.check import CheckLine, ExportedCheck
from hustings.schemas.common import Id, Input, Language, Name, Number, Text, Url, has_few_fields, normal_id
from hustings.schemas.conversation import Message
from hustings.schemas.leaderboard import MOST_CONTROLS
from hustings.schemas.proposal import ProposalStatus, ProposalText
from hustings.schemas.study import AskType, Settings, Status

FORMAT = 2

Serial = Annotated[int, Field(ge=0, lt=2**31 - 1)]
SerialOrNone = Annotated[int, Field(ge=-1, lt=2**23)]
Place = Annotated[int, Field(ge=0, le=limits.COMMITTEE)]
Position = Annotated[int, Field(ge=0, lt=2**53)]
Time = Annotated[float, Field(ge=0, lt=1e11)]
_FEW_FIELDS = BeforeValidator(has_few_fields)


class ExportQuery(Input):
    format: Literal["jsonl", "csv", "preferences"] = "jsonl"
    """`jsonl`: the whole study. `csv`: a row per answer. `preferences`: prompt, chosen and rejected."""
    separator: Literal["comma", "semicolon"] = "comma"
    """Of `csv`. With semicolons, numbers have a decimal comma."""
    per: Literal["answer", "pair"] = "answer"
    """Of `preferences`: a line for each vote, or for each pair of texts, as most voted."""
    tag: Id | None = None
    """Of `preferences`: only the contexts that have this tag."""
    source: Name | None = None
    """Of `preferences`: only the imports of this source, which may be an automatic judge."""
    conversational: bool = False
    """Of `preferences`: each text is a list of turns, as chat models are trained on."""

    @model_validator(mode="after")
    def _suits_the_format(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys() & {"per", "tag", "source", "conversational"}
        if given and self.format != "preferences":
            raise ValueError(f"`{min(given)}` is only for the format `preferences`")
        return self


class _Line(Input):
    model_config = ConfigDict(val_json_bytes="base64")


class StudyLine(_Line):
    type: Literal["study"]
    format: Literal[1, 2]
    settings: Settings
    status: Status
    created_at: Time
    position: Position
    cutoff: Position | None = None
    """While it is closed, the position at which its results stop."""
    at_closing: tuple[Serial, Serial, Annotated[list[Serial], Field(fail_fast=True)]] | None = None
    """If candidates or contexts were added after it closed: see `store.studies.CatalogAtClosing`."""
    wording: Serial = 0
    """How often its texts have been corrected."""
    exclusions: list[tuple[Id | None, float | None, float | None]] = Field(
        [], max_length=limits.LASTING_EXCLUSIONS
    )
    """Those that last, each a client and two times."""
    languages: list[Language] = Field(default_factory=list, max_length=limits.LANGUAGES, fail_fast=True)
    """Those that it has translations into."""
    frozen: bytes | None = None
    """In Base64: how a `features` study maps its candidates' vectors."""


class ContextLine(_Line):
    type: Literal["context"]
    id: Id
    text: Message
    tags: Tags = Field(default_factory=list)
    joined: int = Field(0, ge=0, lt=2**20)
    """Its turn, if a list gained it late. Candidates' turns are in the same order."""
    since: Serial = 0
    """The `wording` from which on it has read so."""


class CandidateLine(Candidate):
    """In format 1 it holds its `responses`."""

    type: Literal["candidate"]
    number: int | None = Field(None, ge=0, lt=2**18 - 1)
    since: Serial = 0
    late: bool = False
    joined: int | None = Field(None, ge=0, lt=2**20)
    """Its turn among the `late` ones, or else 0. By default they joined in the order of their numbers."""
    retired: bool = False
    withdrawn: bool = False
    asked: bool = True
    imported: bool = False


class TextLine(_Line):
    """A candidate's response to a context, an earlier wording of either, or else one of a `setting`."""

    type: Literal["text"]
    candidate: Id | None = None
    context: Id | None = None
    setting: Literal["question", "introduction", "instructions", "consent"] = "question"
    since: Serial
    text: Message | None = None
    image_url: Url | None = None


class TranslationLine(_Line):
    type: Literal["translation"]
    language: Language
    original: Text
    since: Serial
    text: Text | None = None
    """Without it, the translation is removed."""


class AuditLine(_Line):
    type: Literal["audit"]
    number: Serial
    members: list[Id] = Field(min_length=1, max_length=limits.COMMITTEE, fail_fast=True)
    automatic: bool
    started_at: Time
    ended_at: Time | None = None


class SlotFields(_Line):
    """Format 1: a question with its answer."""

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


class SlotBallot(_Line):
    """Format 1."""

    id: Id
    issued_at: Time
    updated_at: Time
    committee: list[Id] = Field(default_factory=list, max_length=limits.COMMITTEE, fail_fast=True)
    draw: bytes = b""
    slots: list[SlotFields] = Field(min_length=1, max_length=2 * limits.QUESTIONS_PER_BALLOT + 1)


class ExportedConsent(_Line):
    """They agreed to the study's `consent` as it read in that wording and translation."""

    wording: Serial
    language: Language | None = None
    at: Time


class AnnotatorLine(_Line):
    type: Literal["annotator"]
    number: Serial
    id: Id
    fields: dict[Id, Id] = Field(default_factory=dict, max_length=limits.FIELDS, fail_fast=True)
    client: Id | None = None
    excluded: bool = False
    created_at: Time
    arrived_at: Time | None = None
    place_until: float = Field(0, ge=0)
    consent: ExportedConsent | None = None
    ballots: list[SlotBallot] = Field(default_factory=list, fail_fast=True)
    """Format 1."""


# A study has millions of the next two, and plain dictionaries take half as long to read as models.


class ExportedQuestion(TypedDict):
    """See `questions.base.Question`, which has the defaults."""

    type: AskType | Literal["direction", "pick"]
    options: Annotated[list[Id], Field(max_length=limits.COMMITTEE + 1, fail_fast=True)]
    context: NotRequired[Id | None]
    reads: NotRequired[tuple[Place, ...] | None]
    """The places of the options whose utility the answer measures. By default all of them."""
    repeats: NotRequired[SerialOrNone]
    """Set if the question was drawn again and not shown, since the earlier answer stands."""
    twins: NotRequired[tuple[Place, ...]]
    """For each option, the place of the first with identical content. Only that one was shown."""
    audit: NotRequired[SerialOrNone]
    against: NotRequired[bool]
    drawn: NotRequired[Annotated[dict[str, Any], Field(max_length=10)]]
    """A direction and its profiles as they were shown, which the ballot's `draw` holds too."""


class ExportedAnswer(TypedDict):
    question: Serial
    """Its place among the ballot's `questions`, from 0, and then among its `checks`."""
    answer: dict[str, Any]
    """A `schemas.ballot.Answer`. Most recur, so the reader validates each different one once."""
    position: Position
    at: Time
    seconds: Time


class BallotLine(_Line):
    """It follows its annotator's line."""

    type: Literal["ballot"]
    id: Id
    annotator: Id
    issued_at: Time
    wording: Serial = 0
    languages: list[tuple[Position, Language | None]] | None = Field(
        None, max_length=MOST_SHOWN + limits.REVISIONS + 1, fail_fast=True
    )
    """Each translation that it was shown in, for the answers after that position. `null`: the original."""
    is_final: bool = False
    reissued: bool = False
    timed: bool = False
    """It was taken singly, so its answers' times are a person's."""
    draw: bytes = b""
    """In Base64: the directions asked, or the chances with which the questions were drawn."""
    questions: list[Annotated[ExportedQuestion, _FEW_FIELDS]] = Field(min_length=1, fail_fast=True)
    checks: list[ExportedCheck] = Field(
        default_factory=list, max_length=limits.CHECKS_PER_BALLOT, fail_fast=True
    )
    answers: list[Annotated[ExportedAnswer, _FEW_FIELDS]] = Field(
        max_length=MOST_SHOWN + limits.REVISIONS, fail_fast=True
    )
    """In the order given. A later answer to a question supersedes an earlier one."""


class ProposalLine(_Line):
    type: Literal["proposal"]
    id: Annotated[str, Field(pattern="^[0-9a-f]{12}$")]
    annotator: Id
    client: Id | None = None
    language: Language | None = None
    created_at: Time
    status: ProposalStatus
    candidate: Id | None = None
    submitted: ProposalText
    text: ProposalText


class ImportLine(_Line):
    """Its comparisons follow it."""

    type: Literal["import"]
    number: Serial
    source: Name | None = None
    created_at: Time
    position: Position
    wording: Serial = 0
    automatic: bool = False
    """The votes of an automatic judge."""
    sided: bool = False
    """In each, `left` is the side that was shown first."""

    @model_validator(mode="after")
    def _names_its_judge(self) -> Self:
        if self.automatic and self.source is None:
            raise ValueError("an automatic import needs a `source`")
        return self


class ComparisonLine(_Line):
    """An imported comparison, or with no `right` a rating."""

    type: Literal["comparison"]
    annotator: Id | None = None
    left: Id
    right: Id | None = None
    choice: Literal["left", "right", "tie", "both_bad"] | None = None
    value: Number | None = None
    context: Annotated[Id, AfterValidator(normal_id)] | None = None
    """The study need not have it."""
    tags: Tags = Field(default_factory=list)
    left_length: Number | None = None
    right_length: Number | None = None
    side: float | None = Field(None, ge=0, le=1)
    """1 if `left` was shown first, and 0 if that is not known. By default, as its import is `sided`."""
    lean: float | None = Field(None, ge=-1, le=1)
    """If it was judged in both orders: 1 if the first side won both times, and -1 if the second did."""
    covariates: dict[Name, Number] = Field(default_factory=dict, max_length=MOST_CONTROLS, fail_fast=True)
    """Left's numbers minus right's, by their names."""


class EndLine(_Line):
    """Shows that the file is whole."""

    type: Literal["end"]
    lines: int


Line = Annotated[
    StudyLine
    | ContextLine
    | CandidateLine
    | TextLine
    | TranslationLine
    | CheckLine
    | AuditLine
    | AnnotatorLine
    | BallotLine
    | ProposalLine
    | ImportLine
    | ComparisonLine
    | EndLine,
    Field(discriminator="type"),
]
