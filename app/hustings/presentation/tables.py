"""A result's numbers: as records for spreadsheets, and as tables for reading, from which charts are drawn."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from hustings.presentation.about import Option
from hustings.presentation.units import Units
from hustings.presentation.words import one_line


class Sheet(NamedTuple):
    """Values as the API gives them, under the API's names."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @classmethod
    def of(cls, title: str, header: Sequence[str], records: Iterable[Mapping[str, Any]]) -> Self:
        return cls(title, header, [[record.get(name) for name in header] for record in records])


class Mark(NamedTuple):
    """What a chart draws for one row: a dot within its ranges, or with no ranges a bar."""

    estimate: float | None
    lower: float | None = None
    upper: float | None = None
    usual_lower: float | None = None
    usual_upper: float | None = None
    strong: bool = True  # it is still in the running
    predicted: bool = False

    @property
    def values(self) -> list[float]:
        return [each for each in self[:5] if each is not None]


@dataclass(frozen=True)
class Row:
    label: Option | str
    cells: Sequence[str]
    mark: Mark | None = None
    rank: int | None = None
    tags: Sequence[str] = ()  # a word or two each, such as "chosen"


@dataclass(frozen=True)
class Table:
    subject: str  # the header of the labels
    header: Sequence[str]  # of the cells. A chart shows the first two.
    rows: Sequence[Row]
    units: Units | None = None  # of the marks, if the rows have any
    title: str | None = None  # where a result has several tables
    bars: bool = False  # the marks are amounts from 0

    def names(self, most: int) -> list[str]:
        """Of the rows, cut to so many characters. Options that would then read alike have their ids too."""
        labels = [row.label for row in self.rows]
        names = [
            each.shortened(most) if isinstance(each, Option) else one_line(each, most) for each in labels
        ]
        counts = Counter(names)
        return [
            f"[{one_line(label.id, 40)}] {name}" if counts[name] > 1 and isinstance(label, Option) else name
            for label, name in zip(labels, names, strict=True)
        ]


class Dot(NamedTuple):
    x: float
    y: float
    number: int | None = None  # by which a table names it
    tone: str | None = None  # "leader" or "divisive"


@dataclass(frozen=True)
class Scatter:
    """A score across, against an amount from 0 upward."""

    across: str
    up: str
    key: str  # what the colours and the line mean
    dots: Sequence[Dot]  # the most important first
    units: Units
    floor: float | None = None  # the height of a dashed line

    @property
    def back_to_front(self) -> list[Dot]:
        return sorted(self.dots, key=lambda dot: (not dot.tone, not dot.number))[::-1]
