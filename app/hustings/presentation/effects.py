"""Effects: what each level is worth, and how much each attribute matters."""

from collections import defaultdict
from functools import cached_property

from hustings.presentation.base import USUAL, Presentation
from hustings.presentation.tables import Mark, Row, Sheet, Table
from hustings.presentation.units import Units
from hustings.presentation.words import isolated, one_line, percent
from hustings.schemas.effects import Effect, Effects, Importance, Interaction
from hustings.schemas.results import Headline

_LEVEL = (
    *("attribute", "level", "text", "estimate", "lower", "upper", "pointwise_lower", "pointwise_upper"),
    *("standard_error", "spread", "spread_lower", "spread_upper"),
)
_ATTRIBUTE = "attribute", "estimate", "lower", "upper", "share"
_APART = "That holds for the levels' ranges as one set, and separately for the attributes' ranges."
_AVERAGES = (
    "Each effect is an average over the other attributes, so its range holds. But some attributes interact,"
    " so adding effects together may not give an option's true support."
)


class EffectsPresentation(Presentation[Effects]):
    name, title = "effects", "What drives the choice"

    @cached_property
    def units(self) -> Units:
        return self.utility_units(self.result.levels)

    @property
    def by_importance(self) -> list[Importance]:
        return sorted(self.result.attributes, key=lambda each: -(each.estimate or 0))

    def headline(self) -> Headline:
        first, second, *_ = ordered = self.by_importance
        if first.estimate is None:
            return self.waiting("There are too few answers.")
        if self.result.refuted:
            return self.say("caution", "There is no telling what drives the choice.")
        if first.estimate == 0:
            return self.say("tied", "On average, the answers favour no level over another.")
        notes = [self._interaction(each) for each in self.result.interactions[:3]] + self._disputed()
        sure = [each.attribute for each in ordered if (each.lower or 0) > 0]
        evidence = "No attribute is yet sure to make a difference on average."
        if sure:
            is_plain = self.result.bounds != "pointwise" and not self.result.interactions
            lead = self.how_sure() if is_plain else "Going by the ranges"
            evidence = f"{lead}, {self.quoted(sure)} {'make' if len(sure) > 1 else 'makes'} a difference."
        if first.estimate == second.estimate:
            level = [each.attribute for each in ordered if each.estimate == first.estimate]
            return self.say(
                "tied", f"{self.quoted(level)} matter most, and equally.", evidence=evidence, notes=notes
            )
        levels = [each for each in self.result.levels if each.attribute == first.attribute]
        most = max(each.estimate or 0 for each in levels)
        best = self.quoted([each.text for each in levels if each.estimate == most])
        surest = max(each.lower or 0 for each in levels if each.estimate == most)
        like = (
            "like"
            if all(surest > (each.upper or 0) for each in levels if each.estimate != most)
            else "seem to like"
        )
        is_clear = all((first.lower or 0) > (each.upper or 0) for each in ordered[1:])
        matters = "matters most" if is_clear else "seems to matter most"
        title = f"{self.quoted([first.attribute])} {matters}, and people {like} {best} best."
        return self.say("estimated", title, evidence=evidence, notes=notes)

    def _disputed(self) -> list[str]:
        """An attribute on which people disagree can matter to each of them, and little on average."""
        spreads = defaultdict[str, float](float)
        for level in self.result.levels:
            spreads[level.attribute] = max(spreads[level.attribute], level.spread_lower or 0)
        found = [
            each.attribute for each in self.by_importance if spreads[each.attribute] > (each.estimate or 0)
        ]
        if not found:
            return []
        return [
            f"People disagree about {self.quoted(found)}, so an average hides how much it matters to each."
        ]

    def _interaction(self, found: Interaction) -> str:
        return (
            f"{self.quoted(found.attributes)} interact: {self.quoted(found.levels)} are worth"
            f" {'more' if found.better_together else 'less'} together than apart."
        )

    def tables(self) -> list[Table]:
        ordered, levels = self.by_importance, defaultdict[str, list[Effect]](list)
        if ordered[0].estimate is None:
            return []
        for level in self.result.levels:
            levels[level.attribute].append(level)
        rows = [
            Row(
                one_line(each.attribute),
                [
                    self.units.gap(each.estimate),
                    self.units.unsigned.range(each.lower, each.upper),
                    percent(each.share),
                ],
                Mark(each.estimate, each.lower, each.upper),
            )
            for each in ordered
        ]
        header = ["Worth", self.range_header, "Share"]
        tables = [Table("Attribute", header, rows, self.units.unsigned, "How much each attribute matters")]
        header = ["Effect", self.range_header, *["Usual range"] * self._shows_usual, "Spread"]
        for name in (each.attribute for each in ordered):
            tables.append(
                Table("Level", header, [*map(self._row, levels[name])], self.units, isolated(one_line(name)))
            )
        return tables

    @property
    def _shows_usual(self) -> bool:
        return self.result.bounds != "pointwise"

    def _row(self, level: Effect) -> Row:
        usual = (level.pointwise_lower, level.pointwise_upper) if self._shows_usual else (None, None)
        cells = [self.units.score(level.estimate), self.units.range(level.lower, level.upper)]
        cells += [self.units.range(*usual)] * self._shows_usual + [self.units.gap(level.spread)]
        return Row(one_line(level.text), cells, Mark(level.estimate, level.lower, level.upper, *usual))

    def sheets(self) -> list[Sheet]:
        return [
            Sheet.of("Levels", _LEVEL, map(vars, self.result.levels)),
            Sheet.of("Attributes", _ATTRIBUTE, map(vars, self.result.attributes)),
        ]

    def legend(self) -> list[str]:
        return [
            f"{self.effect()} Its spread is how much that differs between people. An attribute is worth"
            " the gap between its best and its worst level, of those that were offered.",
            _AVERAGES if self.result.interactions else self.promise(),
            *[_APART] * (self._shows_usual and self.in_points and not self.result.interactions),
            *[USUAL] * self._shows_usual,
        ]
