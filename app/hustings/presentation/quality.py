"""Data quality: signs of hurried or careless answers."""

from collections.abc import Iterator

from hustings.presentation.base import NO_ANSWERS, Presentation
from hustings.presentation.tables import Mark, Row, Sheet, Table
from hustings.presentation.units import PERCENT, POINTS, Units
from hustings.presentation.words import UNKNOWN, joined, one_line, people, percent, roughly
from hustings.schemas.quality import Quality
from hustings.schemas.results import Headline, State

_CHOICES = {
    "left": "First option",
    "right": "Second option",
    "tie": "About the same",
    "both_bad": "Neither",
    "skip": "Skipped",
}
_FLAGS = {
    "one_sided": "keeping to one side",
    "too_fast": "answering faster than anyone reads",
    "failed_checks": "failing attention checks",
}
_WIDEST_BIAS_RANGE = 0.5  # a wider range could hide a large bias toward one side
_PARTS = "side_bias", "choices", "ballots", "seconds", "flags", "checks", "agreement"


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
        evidence, findings = None, []
        if self.is_sided and bias.estimate is not None:
            evidence = (
                "Sides are shuffled, so the first and the second option should win equally often. The gap is"
                f" {POINTS.score(bias.estimate)} in 100, ranging from {POINTS.range(bias.lower, bias.upper)}."
            )
            if (bias.lower or 0) > 0 or (bias.upper or 0) < 0:
                side = "first" if bias.estimate > 0 else "second"
                findings.append(f"People favour the {side} option, whatever it is.")
        if flagged := quality.flags.annotators:
            counts = {reason: getattr(quality.flags, flag) for flag, reason in _FLAGS.items()}
            reasons = joined([f"{count:,} for {reason}" for reason, count in counts.items() if count])
            findings.append(f"{people(flagged)} {'is' if flagged == 1 else 'are'} flagged: {reasons}.")
        is_unbiased = evidence is not None and (bias.upper or 0) - (bias.lower or 0) <= _WIDEST_BIAS_RANGE
        calm = (
            "Nobody is flagged, and there is no sign of side bias." if is_unbiased else "Nobody is flagged."
        )
        title = " ".join(findings) or calm
        advice = "Flagged people count in every result until they are excluded." if flagged else None
        state: State = "caution" if findings else "estimated"
        return self.say(state, title, advice=advice, evidence=evidence, notes=self._notes())

    def _notes(self) -> Iterator[str]:
        if (checks := self.result.checks) and (marked := checks.passed + checks.failed):
            out = f" {people(checks.screened_out)} screened out for failing." if checks.screened_out else ""
            yield f"Attention checks: {checks.passed:,} of {marked:,} passed.{out}"
        if agreement := self.result.agreement:
            alpha = (
                ""
                if agreement.alpha is None
                else f" (Krippendorff's alpha is {Units(2).gap(agreement.alpha)}, where 0 is chance)"
            )
            yield (
                f"Two people give the same answer {percent(agreement.observed)} of the time{alpha}."
                " Low agreement is no fault where tastes differ."
            )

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
            Table("Why", ["Person"], self._flagged(), title="Flagged"),
        ]
        return [each for each in tables if each.rows]

    def _flagged(self) -> list[Row]:
        """Only the admin is told who."""
        return [
            Row(" ".join(reason.text for reason in each.reasons), [one_line(each.annotator)])
            for each in self.result.flagged or ()
        ]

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
        rows = [(part, name, value) for part in _PARTS for name, value in getattr(quality, part) or ()]
        rows += [
            ("groups", f"{field}:{category}", size)
            for field, sizes in quality.groups.items()
            for category, size in sizes.items()
        ]
        flagged = [
            (one.annotator, each.flag, each.text) for one in quality.flagged or () for each in one.reasons
        ]
        sheets = [Sheet(self.title, ("part", "measure", "value"), rows)]
        return sheets + [Sheet("Flagged", ("annotator", "flag", "reason"), flagged)] * bool(flagged)

    def legend(self) -> list[str]:
        if any(None in sizes.values() for sizes in self.result.groups.values()):
            return ["A group is “private” if showing its size could single someone out."]
        return []

    def sheet_legend(self) -> list[str]:
        return []
