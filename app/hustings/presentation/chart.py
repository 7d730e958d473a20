"""Charts: where a table's marks go along an axis, and all of a result's as one SVG image."""

import math
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from hustings.presentation.base import Presentation
from hustings.presentation.rendering import render
from hustings.presentation.tables import Row, Scatter, Table
from hustings.presentation.units import Units, digits_for
from hustings.presentation.words import END_ISOLATE, ISOLATE, isolated, one_line

MOST_ROWS = 100  # in an image, which must stay small enough for a browser's canvas
_TICKS = 5  # at most
_NARROW = 15  # characters of their labels that fit over the plot in a table of many columns

# In pixels. No font can be measured here, so text is given the room that a wide one needs.
_WIDTH, _MARGIN, _LINE, _CHARACTER = 880, 28, 17, 7.6
_LABELS, _PLOT, _PLOT_END, _FIGURE = 62, 372, 660, 722
_SCATTER = {"x": 72, "width": 770, "height": 340}
_LABEL_LENGTH = 100  # characters


class Tick(NamedTuple):
    at: float
    label: str
    is_zero: bool


@dataclass(frozen=True)
class Axis:
    start: float
    end: float
    ticks: list[Tick]

    @classmethod
    def of(cls, tables: Sequence[Table], table: Table) -> "Axis | None":
        """For that one of a result's tables. Those in the same units share an axis, to be read together."""
        alike = (each for each in tables if (each.units, each.bars) == (table.units, table.bars))
        values = [value for each in alike for row in each.rows if row.mark for value in row.mark.values]
        if table.units is None or not values:
            return None
        return cls.over(values, table.units, table.bars)

    @classmethod
    def over(cls, values: Sequence[float], units: Units, from_zero: bool = False) -> "Axis":
        values = [*values, *[0] * from_zero]
        start, end = min(values), max(values)
        least = _TICKS * max(units.grain, 1e-12 * abs(end))
        if end - start < least:
            start, end = (start, start + least) if from_zero and not start else (start - least, end + least)
        step = _round_step((end - start) / _TICKS)
        units = replace(units, digits=digits_for(units.factor * step))
        axis = cls(start, end, [])
        for count in range(math.ceil(start / step - 1e-9), math.floor(end / step + 1e-9) + 1):
            axis.ticks.append(Tick(axis.at(count * step), units.score(count * step), count == 0))
        return axis

    @property
    def few_ticks(self) -> list[Tick]:
        """Those to label on a narrow plot: every other one unless all their labels fit, and always zero."""
        if len(self.ticks) * max((len(each.label) for each in self.ticks), default=0) <= _NARROW:
            return self.ticks
        zero = next((place for place, each in enumerate(self.ticks) if each.is_zero), 0)
        return self.ticks[zero % 2 :: 2]

    def reversed(self) -> "Axis":
        return Axis(self.end, self.start, [tick._replace(at=round(100 - tick.at, 2)) for tick in self.ticks])

    def at(self, value: float) -> float:
        """In percent of the plot's width, with room at the ends for a dot or a tick's label."""
        return round(7 + 86 * (value - self.start) / (self.end - self.start), 2)


def scatter_with_axes(shown: Presentation[Any]) -> tuple[Scatter, Axis, Axis] | None:
    """What the template draws, if the result has such a chart."""
    if (scatter := shown.scatter()) is None:
        return None
    across = Axis.over([dot.x for dot in scatter.dots], scatter.units)
    up = Axis.over([scatter.floor or 0, *(dot.y for dot in scatter.dots)], scatter.units.unsigned, True)
    return scatter, across, up.reversed()  # an image's heights count from its top


