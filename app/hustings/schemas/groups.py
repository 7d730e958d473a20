"""Declared groups side by side, on one candidate or one level."""

from pydantic import Field

from hustings.schemas.common import Id, Output
from hustings.schemas.effects import Effect
from hustings.schemas.ranking import Objective, RankedCandidate, Winner
from hustings.schemas.results import Promise, Result, ResultQuery

MOST_GROUPS = 20
MOST_RANKED = 5_000  # candidates of each group, among which the wanted one is sought


class GroupsQuery(ResultQuery):
    field: Id | None = None
    """One of the study's `annotator_fields`, by default the first. A `where` on it is set aside."""
    candidate: str | None = None
    """The one to compare the groups on. By default the leader among all of them together."""
    level: str | None = Field(None, examples=["Price:800"])
    """`profiles`: a level to compare them on in place of a candidate, as `attribute:level`."""
    objective: Objective = "welfare"
    """For the candidate's score and each group's winner. A level's effect is always on welfare."""
    context: Id | None = None
    """Needed by a `features` study with several contexts."""


class GroupScore(Output):
    """From the ranking, and the effects, that `where=FIELD:CATEGORY` gives."""

    category: str
    annotators: int
    score: RankedCandidate | Effect | None
    """That of the `candidate` or the `level`. `null` if a candidate is not among the group's best 5,000."""
    winner: Winner | None


class Groups(Result):
    """`annotators` and `answers` count all the groups together, with those who did not give the field."""

    promise: Promise | None = "pointwise"
    """Each group's range holds by itself. They are not made to hold together."""
    field: str
    candidate: str | None
    """`null` while nothing leads, and with a `level`."""
    level: str | None = None
    objective: Objective
    groups: list[GroupScore]
    """In the order of the field's categories, without those where nobody has answered."""
    hidden: int
    """How many categories a viewer may not see, since they could single out a few people."""
    unlisted: int
    """How many are left out for being smaller than the largest 20."""
