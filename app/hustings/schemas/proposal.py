"""Candidates that annotators suggest, and their moderation."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field

from hustings.schemas import limits
from hustings.schemas.common import Amount, Id, Input, Output, Page, PageQuery, Text, WantedLanguages

ProposalStatus = Literal["pending", "approved", "rejected"]


def _stripped(text: str) -> str:
    if not (text := text.strip()):
        raise ValueError("A proposal needs some words")
    return text


ProposalText = Annotated[Text, Field(max_length=limits.PROPOSAL_LENGTH), AfterValidator(_stripped)]


class NewProposal(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"annotator": "ann-1", "text": "Open at 7"}]})

    annotator: Id | None = None
    """Its author, by the id under which they take ballots. A personal link names its own."""
    text: ProposalText
    language: WantedLanguages | None = None
    """As for a ballot."""
    consent: Id | Literal[True] | None = None
    """As for a ballot, if the author has not agreed to the study's `consent` yet."""


class ProposalReceipt(Output):
    """The proposal is on disk. No annotator or viewer sees it unless it is approved."""

    id: str
    status: ProposalStatus
    remaining: int
    """How many more its author may make."""


class Moderation(Input):
    """A field that is left out stays as it is."""

    status: ProposalStatus | None = None
    """Approving adds it as a candidate. Rejecting one that was approved withdraws that candidate for good."""
    text: ProposalText | None = None
    """What the candidate is to say, in place of the author's words."""
    cost: Amount | None = None
    """For the candidate, as is `exclusive`. They go with `approved`."""
    exclusive: Id | None = None


class Resemblance(Output):
    """A candidate or a pending proposal that is worded much like a proposal."""

    kind: Literal["candidate", "proposal"]
    id: str
    text: str
    similarity: float
    """From 0 to 1, by the runs of letters that they share. It knows nothing of meaning."""


class Proposal(Output):
    id: str
    status: ProposalStatus
    text: str
    submitted: str
    """What its author wrote."""
    annotator: str
    excluded: bool
    """Its author is left out of the results."""
    client: str | None
    """A salted hash of the address that it came from."""
    language: str | None
    """The language in which its author was reading the study."""
    created_at: datetime
    candidate: str | None
    """The id of the candidate that it became."""
    similar: list[Resemblance] = Field([])
    """In a list, for one that is pending: up to three near-duplicates, the nearest first."""


class ProposalPageQuery(PageQuery):
    status: ProposalStatus | None = None
    """Only those with this status."""


class Proposals(Output):
    proposals: list[Proposal]


class ProposalPage(Page, Proposals):
    counts: dict[ProposalStatus, int]
    """Of all the study's proposals."""
