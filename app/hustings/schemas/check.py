"""Attention checks: questions with a known answer, which are mixed into ballots."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from hustings.schemas import limits
from hustings.schemas.attributes import LevelValue
from hustings.schemas.common import Id, Input, Name, Output, Url
from hustings.schemas.conversation import Message, transcript

_OptionPlace = Annotated[int, Field(strict=True, ge=0, lt=8)]
_RatingPlace = Annotated[int, Field(strict=True, ge=0, lt=limits.RATINGS)]


class CheckOption(Input):
    """A text or a conversation alone will do for it."""

    text: Message | None = None
    image_url: Url | None = None
    levels: dict[Name, LevelValue] | None = Field(None, max_length=limits.ATTRIBUTES, fail_fast=True)
    """Instead, in a `profiles` study: its level of each attribute."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        return {"text": data} if isinstance(data, str | list) else data

    @model_validator(mode="after")
    def _shows_something(self) -> Self:
        if (self.text is None and self.image_url is None) == (self.levels is None):
            raise ValueError("an option needs `text` or `image_url`, or else `levels`")
        return self


class NewCheck(Input):
    """It has as many options as the study's questions, and is shown with them in a random order."""

    id: Id
    prompt: Message | None = None
    """In a study with contexts, and only there."""
    options: list[CheckOption] = Field(min_length=1, max_length=8, fail_fast=True)
    best: _OptionPlace | None = None
    """The place in `options`, from 0, of the one that must be preferred to all the others."""
    worst: _OptionPlace | None = None
    """Likewise, of the one that must come last. Give either, or both."""
    ratings: list[_RatingPlace] | None = Field(None, min_length=1, max_length=limits.RATINGS, fail_fast=True)
    """Instead, where the study asks for ratings: those that pass, as places in its `ratings`."""

    def texts(self) -> list[str]:
        return [transcript(text) for text in (self.prompt, *(each.text for each in self.options)) if text]


class NewChecks(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"checks": [{"id": "shut", "options": ["Late on Fridays", "Never"], "best": 0}]}]
        }
    )

    checks: list[NewCheck] = Field(min_length=1, max_length=limits.CHECKS, fail_fast=True)


class Check(NewCheck):
    model_config = ConfigDict(extra="ignore")

    retired: bool
    """It is put on no new ballots."""
    void: bool
    """It is retired, and nobody has passed or failed it."""
    passed: int
    failed: int
    """These two count people who completed its ballot, excluded ones too."""


class Checks(Output):
    checks: list[Check]


class CheckRetirement(Input):
    void: bool = False
    """For a wrong or unfair check: drop its marks for good, and bring back those whom it screened out."""


class CheckLine(NewCheck):
    """In an export."""

    type: Literal["check"]
    retired: bool = False
    void: bool = False


class ExportedCheck(Input):
    """As it stands on an exported ballot."""

    id: Id
    options: list[_OptionPlace] = Field(max_length=8, fail_fast=True)
    """Places among the check's own, in the order shown."""
    turn: int = Field(ge=0)
    """Its place among all the questions that were shown."""
