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
FileFormat = Literal["csv", "xlsx", "svg"]
State = Literal["waiting", "tied", "undecided", "decided", "estimated", "caution"]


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
    format: Literal["json", FileFormat] = "json"
    """`csv` and `xlsx` give the result as a table, and `svg` as a chart. A file is always `fresh`."""
    separator: Literal["comma", "semicolon"] = "comma"
    """Of `csv`. `semicolon`, with decimal commas, suits spreadsheets in much of Europe."""

    def in_study(self, settings: Settings) -> Self:
        """With what it leaves to the study's settings filled in."""
        return self.model_copy(update={"speaks_for": self.speaks_for or settings.speaks_for})


class Interval(Output):
    """With no data, `estimate` is `null` and the bounds are the possible range, if there is one."""

    estimate: float | None
    lower: float | None
    upper: float | None


class Placed(Interval):
    pointwise_lower: float | None = None
    pointwise_upper: float | None = None
    """The usual range, as with `bounds=pointwise` but never past `lower` and `upper`. It holds on its own."""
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


class Headline(Output):
    """A result in plain English, for people. Its wording may change, so programs should read the numbers."""

    state: State
    """`waiting`: too few answers to say anything. `tied`: the leaders are exactly level. `undecided` and
    `decided`: as a ranking's `top` is. `estimated`: a result that decides nothing. `caution`: something in
    the answers needs a look."""
    title: str
    """One sentence. It names the group and the tag, if the result is about only those."""
    advice: str | None = None
    """Whether to go on asking."""
    basis: str
    """Who and what it rests on."""
    evidence: str | None = None
    """What the bounds say."""
    odds: str | None = None
    """What a model adds, which is no guarantee."""
    notes: list[str] = Field(default_factory=list)
    names: list[str] = Field(default_factory=list)
    """The options' texts as they stand in these sentences, each between “ and ”."""


class Result(Output):
    headline: Headline | None = None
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
    refuted: bool = False
    """The answers contradict one of its assumptions, so its bounds may be wrong. `warnings` says which."""
    assumes: list[str]
    warnings: list[str]
