"""What must be known of a study and of a request, beside a result, to put that result into words."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hustings.presentation.words import isolated, joined, one_line, quoted
from hustings.schemas.study import Settings, Status

TEXT_SHOWN = 500  # characters of an option's text
_ID_SHOWN = 400
_DELIVERY_PARAMETERS = "format", "separator", "fresh", "after"  # they do not change what a result says


class Option(NamedTuple):
    id: str
    text: str | None = None
    cost: float | None = None

    @property
    def name(self) -> str:
        return self.shortened(TEXT_SHOWN)

    def shortened(self, most: int) -> str:
        """So many characters of its text. An id may spell out a profile, and so is given more room."""
        return one_line(self.text or "", most) or one_line(self.id, max(most, _ID_SHOWN))


Lookup = Callable[[Collection[str]], Mapping[str, Option]]
"""Finds options by their ids. It may leave out those of which it knows nothing more."""


@dataclass(frozen=True)
class About:
    settings: Settings
    query: Mapping[str, Any] = field(default_factory=dict)  # the request's parameters
    lookup: Lookup = lambda ids: {}
    status: Status | None = None  # None for a file, where nobody is asked anything
    places_left: int | None = None  # how many more people the study takes, if it has a limit
    has_exclusive: bool = False  # some options are never chosen together
    is_indifferent: Callable[[], bool] = lambda: False  # every answer is a tie, "Neither" or a skip
    part: tuple[str, str] | None = None  # a column of a file, and the value whose rows these are

    @property
    def is_full(self) -> bool:
        return self.places_left == 0

    @property
    def top(self) -> int:
        """How many winners are wanted."""
        return int(self.query.get("top") or self.settings.top)

    @property
    def question(self) -> str | None:
        """A file has none."""
        return self.settings.question if self.status else None

    @property
    def parameters(self) -> dict[str, Any]:
        """Those of the request that shape the result."""
        given = {name: value for name, value in self.query.items() if value not in (None, [])}
        return {name: value for name, value in given.items() if name not in _DELIVERY_PARAMETERS}

    def options(self, ids: Collection[str]) -> dict[str, Option]:
        found = self.lookup(ids)
        return {each: found.get(each) or Option(each) for each in ids}

    @property
    def selection(self) -> str:
        """The part of the answers that the request is about, as the opening of a sentence. Empty for all."""
        conditions = [one_line(each).partition(":") for each in self.query.get("where") or ()]
        group = joined([f"{isolated(name)} is {isolated(category)}" for name, _, category in conditions])
        tag, context = self.query.get("tag"), self.query.get("context")
        parts = (
            self.part and f"where {isolated(one_line(self.part[0], 60))} is {quoted(self.part[1])}",
            group and f"among people whose {group}",
            tag and f"on prompts tagged {quoted(tag)}",
            context and f"for the prompt {quoted(context)}",
        )
        return ", ".join(filter(None, parts))
