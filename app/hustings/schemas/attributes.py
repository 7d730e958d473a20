"""The attributes that options are made of, and how their values are written."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from hustings.schemas import limits
from hustings.schemas.common import Input, Name, Number, Output, Text, normal_id
from hustings.schemas.numbers import written

MOST_LEVELS = 50
"""Of one attribute."""
LEVELS_IN_ALL = 200

LevelValue = Annotated[int, Field(strict=True, ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)] | Number | Name

_YEARS = 1_500, 2_200


def _absent(value: object) -> bool:
    return value is None


class Attribute(Input):
    """It has `levels` in a `profiles` study, and a `min` and a `max` in a `directions` study."""

    name: Name
    min: Number | None = Field(None, exclude_if=_absent)
    max: Number | None = Field(None, exclude_if=_absent)
    step: Annotated[Number, Field(gt=0)] | None = Field(None, exclude_if=_absent)
    """People are shown only `min` plus whole steps, such as whole bedrooms."""
    levels: list[LevelValue] | None = Field(
        None, min_length=2, max_length=MOST_LEVELS, fail_fast=True, exclude_if=_absent
    )
    """Texts or numbers."""
    unit: Text = ""
    """For numbers. A currency sign at its start goes before them: `$/month` gives "$1,200/month"."""

    @field_validator("levels")
    @classmethod
    def _differ(cls, levels: list[float | str] | None) -> list[float | str] | None:
        seen = set()
        for level in levels or ():
            if not (key := level_key(level)) or key in seen:
                raise ValueError(f"the level {level!r} is {'given twice' if key else 'blank'}")
            seen.add(key)
        return levels

    @model_validator(mode="after")
    def _has_levels_or_a_range(self) -> Self:
        if self.levels is not None:
            if (self.min, self.max, self.step) != (None, None, None):
                raise ValueError(f"the attribute {self.name!r} has `levels`, so it takes no min, max or step")
            return self
        if self.min is None or self.max is None:
            raise ValueError(f"the attribute {self.name!r} needs `levels`, or a `min` and a `max`")
        if self.max - self.min < max(1, abs(self.min), abs(self.max)) / limits.MAGNITUDE:
            raise ValueError(f"the attribute {self.name!r} needs a max above its min")
        if self.step and (abs((steps := (self.max - self.min) / self.step) - round(steps)) > 1e-9 * steps):
            raise ValueError(f"the attribute {self.name!r} needs a whole number of steps from min to max")
        return self

    @property
    def is_year(self) -> bool:
        """Whether its values look like calendar years."""
        values = self.levels or (self.min, self.max)
        return self.unit.lower() in ("", "year") and all(
            isinstance(each, int | float) and each % 1 == 0 and _YEARS[0] <= each <= _YEARS[1]
            for each in values
        )

    def line(
        self, value: float | str, language: str | None = None, say: Callable[[str], str] = str
    ) -> dict[str, Any]:
        """The fields of a `Level`, for a reader of that language. `say` translates words."""
        name, unit = say(self.name), say(self.unit)
        if isinstance(value, str):
            return {"name": name, "value": say(value), "unit": "", "text": say(value)}
        text = f"{value:g}" if self.is_year else written(value, unit, language)
        return {"name": name, "value": value, "unit": unit, "text": text}


def level_key(level: float | str) -> str:
    """The same for levels that look the same, such as 2, 2.0 and "2"."""
    return normal_id(level) if isinstance(level, str) else f"{level:.15g}"


class Level(Output):
    """One line of a profile."""

    name: str
    value: float | str
    unit: str
    text: str = ""
    """The value with its unit, ready to show, such as "$1,200", "1985" or "Acme"."""
