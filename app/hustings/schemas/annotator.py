"""Annotators as the admin sees them."""

from datetime import datetime

from pydantic import AwareDatetime, Field

from hustings.schemas import limits
from hustings.schemas.ballot import Person
from hustings.schemas.common import Id, Input, Output, Page


class Annotator(Output):
    id: str
    fields: dict[str, str]
    client: str | None
    """A salted hash of the address that they came from. `null` if the admin brought them."""
    created_at: datetime
    arrived_at: datetime | None = None
    """When they took their first ballot."""
    excluded: bool
    ballots: int
    unfinished: bool
    """Their latest ballot has questions left."""
    answers: int
    choices: dict[str, int]
    """How often they gave each choice to a pair or a direction."""
    median_seconds: float | None


class AnnotatorPage(Page):
    annotators: list[Annotator]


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

    Without `annotators`, one that names a `client`, or an `until` that is still to come, lasts: it also
    leaves out those who arrive later.
    """

    excluded: bool = True
    annotators: list[Id] | None = Field(None, min_length=1, max_length=limits.BATCH, fail_fast=True)
    client: Id | None = None
    since: AwareDatetime | None = None
    """They took their first ballot at or after this time."""
    until: AwareDatetime | None = None
    """They took their first ballot before this time."""


class ExclusionReceipt(Output):
    changed: int


class InvitationRequest(Input):
    """Inviting someone again replaces their link."""

    annotators: list[Id | Person] = Field(min_length=1, max_length=limits.BATCH, fail_fast=True)

    def people(self) -> list[Person]:
        return [Person(annotator=each) if isinstance(each, str) else each for each in self.annotators]


class Invitation(Output):
    annotator: str
    key: str
    url: str


class Invitations(Output):
    invitations: list[Invitation]
