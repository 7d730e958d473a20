"""Rankings and moments."""

from typing import Any, Literal

from pydantic import Field

from hustings.schemas import limits
from hustings.schemas.common import Id, Output
from hustings.schemas.leaderboard import ExplainedLead
from hustings.schemas.results import Favourite, Interval, Placed, Promise, Result, ResultQuery

Objective = Literal["welfare", "risk_adjusted", "nash"]
Estimator = Literal["auto", "k_wise", "two_query", "graded"]
Among = Literal["listed", "all"]


class CandidateQuery(ResultQuery):
    context: Id | None = None
    """Needed by a `features` study with several contexts."""
    limit: int = Field(1_000, ge=1, le=limits.CANDIDATES)


class RankingQuery(CandidateQuery):
    objective: Objective = "welfare"
    among: Among | None = None
    """`profiles`: the listed candidates, or all possible profiles. By default all if none is listed."""
    top: int | None = Field(None, ge=1, le=limits.TOP)
    """How many winners are wanted. By default the study's `top`, or under a `budget` as many as fit."""
    budget: float | None = Field(None, ge=0, le=limits.AMOUNT)
    """The most that the `cost` of the `top` may add up to."""
    risk_aversion: float = Field(1, ge=0, le=1e3)
    offset: float | None = Field(None, gt=0, le=limits.MAGNITUDE**2)
    """`nash`: the objective is exp(E log(offset + u)) - offset, which is in the units of utility like the
    others. By default 3 times the largest possible |u|."""


class RankedCandidate(Placed):
    id: str
    levels: dict[str, int | float | str] | None = None
    """`profiles`: its level of each attribute."""
    promise: Promise
    """What `lower` and `upper` keep."""
    standard_error: float | None
    spread: float | None
    """The standard deviation of its utility between annotators."""
    spread_lower: float | None
    spread_upper: float | None
    spread_promise: Promise | None


class Decision(Output):
    regret_bound: float
    """The most by which a candidate that is not chosen can beat one that is, in the units of utility."""
    promise: Promise
    """What the regret bound keeps: `on_average` if any candidate's range does. It is never `pointwise`."""
    decided: bool
    """The regret bound is within the study's margin."""
    level_with: list[str] = Field(default_factory=list)
    """Those that are not chosen, though their estimate is exactly that of one that is."""
    annotators_needed: int | None = None
    """A forecast of how many more annotators would decide it. `null` if there is no telling."""
    annotators_needed_lower: int | None = None
    """The same if the leads turn out a standard error larger."""
    annotators_needed_upper: int | None = None
    """The same if they turn out a standard error smaller."""


class Winner(Decision, Favourite):
    pass


class Top(Decision):
    ids: list[str]
    """Best first. They are taken down the ranking, passing over any that the `budget` no longer allows or
    that shares an `exclusive` label with one above."""
    cost: float | None = None
    """Their total, if each has one."""


class FeatureFit(Output):
    explained: float | None
    """The share of the variance in welfare that the features predict for candidates left out of the fit."""


class Ranking(Result):
    objective: Objective
    candidates: list[RankedCandidate]
    """Best first."""
    winner: Winner | None
    top: Top | None
    contenders: list[str]
    """The candidates that may still be best. After a `search`, only those of them that it found."""
    possible: int | None = None
    """If all possible profiles were ranked: how many there are."""
    search: Literal["exact", "local"] | None = None
    """If they were too many to list. `exact`: these have the highest estimates of all. `local`: they are the
    best that a search found, and no change of one level improves the first. The bounds hold either way."""
    catching_up: list[str] = Field(default_factory=list)
    """Late candidates that few have met yet. The others' bounds allow for any outcome against them."""
    margin: float
    budget: float | None = None
    spread_floor: float | None = None
    """The spread that annotators who flip coins would show."""
    offset: float | None = None
    degree: int | None = None
    fit: FeatureFit | None = None
    explained_lead: ExplainedLead | None = None
    """In a list with contexts: whether the responses' length or side explains much of the winner's lead."""


class MomentsQuery(CandidateQuery):
    order: int = Field(1, ge=1, le=limits.ORDER)
    estimator: Estimator = "auto"


class CandidateMoment(Interval):
    id: str
    promise: Promise
    """What `lower` and `upper` keep."""
    standard_error: float | None


class Moments(Result):
    order: int
    estimator: Estimator
    candidates: list[CandidateMoment]
    tensor: list[Any] | None = None
    """`directions`: the moment tensor of annotators' types, as nested lists, up to a million entries."""
    error_bound: float | None = None
    """A bound on the tensor's error in spectral norm."""
    threshold: float | None = None
    """`graded`: the threshold recovered from the answers."""
