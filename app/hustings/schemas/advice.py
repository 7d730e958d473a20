"""From what someone wants to find out to the settings of a study."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from hustings.schemas import limits
from hustings.schemas.attributes import Attribute
from hustings.schemas.common import Count, Input, Number, Output
from hustings.schemas.study import AskType, TopSize

Goal = Literal["winner", "shortlist", "ranking", "committee", "model", "drivers"]


class AdviceRequest(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"goal": "shortlist", "size": 3, "candidates": 20, "annotators": 300}]
        }
    )

    goal: Goal
    """One winner, the best few, a whole ranking, a set that serves everyone, the best model, or what drives a
    choice."""
    annotators: Count
    """How many people you can ask."""
    size: TopSize = 3
    """Of a shortlist or a committee."""
    margin: Annotated[Number, Field(gt=0)] = 0.1
    """The smallest difference that matters."""
    candidates: int = Field(20, strict=True, ge=2, le=limits.CANDIDATES)
    contexts: int = Field(0, strict=True, ge=0, le=limits.CONTEXTS)
    candidate_fields: list[Literal["features", "context"]] = Field([], max_length=2, fail_fast=True)
    """Which of these the candidates have."""
    embed: bool = False
    """Judge the candidates by the meaning of their texts, in a `features` study."""
    attributes: list[Attribute] | None = Field(
        None, min_length=2, max_length=limits.ATTRIBUTES, fail_fast=True
    )
    """For `drivers`: what the options are made of."""
    ask: AskType | None = None
    """A type of question that you have settled on."""


class Advice(Output):
    settings: dict[str, Any]
    """To create the study with, and to plan it."""
    reason: str