def _round_step(least: float) -> float:
    """1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(each * power for each in (1, 2, 5, 10) if each * power >= least * (1 - 1e-9))


def chart_key(tables: Sequence[Table]) -> str | None:
    """What the marks mean."""
    marks = [row.mark for table in tables if not table.bars for row in table.rows if row.mark]
    if not marks:
        return None
    key = "The dot is the best estimate, and the line is its range."
    if any(each.usual_lower is not None for each in marks):
        key = "The dot is the best estimate, the thin line is its range, and the thick line its usual range."
    return key + " Grey marks are out of the running." * (not all(each.strong for each in marks))


def _wrapped(text: str, pixels: float) -> list[str]:
    widths = (
        2 if unicodedata.east_asian_width(each) in "WF" else 1.3 if each.isupper() else 1 for each in text
    )
    characters = int(pixels / _CHARACTER * len(text) / (sum(widths) or 1))
    lines = textwrap.wrap(text, characters or 1)
    # Each line is a text of its own, so a right-to-left name that runs on must be isolated again.
    for place in range(1, len(lines)):
        if lines[place - 1].count(ISOLATE) > lines[place - 1].count(END_ISOLATE):
            lines[place] = ISOLATE + lines[place]
    return lines


class _Page:
    """Lays things out from top to bottom."""

    def __init__(self) -> None:
        self.y, self.texts, self.plots = float(_MARGIN), list[dict[str, Any]](), list[dict[str, Any]]()
        self.scatters = list[dict[str, Any]]()

    def put(self, text: str, x: float, y: float, style: str = "plain", anchor: str = "start") -> None:
        self.texts.append({"text": text, "x": x, "y": y, "style": style, "anchor": anchor})

    def paragraph(self, text: str, style: str, size: float = 1, after: float = 4) -> None:
        for line in _wrapped(text, (_WIDTH - 2 * _MARGIN) / size):
            self.y += _LINE * size
            self.put(line, _MARGIN, self.y, style)
        self.y += after

    def scatter(self, drawn: tuple[Scatter, Axis, Axis]) -> None:
        self.y += 2 * _LINE
        self.scatters.append(_SCATTER | {"y": self.y, "drawn": drawn})
        self.y += _SCATTER["height"] + 2 * _LINE + 6
        self.paragraph(drawn[0].key, "soft", 0.86)

    def table(self, table: Table, axis: Axis) -> None:
        self.y += 14
        if table.title:
            self.paragraph(table.title, "heading", 1.1)
        self.y += _LINE
        for tick in axis.ticks:
            self.put(tick.label, _PLOT + (_PLOT_END - _PLOT) * tick.at / 100, self.y, "soft", "middle")
        self._figures(table.header, self.y, "soft")
        self.y += 8
        for row, name in zip(table.rows, table.names(_LABEL_LENGTH), strict=True):
            self._row(row, name, table, axis)

    def _row(self, row: Row, name: str, table: Table, axis: Axis) -> None:
        left = _MARGIN if row.rank is None else _LABELS
        lines = _wrapped(isolated(name), _PLOT - left - 8)
        tags = [", ".join(row.tags)] * bool(row.tags)
        height = _LINE * max(len(lines + tags), 1) + 12
        middle = self.y + height / 2 + 4.5
        for place, line in enumerate(lines + tags, 1):
            self.put(line, left, self.y + 2 + _LINE * place, "plain" if place <= len(lines) else "soft")
        if row.rank is not None:
            self.put(f"{row.rank:,}", _LABELS - 10, self.y + 2 + _LINE, "soft", "end")
        self._figures(row.cells, middle, "plain")
        self.plots.append({"y": self.y, "height": height, "mark": row.mark, "axis": axis, "bars": table.bars})
        self.y += height

    def _figures(self, cells: Sequence[str], y: float, style: str) -> None:
        for text, x in zip(cells, (_FIGURE + 18, _WIDTH - _MARGIN), strict=False):
            self.put(text, x, y, style, "end")


def _first_rows(tables: Sequence[Table]) -> Iterator[Table]:
    room = MOST_ROWS
    for table in tables:
        if room > 0:
            yield replace(table, rows=table.rows[:room])
        room -= len(table.rows)


def chart(shown: Presentation[Any], date: str) -> str:
    """An image that stands by itself: it says what it is of, and what it rests on."""
    page, headline, settings = _Page(), shown.stated, shown.about.settings
    charted = [each for each in shown.tables() if each.units]
    tables = list(_first_rows(charted))
    page.paragraph(f"{isolated(one_line(settings.name, 100))} · {shown.heading} · {date}", "soft")
    page.paragraph(headline.title, "title", 1.4)
    page.paragraph(headline.basis, "soft")
    if drawn := scatter_with_axes(shown):
        page.scatter(drawn)
    for table in tables:
        if axis := Axis.of(tables, table):
            page.table(table, axis)
    page.y += 12
    count = sum(len(each.rows) for each in charted)
    notes = [f"Only the first {MOST_ROWS} of {count:,} rows are drawn."] * (count > MOST_ROWS)
    notes += [chart_key(tables) or "", *shown.legend()] if tables else []
    for note in filter(None, [*notes, *map(one_line, shown.result.warnings)]):
        page.paragraph(note, "soft", 0.86, 2)
    sizes = {"width": _WIDTH, "height": round(page.y + _MARGIN), "margin": _MARGIN}
    return render("chart.svg", page=page, title=headline.title, plot=(_PLOT, _PLOT_END - _PLOT), **sizes)
