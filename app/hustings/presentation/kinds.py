"""The presentation of each kind of result."""

from typing import Any

from hustings.presentation.about import About
from hustings.presentation.agreement import AgreementPresentation
from hustings.presentation.base import Presentation
from hustings.presentation.committee import CommitteePresentation
from hustings.presentation.effects import EffectsPresentation
from hustings.presentation.groups import GroupsPresentation
from hustings.presentation.leaderboard import LeaderboardPresentation
from hustings.presentation.moments import MomentsPresentation
from hustings.presentation.quality import QualityPresentation
from hustings.presentation.ranking import RankingPresentation
from hustings.presentation.segments import SegmentsPresentation
from hustings.presentation.shares import SharesPresentation
from hustings.presentation.spread import SpreadPresentation
from hustings.schemas.agreement import Agreement
from hustings.schemas.committee import Committee
from hustings.schemas.effects import Effects, Shares
from hustings.schemas.groups import Groups
from hustings.schemas.leaderboard import Leaderboard
from hustings.schemas.quality import Quality
from hustings.schemas.ranking import Moments, Ranking
from hustings.schemas.results import Result
from hustings.schemas.segments import Segments
from hustings.schemas.spread import Spread

PRESENTATIONS: dict[type[Result], type[Presentation[Any]]] = {
    Ranking: RankingPresentation,
    Leaderboard: LeaderboardPresentation,
    Agreement: AgreementPresentation,
    Effects: EffectsPresentation,
    Shares: SharesPresentation,
    Committee: CommitteePresentation,
    Spread: SpreadPresentation,
    Segments: SegmentsPresentation,
    Groups: GroupsPresentation,
    Moments: MomentsPresentation,
    Quality: QualityPresentation,
}


def present(result: Result, about: About) -> Presentation[Any]:
    return PRESENTATIONS[type(result)](result, about)
