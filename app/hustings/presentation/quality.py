"""Data quality: signs of hurried or careless answers."""

from hustings.presentation.base import NO_ANSWERS, Presentation
from hustings.presentation.tables import Mark, Row, Sheet, Table
from hustings.presentation.units import PERCENT, POINTS
from hustings.presentation.words import UNKNOWN, one_line, percent, roughly
from hustings.schemas.quality import Quality
from hustings.schemas.results import Headline

_CHOICES = {
    "left": "First option",
    "right": "Second option",
    "tie": "About the same",
    "both_bad": "Neither",
    "skip": "Skipped",
}


class QualityPresentation(Presentation[Quality]):
    name, title = "quality", "Data quality"

    @property
    def is_sided(self) -> bool:
        """Only a question with two sides has the choices. Any can be skipped."""
        return any(getattr(self.result.choices, name) for name in _CHOICES if name != "skip")

    def headline(self) -> Headline:
        quality, bias = self.result, self.result.side_bias
        if not quality.answers:
            return self.say("waiting", NO_ANSWERS)
        if not self.is_sided or bias.estimate is None:
            skipped = percent(quality.choices.skip / quality.answers)
            return self.say("estimated", f"People skipped {skipped} of the questions.")
        evidence = (
            "Sides are shuffled, so the first and the second option should win equally often. The gap is"
            f" {POINTS.score(bias.estimate)} in 100, ranging from {POINTS.range(bias.lower, bias.upper)}."
        )
        if (bias.lower or 0) > 0 or (bias.upper or 0) < 0:
            side = "first" if bias.estimate > 0 else "second"
            return self.say("caution", f"People favour the {side} option, whatever it is.", evidence=evidence)
        return self.say("estimated", "People as a whole favour neither side.", evidence=evidence)

    def tables(self) -> list[Table]:
        quality, ballots, median = self.result, self.result.ballots, self.result.seconds.median
        if not quality.answers:
            return []
        counts = {label: getattr(quality.choices, name) for name, label in _CHOICES.items()}
        total = sum(counts.values())
        choices = [
            Row(label, [percent(count / total), f"{count:,}"], Mark(count / total))
            for label, count in (counts.items() if self.is_sided else ())
        ]
        figures = {
            "Ballots finished": f"{ballots.complete:,}",
            "Left unfinished": f"{ballots.unfinished:,}",
            "Never begun": UNKNOWN if ballots.unanswered is None else f"{ballots.unanswered:,}",
            "Seconds for a typical answer": UNKNOWN if median is None else roughly(round(median, 1)),
        }
        tables = [
            Table("Answer", ["Share", "Answers"], choices, PERCENT, "What people answered", bars=True),
            Table(
                "Measure", ["Value"], [Row(name, [each]) for name, each in figures.items()], title="Ballots"
            ),
            *self.groups(),
        ]
        return [each for each in tables if each.rows]

    def groups(self) -> list[Table]:
        """Who has answered, by each declared field."""
        everyone, tables = self.result.annotators, []
        for field, sizes in self.result.groups.items():
            rows = [
                Row(one_line(category), ["private", UNKNOWN])
                if size is None
                else Row(one_line(category), [percent(size / everyone), f"{size:,}"], Mark(size / everyone))
                for category, size in sizes.items()
            ]
            title = f"Who answered, by {one_line(field)}"
            tables.append(Table("Group", ["Share", "People"], rows, PERCENT, title, bars=True))
        return tables

    def sheets(self) -> list[Sheet]:
        quality = self.result
        parts = {name: getattr(quality, name) for name in ("side_bias", "choices", "ballots", "seconds")}
        rows = [(part, name, value) for part, values in parts.items() for name, value in values]
        rows += [
            ("groups", f"{field}:{category}", size)
            for field, sizes in quality.groups.items()
            for category, size in sizes.items()
        ]
        return [Sheet(self.title, ("part", "measure", "value"), rows)]

    def legend(self) -> list[str]:
        if any(None in sizes.values() for sizes in self.result.groups.values()):
            return ["A group is “private” if showing its size could single someone out."]
        return []

    def sheet_legend(self) -> list[str]:
        return []
