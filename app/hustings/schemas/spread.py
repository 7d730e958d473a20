"""Each candidate's welfare against how much annotators disagree about it."""

from hustings.schemas.ranking import CandidateQuery
from hustings.schemas.results import Interval, Promise, Result


class SpreadQuery(CandidateQuery):
    """`limit` counts from the top of the ranking by welfare."""


class CandidateSpread(Interval):
    """The standard deviation of its utility between annotators, as in the ranking."""

    id: str
    levels: dict[str, int | float | str] | None = None
    """`profiles`: its level of each attribute."""
    estimate: float
    promise: Promise
    """What `lower` and `upper` keep."""
    welfare: float
    rank: int
    """By `welfare`. Equal scores share one."""


class Spread(Result):
    candidates: list[CandidateSpread]
    """Those that have both a welfare and a spread, by rank."""
    floor: float | None
    """The spread that annotators who flip coins would show."""
    leader: str | None
    """The one with the highest welfare. `null` if several are level."""
    divisive: list[str]
    """Those whose whole range is above the `floor`, clearest first. Empty if the result is `refuted`."""
