"""Candidates, and the contexts that they answer."""

from typing import Annotated

from pydantic import AfterValidator, Field

from hustings.schemas import limits
from hustings.schemas.attributes import LevelValue
from hustings.schemas.common import (
    Amount,
    Id,
    Input,
    Name,
    Number,
    Output,
    Page,
    PageQuery,
    Text,
    Url,
    normal_id,
)
from hustings.schemas.conversation import Message, Turn

Vector = Annotated[list[Number], Field(min_length=1, max_length=limits.FEATURES, fail_fast=True)]
Responses = Annotated[dict[Id, Message], Field(fail_fast=True)]
Tags = Annotated[
    list[Id],
    Field(max_length=limits.TAGS, fail_fast=True),
    AfterValidator(lambda tags: list(dict.fromkeys(map(normal_id, tags)))),
]


class Candidate(Input):
    id: Id
    text: Text | None = None
    image_url: Url | None = None
    features: Vector | None = None
    """Its vector: in the attributes' units and order, if the study has attributes."""
    levels: dict[Name, LevelValue] | None = Field(None, max_length=limits.ATTRIBUTES, fail_fast=True)
    """`profiles` studies: its level of each attribute, by the attribute's name."""
    context: Id | None = None
    """`features` studies: the context that it responds to."""
    responses: Responses | None = None
    """`list` studies with contexts: its response to each, by context id."""
    cost: Amount | None = None
    """What choosing it takes out of a `budget`."""
    exclusive: Id | None = None
    """Candidates that share this label are never chosen together."""


class Context(Input):
    id: Id
    text: Message
    tags: Tags = Field([])
    """Labels such as its topic. In a `list` study, any result can be about one tag's contexts alone."""
    responses: Responses | None = None
    """`list` studies: each candidate's response, by candidate id, unless the candidate brings it."""


class Additions(Input):
    """Candidates and contexts to add to a study."""

    candidates: list[Candidate] = Field([], max_length=limits.CANDIDATES, fail_fast=True)
    contexts: list[Context] = Field([], max_length=limits.CONTEXTS, fail_fast=True)


class LaterAdditions(Additions):
    drafts: bool = False
    """The candidates also have the responses that were sent ahead to `PUT .../drafts/{candidate}`."""


class DraftPiece(Input):
    """Some responses of a candidate that has too many for one request."""

    responses: Responses
    """By context id. One that was sent before is replaced."""


class Draft(Output):
    stored: int
    missing: int
    """The contexts that it has no response to yet."""


class CandidateWording(Input):
    """A correction. A field that is left out stays as it is, and the candidate keeps its answers."""

    text: Text | None = None
    image_url: Url | None = None
    responses: Responses | None = None
    """`list` studies with contexts: the responses to correct, by context id."""
    cost: Amount | None = None
    exclusive: Id | None = None


class ContextWording(Input):
    """A correction. A field that is left out stays as it is."""

    text: Message | None = None
    tags: Tags | None = None
    """These replace all its tags."""


class Retirement(Input):
    withdraw: bool = False
    """For abuse: also destroy its words and take it off open ballots, however few candidates are left."""


class Unseen(Input):
    """Candidates to judge without asking anyone about them. They are not stored."""

    candidates: list[Candidate] = Field(min_length=1, max_length=limits.UNSEEN_CANDIDATES, fail_fast=True)


class ListedCandidate(Output):
    id: str
    text: str | None
    image_url: str | None
    context: str | None
    late: bool
    """Added after the first ballot."""
    retired: bool
    withdrawn: bool = False
    """Retired, and its words are gone."""
    asked: bool = True
    """False for a name that only an import brought. It is on leaderboards, and on no ballot."""
    features: list[float] | None = None
    levels: dict[str, int | float | str] | None = None
    cost: float | None = None
    exclusive: str | None = None


class CandidatePageQuery(PageQuery):
    context: Id | None = None
    """Only the candidates that respond to this context."""
    features: bool = False
    """Include each candidate's vector, as given or embedded."""


class CandidatePage(Page):
    candidates: list[ListedCandidate]


class ListedContext(Output):
    id: str
    text: str
    turns: list[Turn] | None = None
    """If it is a conversation. `text` is then its transcript."""
    tags: list[str] = Field([])
    late: bool = False
    """Added after the first ballot."""


class ContextPage(Page):
    contexts: list[ListedContext]


class ListedTag(Output):
    name: str
    contexts: int
    """How many have it, with those that only imports name."""


class TagList(Output):
    tags: list[ListedTag]
    """The commonest first."""
