"""Which settings and candidate fields go with a kind of study. Each kind's package has its own `Rules`."""

from collections.abc import Sequence
from typing import ClassVar

from hustings.schemas import limits
from hustings.schemas.candidate import Candidate
from hustings.schemas.study import NewStudy, Settings


class Rules:
    own_settings: ClassVar[tuple[str, ...]]
    """The settings that this kind takes and some other does not."""
    own_fields: ClassVar[tuple[str, ...]] = ()
    """The same for a candidate's fields."""
    most_candidates: ClassVar[int] = limits.CANDIDATES
    needs_features: ClassVar[bool] = True
    """Every candidate has a vector."""
    shows_candidates: ClassVar[bool] = True
    """Questions show the candidates themselves, and utility is measured against those that came first."""

    def complete(self, settings: Settings, study: NewStudy) -> None:
        """Fill in the settings of a new study that follow from the rest of it."""

    def check(self, settings: Settings, contexts: int) -> None:
        """Raise a `Problem` if the settings do not go together, in a study of so many contexts."""

    def width(self, settings: Settings) -> int | None:
        """The length of a candidate's vector, if the settings fix it."""
        return None

    def features(self, settings: Settings, candidate: Candidate) -> list[float] | None:
        """The vector that is stored for it. Raises a `Problem` if its fields do not make one."""
        return candidate.features

    def levels(self, settings: Settings, features: Sequence[float]) -> dict[str, float | str] | None:
        """Those of a candidate with that stored vector, where candidates have levels."""
        return None

    @property
    def needs_responses(self) -> bool:
        """Every candidate responds to every context."""
        return "responses" in self.own_fields
