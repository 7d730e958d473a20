"""How far a study has come."""

from typing import Literal

from hustings.schemas.common import Output


class QuotaProgress(Output):
    field: str
    category: str
    taken: int
    places: int


class StudyProgress(Output):
    state: Literal["open", "full", "closed"]
    """`full`: it is open, but has no place for anyone new."""
    annotators: int
    """People who have answered, and are not excluded."""
    answers: int
    """What they gave."""
    uncounted_answers: int
    """Answers that came after it closed."""
    excluded: int
    invited: int
    """People with a personal link."""
    waiting: int
    """Those of them who have not answered, and are not excluded."""
    places: int | None
    """The study's `max_annotators`."""
    taken: int
    """How many people hold a place, those with an open ballot included."""
    quotas: list[QuotaProgress]
    candidates: int
    """Those that are not retired, without names that only an import brought."""
    retired: int
    contexts: int
    pending_proposals: int
