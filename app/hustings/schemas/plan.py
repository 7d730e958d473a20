"""Planning a study before anyone is paid."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from hustings.schemas import limits
from hustings.schemas.candidate import Candidate, Context
from hustings.schemas.common import Count, Name, Number, Output
from hustings.schemas.ranking import Objective
from hustings.schemas.results import JointBounds
from hustings.schemas.study import AskType, Settings


class PlanRequest(Settings):
    """A study as it would be created, except that `candidates` and `contexts` may be mere counts."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"kind": "list", "candidates": 12, "margin": 0.1, "annotators": 300}]}
    )

    name: Name = "A plan"
    candidates: (
        Annotated[int, Field(strict=True, ge=2, le=limits.CANDIDATES)]
        | Annotated[list[Candidate], Field(min_length=2, max_length=limits.CANDIDATES, fail_fast=True)]
    ) = 20
    """In `directions`, a count stands for vectors one unit from the baseline, in random directions.

    In `profiles` it stands for random profiles, and without it the plan is for all possible ones.
    """
    contexts: (
        Annotated[int, Field(strict=True, ge=0, le=limits.CONTEXTS)]
        | Annotated[list[Context], Field(max_length=limits.CONTEXTS, fail_fast=True)]
    ) = 0
    margin: Annotated[Number, Field(gt=0)] = 0.1
    """The regret bound to reach. It may be left out if `annotators` is given."""
    annotators: Count | None = None
    """How many people you can ask. The plan says what they will show, and recommends a ballot for them."""
    scatter: Annotated[Number, Field(ge=0)] | None = None
    """The standard deviation of the candidates' true welfare in the typical case.

    By default it is as in real lists. In `directions` it is that of vectors one unit from the baseline.
    """
    ties: float | None = Field(None, strict=True, ge=0, le=0.9)
    """The share of pairs in which a person has no preference, in the typical case. By default 0.4."""
    objective: Objective = "welfare"
    risk_aversion: float = Field(1, strict=True, ge=0, le=1e3)
    offset: Annotated[Number, Field(gt=0)] | None = None
    confidence: float = Field(0.95, strict=True, ge=0.5, le=0.999999)
    bounds: JointBounds = "anytime"

    @model_validator(mode="after")
    def _has_a_goal(self) -> Self:
        if "margin" not in self.model_fields_set and self.annotators is None:
            raise ValueError("give a `margin` to reach, or the `annotators` that you can ask, or both")
        return self


class BallotLength(Output):
    questions_per_ballot: int
    expected: int
    """Annotators, in a dead heat."""
    answers: int
    typical: int | None
    """Annotators, in the typical case."""


class Learning(Output):
    """What so many annotators show in the typical case. These come from a model, and bound nothing."""

    annotators: int
    chance_decided: float
    """That the study has been decided by then."""
    regret_bound: float
    """The median study's, for its `top`."""
    chance_best: float | None
    """That the leader is truly best, or the `top` the true ones. `null` over 100 candidates."""
    chance_within_margin: float
    """That none left out truly beats a chosen one by more than the margin, decided or not."""
    truly_top: float | None
    """How many of those chosen are truly among the `top`, on average. `null` over 100 candidates."""
    expected_regret: float
    """The mean of what the choice truly loses."""
    ruled_out: int
    """How many candidates the median study shows not to be among the `top`."""
    half_width: float
    """The median interval's."""
    effect_half_width: float | None = None
    """`profiles`: that of a level's effect, in the attribute with the most levels."""
    effect_pointwise_half_width: float | None = None
    """The same with `bounds=pointwise`."""


class Way(Output):
    """One way to ask, and what it takes in the typical case."""

    ask: AskType
    options_per_question: int | None
    """`null` for a type that has no such setting."""
    questions_per_ballot: int
    sampling: Literal["uniform", "focus"]
    taps: int
    """For each annotator."""
    typical: int
    """Annotators until the median study is decided."""


class Recommendation(Way):
    reason: str
    compared: list[Way]
    """The ways that were tried at about the taps of the request's own, which comes first."""


class Plan(Output):
    margin: float
    """The one that was planned for."""
    typical: int | None
    """Annotators until the median study is decided, if candidates scatter as usual. `null` if never."""
    typical_lower: int | None
    """One such study in ten is decided sooner."""
    typical_upper: int | None
    """One such study in ten takes longer."""
    scatter: float
    """That of the typical case."""
    learning: Learning | None
    """What the request's `annotators` will show, if it gives them."""
    recommended: Recommendation | None
    """The type of question, number of questions and sampling that suit the goal and the `annotators`."""
    expected: int
    """Annotators until the median study is decided, if no candidate is better than another."""
    worst_case: int | None
    """Annotators after whom it is decided whatever they answer. `null` if no number guarantees that."""
    answers: int
    """What the `expected` annotators give."""
    for_half_width: int | None
    """Annotators until the median dead heat has every interval within the margin of its middle."""
    lengths: list[BallotLength]
    """The same plan at other lengths of ballot, leaving out those that cannot reach the margin."""
    assumes: list[str]
