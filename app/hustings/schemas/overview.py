"""Which results suit a study, and the report that gathers them."""

from typing import Literal

from pydantic import Field

from hustings.schemas import limits
from hustings.schemas.committee import CommitteeQuery
from hustings.schemas.common import Id, Input, Name, Output
from hustings.schemas.effects import EffectsQuery, SharesQuery
from hustings.schemas.groups import GroupsQuery
from hustings.schemas.leaderboard import MOST_CONTROLS, LeaderboardQuery, Model
from hustings.schemas.quality import QualityQuery
from hustings.schemas.ranking import Among, MomentsQuery, Objective, RankingQuery
from hustings.schemas.results import Condition, ResultQuery
from hustings.schemas.segments import MOST_SEGMENTS, SegmentsQuery
from hustings.schemas.spread import SpreadQuery
from hustings.schemas.study import SpeaksFor

ResultName = Literal[
    "ranking",
    "leaderboard",
    "effects",
    "shares",
    "committee",
    "spread",
    "segments",
    "groups",
    "agreement",
    "moments",
    "quality",
]
QUERIES: dict[ResultName, type[ResultQuery]] = {
    "ranking": RankingQuery,
    "leaderboard": LeaderboardQuery,
    "effects": EffectsQuery,
    "shares": SharesQuery,
    "committee": CommitteeQuery,
    "spread": SpreadQuery,
    "segments": SegmentsQuery,
    "groups": GroupsQuery,
    "agreement": ResultQuery,
    "moments": MomentsQuery,
    "quality": QualityQuery,
}


class Overview(Output):
    results: list[ResultName]
    """Those that suit the study as it stands, the main one first. Each is at the path of its name."""
    full: bool
    """It is open, and every place is taken by someone who has answered."""


class ReportQuery(Input):
    """Each parameter goes to those of the results that take it, and means what it means there."""

    results: list[ResultName] = Field([], max_length=len(QUERIES))
    """The sections, in order. By default those that suit the study."""
    confidence: float | None = Field(None, ge=0.5, le=0.999999)
    bounds: Literal["anytime", "fixed"] | None = None
    where: list[Condition] = Field([], max_length=limits.FIELDS, examples=[["district:north"]])
    tag: Id | None = None
    context: Id | None = None
    """By default, a `features` study with several contexts is reported for its first."""
    speaks_for: SpeaksFor | None = None
    weighted: bool | None = None
    objective: Objective | None = None
    risk_aversion: float | None = Field(None, ge=0, le=1e3)
    top: int | None = Field(None, ge=1, le=limits.TOP)
    budget: float | None = Field(None, ge=0, le=limits.AMOUNT)
    among: Among | None = None
    limit: int | None = Field(None, ge=1, le=limits.LIST_CANDIDATES)
    size: int | None = Field(None, ge=1, le=limits.COMMITTEE)
    count: int | None = Field(None, ge=1, le=MOST_SEGMENTS)
    field: Id | None = None
    candidate: str | None = None
    level: str | None = None
    model: Model | None = None
    control: list[Name] = Field([], max_length=MOST_CONTROLS)
    source: Name | None = None
