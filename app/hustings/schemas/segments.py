"""Segments: the groups of like-minded annotators."""

from hustings.schemas.common import Output
from hustings.schemas.results import Promise, Result


class Liking(Output):
    id: str
    utility: float
    """From the model: the group's mean utility."""
    others: float | None
    """The same for everyone else. `null` when there is only one group."""


class Segment(Output):
    share: float
    favourites: list[Liking]
    """Best first."""
    least_liked: list[Liking]
    """Worst first."""


class Segments(Result):
    """All of it comes from the model, and has no bounds."""

    promise: Promise | None = None
    too_few_answers: bool
    """The model has too little to go on. `warnings` says what is missing."""
    segments: list[Segment]
    """Largest first. One group where there are no real ones, and none while there are too few answers."""
