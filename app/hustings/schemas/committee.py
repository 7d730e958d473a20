"""Committees, their audits, and segments."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from hustings.schemas import limits
from hustings.schemas.common import Id, Input, Output, Text, refuse_repeats
from hustings.schemas.problem import invalid
from hustings.schemas.ranking import Among
from hustings.schemas.results import Interval, JointBounds, Promise, Result, ResultQuery

MemberId = Annotated[Text, StringConstraints(min_length=1)]
"""A candidate's id, or that of a possible profile, which may be longer."""


class PopulationQuery(ResultQuery):
    bounds: JointBounds = "anytime"
    """A committee is chosen by the answers from very many, so its bounds are never `pointwise`."""
    context: Id | None = None
    """Needed by a `features` study with several contexts."""


class CommitteeQuery(PopulationQuery):
    among: Among | None = None
    """`profiles`: the listed candidates, or all possible profiles. By default all if none is listed."""
    size: int | None = Field(None, ge=1, le=limits.COMMITTEE)
    """How many to choose. By default the study's `committee_size`, or else 3. Under a `budget` it is the
    most to choose, and by default the limit."""
    budget: float | None = Field(None, ge=0, le=limits.AMOUNT)
    """The most that the members' `cost` may add up to."""
    members: list[MemberId] = Field([], max_length=limits.COMMITTEE)
    """Evaluate this committee instead of choosing one."""
    keep: list[MemberId] = Field([], max_length=limits.COMMITTEE)
    """Candidates that must be members."""
    min_welfare: float | None = Field(None, ge=-(limits.MAGNITUDE**2), le=limits.MAGNITUDE**2)
    """Choose only among candidates whose own estimated welfare is at least this. `keep` overrides it."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        refuse_repeats("member", self.members)
        refuse_repeats("kept member", self.keep)
        if self.members and (self.keep or self.min_welfare is not None):
            raise invalid("`members` is evaluated as given, so it takes neither `keep` nor `min_welfare`.")
        if self.members and self.size not in (None, len(self.members)):
            raise invalid(f"`size` is {self.size}, but `members` names {len(self.members)}.")
        if self.size is not None and len(self.keep) > self.size:
            raise invalid(f"`keep` names {len(self.keep)} candidates, more than a `size` of {self.size}.")
        return self


class Member(Output):
    id: str
    levels: dict[str, int | float | str] | None = None
    """`profiles`: its level of each attribute."""
    share: float | None
    """From the model: the share of annotators for whom this is the best member, in whole people. `null`
    until there are enough of them."""
    gain: float | None
    """From the model: the top-choice welfare that it adds to the members before it. `null` for the first,
    whose `welfare` and the others' gains add up to `model_estimate`."""
    welfare: float | None
    """From readings: its own welfare, within `welfare_lower` and `welfare_upper`."""
    welfare_lower: float
    welfare_upper: float
    welfare_promise: Promise
    picked: float | None = None
    """From the audit: the share of those who picked a favourite who picked this one, once there are
    enough of them."""
    cost: float | None = None


class Alternative(Output):
    members: list[str]
    estimate: float
    """Its top-choice welfare in the model, kept to what is possible for these members."""
    cost: float | None = None
    """The members' together, if each has one."""


class Committee(Result, Interval):
    """The interval is for top-choice welfare: the mean over annotators of their best member's utility.

    Every estimate lies within its bounds, and is at least each member's own `welfare`.
    """

    too_few_answers: bool
    """The model has too little to go on, so nothing comes from it. `warnings` says what is missing."""
    members: list[Member]
    """Each adds most to those before it, after the kept ones. Empty while there is nothing to choose by."""
    search: Literal["exact", "greedy_swaps", "top_by_welfare", "under_audit", "given"] | None
    """`exact`: the best in the model. `greedy_swaps`: no single swap improves it. `top_by_welfare` and
    `under_audit`: the most liked candidates, or those being audited, since the model's best does not clearly
    beat them."""
    estimate_from: Literal["model", "audit", "readings"] | None
    """The bounds never come from the model."""
    model_estimate: float | None
    """Its top-choice welfare in the model, to set beside `top_by_welfare` and each `gain`."""
    audited: int
    """The annotators who were asked for their favourite among these members."""
    cost: float | None = None
    """The members' together, if each has one."""
    top_by_welfare: Alternative | None = None
    """For comparison, the candidates with the most welfare in all, under the same size, budget and
    `exclusive` labels."""
    challenger: Alternative | None = None
    """The model's best, when `search` is `top_by_welfare` or `under_audit`."""


class NewAudit(Input):
    members: list[Id] = Field(min_length=2, max_length=limits.COMMITTEE)

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        refuse_repeats("member", self.members)
        return self


class Audit(Output):
    id: int
    members: list[str]
    automatic: bool
    """Started by the study's `committee_size`, not by hand."""
    active: bool
    """New ballots carry its question."""


class Audits(Output):
    audits: list[Audit]
    """Newest first."""
