"""Segments: the camps of like-minded annotators, and who is in each."""

from typing import Literal

from pydantic import Field

from hustings.schemas.committee import PopulationQuery
from hustings.schemas.common import Output, Page, PageQuery
from hustings.schemas.results import Promise, Result

MOST_SEGMENTS = 6

Outcome = Literal["camps", "no_camps", "too_few_answers"]
"""`camps`: people fall into groups with a gap between them. `no_camps`: there were enough answers to see
clear camps, and none showed, though people may still differ by degrees. `too_few_answers`: there may be."""


class SegmentsQuery(PopulationQuery):
    count: int | None = Field(None, ge=1, le=MOST_SEGMENTS)
    """Divide people into this many groups, whether or not they are camps. By default the answers decide."""


class Liking(Output):
    id: str
    """A candidate's, or `attribute: level` for a level."""
    attribute: str | None = None
    """With `level`, in a `profiles` study that lists under three candidates."""
    level: str | None = None
    utility: float
    """From the model: the segment's mean utility, or for a level its mean effect."""
    others: float | None
    """The same for everyone else."""


class DeclaredGroup(Output):
    """One category of one of the study's `annotator_fields`."""

    field: str
    category: str
    share: float
    """The part of the segment that is in this category. For viewers it is rounded, to hide single people."""
    overall: float
    """The part of all the annotators that is."""


class Segment(Output):
    share: float
    favourites: list[Liking]
    """Best first. Only those that the segment clearly likes more than its average, so there may be none."""
    least_liked: list[Liking]
    """Worst first, and likewise."""
    groups: list[DeclaredGroup] = Field(default_factory=list)
    """The most over-represented first. Viewers are not given those too small to be anonymous."""


class Segments(Result):
    """All of it comes from the model, and has no bounds."""

    promise: Promise | None = None
    outcome: Outcome = "too_few_answers"
    """What the answers show, whatever `count` was asked for."""
    camps: int = 0
    """How many camps the answers show: 0, or at least 2."""
    tentative: bool = False
    """The camps stand well apart, but the answers have not ruled out a range of tastes between them."""
    supported: bool = False
    """The answers show just these `segments`. It is false where `count` forced another number."""
    too_few_answers: bool
    """There are no `segments` yet. `warnings` says what is missing."""
    segments: list[Segment]
    """Largest first. With no camps there is one, which has no likes, dislikes or groups."""


class MembersQuery(SegmentsQuery, PageQuery):
    format: Literal["json", "csv"] = "json"
    """`csv` is one file of everyone, and not a page."""
    position: int | None = Field(None, ge=0)
    """That of the first page, so that later pages use the same segments while answers arrive."""


class Membership(Output):
    id: str
    segment: int
    """The likeliest, as an index from 0 into `segments`."""
    chance: float
    """From the model: that they belong to it."""


class MembershipPage(Page):
    position: int
    """In the study's log: the segments and the memberships rest on the answers up to there."""
    annotators: list[Membership]
    """Everyone who has answered and counts in the result. None while there are no segments."""
