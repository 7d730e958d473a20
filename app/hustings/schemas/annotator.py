"""Annotators as the admin sees them."""

from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime, Field

from hustings.schemas import limits
from hustings.schemas.ballot import Person
from hustings.schemas.common import Id, Input, Name, Output, Page, PageQuery


class Annotator(Output):
    id: str
    fields: dict[str, str]
    client: str | None
    """A salted hash of the address that they came from. `null` if the admin brought them."""
    created_at: datetime
    arrived_at: datetime | None = None
    """When they took their first ballot."""
    excluded: bool
    invited: bool = False
    """They have a personal link."""
    ballots: int
    unfinished: bool
    """Their latest ballot has questions left."""
    answers: int
    choices: dict[str, int]
    """How often they gave each choice to a pair or a direction."""
    median_seconds: float | None
    checks_passed: int = 0
    checks_failed: int = 0
    screened_out: bool = False
    """They are `excluded`, and have failed more attention checks than the study allows."""


class AnnotatorQuery(PageQuery):
    """Only those who meet all the given conditions."""

    search: Name | None = None
    """Part of their id, in any case."""
    answered: bool | None = None
    """Whether they have answered a ballot. `false` leaves out those whom only an import named."""
    invited: bool | None = None
    excluded: bool | None = None


class AnnotatorPage(Page):
    annotators: list[Annotator]
    total: int | None = None
    """How many meet the conditions, on all pages."""


class ConsentRecord(Output):
    annotator: str
    at: datetime
    language: str | None
    text: str
    """The words that they agreed to."""


class ConsentPage(Page):
    consents: list[ConsentRecord]


class Erasure(Input):
    keep_reworded: bool = False
    """Keep a candidate that they proposed if the admin has put it in other words. Only those words remain."""


class Exclusion(Input):
    """Annotators to leave out of every result, or to bring back. Whoever meets all the given conditions.

    Without `annotators` or `flagged`, one that names a `client`, or an `until` that is still to come, lasts:
    it also leaves out those who arrive later.
    """

    excluded: bool = True
    annotators: list[Id] | None = Field(None, min_length=1, max_length=limits.BATCH, fail_fast=True)
    flagged: bool = False
    """They have a flag in `quality`."""
    client: Id | None = None
    since: AwareDatetime | None = None
    """They took their first ballot at or after this time."""
    until: AwareDatetime | None = None
    """They took their first ballot before this time."""


class ExclusionReceipt(Output):
    changed: int


class InvitationRequest(Input):
    annotators: list[Id | Person] = Field(min_length=1, max_length=limits.BATCH, fail_fast=True)
    replace: bool = True
    """Whether someone who has a link gets a new one, and the old one stops working."""

    def people(self) -> list[Person]:
        return [Person(annotator=each) if isinstance(each, str) else each for each in self.annotators]


class Invitation(Output):
    annotator: str
    key: str | None
    """`null` if it was made under an earlier admin key or release: it still works, but cannot be shown."""
    url: str | None
    fields: dict[str, str] = Field({})
    answered: bool | None = None
    """In a list of invitations: whether they have answered."""


class Invitations(Output):
    invitations: list[Invitation]


class InvitationPage(Invitations, Page):
    pass


class PictureQuery(Input):
    format: Literal["svg", "png"] = "svg"
