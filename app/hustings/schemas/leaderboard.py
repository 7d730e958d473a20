"""Leaderboards, and plans for a graph of comparisons."""

from typing import Annotated, Literal

from pydantic import Field

from hustings.schemas import limits
from hustings.schemas.common import Count, Id, Input, Name, Output
from hustings.schemas.results import Favourite, Interval, Placed, Result, ResultQuery

Model = Literal["bradley_terry", "thurstone", "paired_linear", "cardinal"]
Topology = Literal["complete", "expander", "hypercube", "star", "lattice", "cycle", "barbell", "path"]
MOST_CONTROLS = 10
Deviation = Annotated[float, Field(strict=True, ge=1e-6, le=1e6)]


class LeaderboardQuery(ResultQuery):
    model: Model | None = None
    """`paired_linear` needs numeric differences, and `cardinal` ratings.

    By default `cardinal` in a study that asks for ratings, and otherwise `bradley_terry`.
    """
    bounds: Literal["anytime", "fixed", "pointwise"] = "anytime"
    """`anytime` holds at every poll at once, `fixed` at one look, `pointwise` for each range on its own."""
    top: int | None = Field(None, ge=1, le=limits.TOP)
    """How many of the best `chance_top` is about. By default the study's `top`."""
    context: Id | None = None
    """Which context's candidates to score, in a `features` study that has several."""
    control: list[Name] = Field([], max_length=MOST_CONTROLS, examples=[["length", "position"]])
    """Give the scores net of `length`, of `position`, or of a numeric column that an import kept."""
    source: Name | None = None
    """Score only the imports of this name. An automatic judge's votes are in no other leaderboard."""


class Standing(Placed):
    """A candidate's score, centred in its component. `null` until it has been compared with another."""

    id: str
    text: str | None
    """The start of its text, if it has one."""
    rank: int | None
    """From 1, within its component. Equal scores share a rank."""
    standard_error: float | None
    elo: float | None = None
    """For `bradley_terry`: the score in Elo points, around a mean of 1000. 400 points are odds of 10 to 1."""
    elo_lower: float | None = None
    elo_upper: float | None = None
    wins: int
    losses: int
    ties: int
    answers: int
    """The answers behind its score: comparisons, differences or ratings, as the model needs."""
    mean_rating: float | None
    """For `cardinal`: the score before centring."""
    component: int
    """From 0, largest first. Scores in different components cannot be compared."""
    unbounded: bool
    """It never lost to the main group, or never beat it, so a weak prior keeps its score finite."""


class Control(Interval):
    """The coefficient of something that the scores are net of, in the units of the scores.

    It is for twice the `length`, for the `position` that is shown first, or for 1 more in a column.
    """

    name: str
    standard_error: float
    meaning: str
    """The same in a sentence."""


class ExplainedLead(Output):
    """Annotators favour a length or a side, and that accounts for much of the leader's lead."""

    controls: list[Literal["length", "position"]]
    """What does. A leaderboard with these as `control` has the scores without it."""
    leader: str
    rival: str
    """The best of the others, once that is controlled for."""
    lead: float
    """Of the `leader` over the `rival`, in log odds."""
    controlled_lead: float
    """What is left of it. It is negative if the rival would be ahead."""
    controlled_leader: str
    """Who would lead."""
    warning: str
    """The same in words, as it stands among the result's `warnings`."""


class SuggestedPair(Output):
    left: str
    right: str
    error_reduction: float | None
    """How far one answer would lower `expected_error`. `null` for a pair that joins two components."""


class GraphError(Output):
    """Errors are squared and summed over the candidates. All is `null` where it has no meaning."""

    lambda_2: float | None
    """Of the Laplacian X'X / n: 0 if the graph is in pieces, and small if it nearly is."""
    trace_inverse: float | None
    """The trace of that Laplacian's pseudoinverse."""
    expected_error: float | None
    """By Fisher information, if the model holds and answers are independent."""
    minimax_lower: float | None
    minimax_upper: float | None
    """Bounds on the best method's error at the worst scores (Shah et al., 2015)."""


class ComparisonGraph(GraphError):
    components: int
    """Groups that no comparison links. A candidate that was never compared is one."""
    suggested_pairs: list[SuggestedPair]


class Leaderboard(Result):
    model: Model
    candidates: list[Standing]
    """By component, and best first within each."""
    winner: Favourite | None
    """`null`, as all chances are, unless the candidates that have scores form one component."""
    graph: ComparisonGraph
    controls: list[Control] = Field(default_factory=list)
    """One for each `control`."""
    explained_lead: ExplainedLead | None = None
    """Without any `control`: whether length or side explains much of the lead."""
    available_controls: list[str] = Field(default_factory=list)
    """What its answers record, and `control` may therefore name."""
    available_models: list[Model] = Field(default_factory=list)
    """Those that have answers to score."""
    source: str | None = None
    automatic: bool = False
    """These are the votes of an automatic judge, and the intervals are about that judge alone."""


class ComparisonPlanRequest(Input):
    candidates: int = Field(strict=True, ge=2, le=1000)
    answers: Count
    model: Literal["bradley_terry", "thurstone", "paired_linear"] = "thurstone"
    noise: Deviation = 1.0
    """The sigma of one comparison, in the units of the scores."""
    spread: float = Field(0.0, strict=True, ge=0, le=1e6)
    """The standard deviation of the true scores. A lopsided comparison tells less."""
    rating_noise: Deviation | None = None
    """The standard deviation of one rating. Give it to learn whether ratings are the better buy."""
    rating_cost: Deviation = 1.0
    """The price of a rating, in comparisons."""
    topology: Topology | None = None
    """Plan only this one, and list its pairs."""


class TopologyPlan(GraphError):
    topology: Topology
    pairs: int
    """How many different pairs it compares."""
    edges: list[tuple[int, int]] | None
    """With `topology` given: the pairs to ask equally often, by the candidates' positions."""


class RatingsOrComparisons(Output):
    better: Literal["ratings", "comparisons"]
    rating_error: float
    comparison_error: float
    """On the best topology planned, for the same money."""
    break_even_rating_noise: float
    """Ratings are the better buy when they are less noisy than this."""


class ComparisonPlan(Output):
    topologies: list[TopologyPlan]
    """Best first."""
    ratings_or_comparisons: RatingsOrComparisons | None
    assumes: list[str]
