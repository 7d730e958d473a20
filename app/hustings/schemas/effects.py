"""What a study with attributes says about levels and attributes, and about choices among profiles."""

from pydantic import Field

from hustings.schemas.committee import PopulationQuery
from hustings.schemas.common import Output
from hustings.schemas.results import Interval, Result, ResultQuery

MOST_ON_OFFER = 100


class EffectsQuery(ResultQuery):
    """The parameters of every result."""


class Effect(Interval):
    """The net win rate, from -1 to 1, of a random profile with this level against a random profile.

    An attribute's effects add up to 0. In a `directions` study the levels are the two ends of each range, and
    an effect is the utility of moving there from the middle.
    """

    attribute: str
    level: int | float | str
    """As in the study's `attributes`."""
    text: str
    """The level as people saw it, such as "$1,200"."""
    pointwise_lower: float | None
    """The usual range, which holds for this level on its own and at one look."""
    pointwise_upper: float | None
    standard_error: float | None
    spread: float | None
    """The standard deviation of the effect between annotators. `null` if each is asked one question."""
    spread_lower: float | None
    spread_upper: float | None


class Importance(Interval):
    """The effect of an attribute's best level minus that of its worst."""

    attribute: str
    share: float | None
    """The estimate as a part of the sum over all attributes."""


class Interaction(Output):
    """The worth of one attribute's levels depends on the level of the other."""

    attributes: list[str]
    levels: list[str]
    """The two that show it most, as `text`."""
    better_together: bool
    """Whether those are worth more together than apart, or less."""


class Effects(Result):
    levels: list[Effect]
    """In the order of the study's `attributes`."""
    attributes: list[Importance]
    """Likewise."""
    interactions: list[Interaction]
    """Those that the test has found, clearest first. Effects hold all the same, but their sums do not."""


class SharesQuery(PopulationQuery):
    """The parameters of every result that comes from a fit."""


class ChoiceShare(Output):
    id: str
    levels: dict[str, int | float | str] | None
    share: float | None
    """Model-based: the share of people who would choose it, if they had to take one of these candidates."""


class Shares(Result):
    too_few_answers: bool
    """The model has too little to go on, so every `share` is `null`. `warnings` says what is missing."""
    candidates: list[ChoiceShare] = Field(default_factory=list)
    """In the order given."""
