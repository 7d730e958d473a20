"""What every result and every request for one have in common."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from hustings.schemas import limits
from hustings.schemas.common import Input, Output

Bounds = Literal["anytime", "fixed", "worst_case"]
Condition = Annotated[str, StringConstraints(max_length=2 * limits.ID_LENGTH + 1)]


class ResultQuery(Input):
    confidence: float = Field(0.95, ge=0.5, le=0.999999)
    bounds: Bounds = "anytime"
    """`anytime` holds at every poll at once, `fixed` at one look, `worst_case` with no approximation."""
    where: list[Condition] = Field([], max_length=limits.FIELDS, examples=[["district:north"]])
    """Only annotators with these declared fields, each as `field:category`."""
    fresh: bool = False
    """Wait for a fit of every acknowledged answer. Results that need no fit always have them all."""


class Interval(Output):
    """With no data, `estimate` is `null` and the bounds are the possible range, if there is one."""

    estimate: float | None
    lower: float | None
    upper: float | None


class Result(Output):
    annotators: int
    answers: int
    confidence: float
    bounds: Bounds
    verified: bool
    """Only invited people could answer."""
    assumes: list[str]
    warnings: list[str]
