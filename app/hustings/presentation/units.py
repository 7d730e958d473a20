"""The units that scores are shown in. Bounds are rounded outward, so that what is shown still holds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from hustings.presentation.words import MINUS, UNKNOWN
from hustings.schemas.results import Interval

_SLACK = 1e-6  # of the last digit, so that a bound which is already round stays as it is


def digits_for(step: float) -> int:
    """The decimals that it takes to show a difference of that size."""
    return min(max(0, -math.floor(math.log10(step) + 1e-9)), 12)


@dataclass(frozen=True)
class Units:
    digits: int
    factor: float = 1
    signed: bool = False  # a positive score has a plus sign
    unit: str = ""  # follows a number in a sentence
    symbol: str = ""  # follows every number

    @classmethod
    def plain(cls, intervals: Iterable[Interval]) -> Self:
        """With enough digits to tell the intervals apart."""
        ends = (end for each in intervals for end in (each.estimate, each.lower, each.upper))
        values = [end for end in ends if end is not None]
        width = max(values, default=0) - min(values, default=0)
        return cls(max(2, digits_for((width or 1) / 20)))

    @property
    def grain(self) -> float:
        """The smallest difference that is shown."""
        return float(1 / (self.factor * 10**self.digits))

    @property
    def unsigned(self) -> Self:
        return replace(self, signed=False)

    def score(self, value: float | None) -> str:
        text = self.gap(value)
        return f"+{text}" if self.signed and value and value > 0 and text.strip("0.") else text

    def gap(self, value: float | None) -> str:
        """A difference between scores, which has no plus sign."""
        if value is None:
            return UNKNOWN
        return f"{self.factor * value:z,.{self.digits}f}{self.symbol}".replace("-", MINUS)

    def at_most(self, bound: float) -> str:
        """An upper bound on a gap, with its unit."""
        return self.named(self._up(bound))

    def named(self, gap: float) -> str:
        text = self.gap(gap)
        return f"{text} {self.unit}{'s' * (text != '1')}" if self.unit else text

    def range(self, lower: float | None, upper: float | None) -> str:
        if lower is None or upper is None:
            return UNKNOWN
        return f"{self.score(-self._up(-lower))} to {self.score(self._up(upper))}"

    def _up(self, bound: float) -> float:
        return math.ceil(bound / self.grain - _SLACK) * self.grain if math.isfinite(bound) else bound


POINTS = Units(digits=0, factor=100, signed=True, unit="point")
"""A net rate, per 100 comparisons."""
PERCENT = Units(digits=0, factor=100, symbol="%")
