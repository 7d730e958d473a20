"""Places: `max_annotators` of them in all, and as many as its `quotas` say for each category."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from hustings.schemas.fields import Fields, named_fields
from hustings.schemas.problem import Problem
from hustings.schemas.study import Settings
from hustings.store import annotators
from hustings.store.studies import StudyRecord


class Cap(NamedTuple):
    """The most people who may hold a place: in a category of a field, or else in the whole study."""

    most: int
    field: str | None = None
    category: str | None = None

    def refusal(self, tells_category: bool) -> Problem:
        if self.field is None:
            return Problem(409, "study_full", f"The study has the {self.most} people that it needs.")
        if not tells_category:
            return Problem(409, "quota_full", "The study has all the people that it needs from this group.")
        detail = f"The study has the {self.most} people that it needs whose {self.field} is {self.category}."
        return Problem(409, "quota_full", detail, field=self.field, category=self.category)


def caps_on(settings: Settings, fields: Fields) -> list[Cap]:
    """All that someone with these fields counts towards."""
    caps = [] if settings.max_annotators is None else [Cap(settings.max_annotators)]
    if settings.quotas:
        caps += [
            Cap(most, field, category)
            for field, category in named_fields(settings, fields).items()
            if (most := settings.quotas.get(field, {}).get(category)) is not None
        ]
    return caps


class Places:
    """Who holds a place in a locked study, with those given out since. Those in `but` are not counted."""

    def __init__(
        self, connection: Connection, study: StudyRecord, now: float, but: Sequence[int] = ()
    ) -> None:
        self._connection, self._study, self._now, self._but = connection, study, now, but
        self._stored: dict[str | None, Counter[str | None]] = {}  # by field and category
        self._given = Counter[Cap]()

    def first_full(self, caps: Iterable[Cap], wanted: Counter[Cap], people: int | None = None) -> Cap | None:
        """Of the `caps`, one that has no room for another person once the `wanted` places are taken.

        Knowing how many `people` the study has at most saves counting them while it is far from full.
        """
        for cap in caps:
            may_be_full = people is None or people + wanted[cap] >= cap.most
            if may_be_full and self._taken(cap) + wanted[cap] >= cap.most:
                return cap
        return None

    def give(self, wanted: Counter[Cap]) -> None:
        self._given.update(wanted)

    def _taken(self, cap: Cap) -> int:
        if cap.field not in self._stored:
            self._stored[cap.field] = annotators.places_taken(
                self._connection, self._study, self._now, cap.field, self._but
            )
        return self._stored[cap.field][cap.category] + self._given[cap]
