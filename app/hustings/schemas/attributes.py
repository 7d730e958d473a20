"""The attributes that options are made of."""

from typing import Self

from pydantic import model_validator

from hustings.schemas import limits
from hustings.schemas.common import Input, Name, Number, Output, Text


class Attribute(Input):
    name: Name
    min: Number
    max: Number
    unit: Text = ""

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.max - self.min < max(1, abs(self.min), abs(self.max)) / limits.MAGNITUDE:
            raise ValueError(f"the attribute {self.name!r} needs a max above its min")
        return self


class Level(Output):
    """One line of a profile."""

    name: str
    value: float
    unit: str
