"""What every result and every request for one have in common."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints

from hustings.schemas import limits
from hustings.schemas.common import Id, Input, Output
from hustings.schemas.study import Settings, SpeaksFor

JointBounds = Literal["anytime", "fixed", "worst_case"]
Bounds = Literal[JointBounds, "pointwise"]
Promise = Literal["simultaneous", "pointwise", "on_average"]
"""`simultaneous`: at the stated confidence, the range holds together with the same range of every other
candidate that has this promise. `pointwise`: it holds on its own, so of many such ranges some will miss.
`on_average`: it rests on a prediction from features, so it holds on average over candidates
and may well miss one that is unlike its features."""
Condition = Annotated[str, StringConstraints(max_length=2 * limits.ID_LENGTH + 1)]


class ResultQuery(Input):
    confidence: float = Field(0.95, ge=0.5, le=0.999999)
    bounds: Bounds = "anytime"
    """`anytime` holds at every poll at once, `fixed` at one look, `worst_case` with no approximation.
    `pointwise` is for each range on its own, at one look, which is what most tools print."""
    where: list[Condition] = Field([], max_length=limits.FIELDS, examples=[["district:north"]])
    """Only annotators with these declared fields, each as `field:category`."""
    tag: Id | None = None
    """Only the answers about the contexts that have this among their `tags`."""
    speaks_for: SpeaksFor | None = None
    """`population`: all whom the annotators are a sample of. `panel`: exactly the people who answered.

    By default the study's `speaks_for`.
    """
    weighted: bool = True
    """Weight the annotators to the study's `targets`, if it has any."""
    fresh: bool = False
    """Wait for a fit of every acknowledged answer. Results that need no fit always have them all."""

    def in_study(self, settings: Settings) -> Self:
        """With what it leaves to the study's settings filled in."""
        return self.model_copy(update={"speaks_for": self.speaks_for or settings.speaks_for})


class Interval(Output):
    """With no data, `estimate` is `null` and the bounds are the possible range, if there is one."""

    estimate: float | None
    lower: float | None
    upper: float | None


class Placed(Interval):
    best_rank: int | None
    """The best rank, from 1, that the result's bounds allow it."""
    worst_rank: int | None
    chance_best: float | None
    """Model-based: the chance that it is truly best. `null` with nothing, or hundreds, to choose between."""
    chance_top: float | None
    """Model-based: the chance that it is among the `top` best."""


class Favourite(Output):
    """The candidate with the highest estimate."""

    id: str
    expected_regret: float | None = None
    """Model-based: the mean loss from choosing it."""
    likely_regret: float | None = None
    """Model-based: the loss that is not exceeded, at the result's `confidence`."""


class Unrepresented(Output):
    """Something that weights cannot make up for, and that the bounds allow for."""

    field: str
    category: str | None
    """One that nobody has answered in, or `null` for the annotators who did not give the field."""
    share: float
    """The most of the population that this can concern."""


class Result(Output):
    annotators: int
    answers: int
    confidence: float
    bounds: Bounds
    speaks_for: SpeaksFor = "population"
    weighted: bool = False
    """The annotators are weighted to the study's `targets`."""
    effective_annotators: float | None = None
    """If they are: how many people of equal weight would measure as well."""
    unrepresented: list[Unrepresented] = Field(default_factory=list)
    promise: Promise | None = "simultaneous"
    """The weakest that any of its ranges keeps, or `null` if it has none. `simultaneous` ranges hold for all
    candidates together. `on_average` ones are predicted from features, and hold on average over candidates.
    Where ranges can differ, each has a field of its own."""
    verified: bool
    """Only invited people could answer."""
    few_addresses: bool = False
    """Most of the annotators came from a few addresses, and so may be a few people."""
    assumes: list[str]
    warnings: list[str]
