"""Agreement and division: each option's support against how much people disagree about it."""

from functools import cached_property

from hustings.presentation.base import Presentation
from hustings.presentation.tables import Dot, Mark, Row, Scatter, Sheet, Table
from hustings.presentation.units import Units
from hustings.presentation.words import sentences
from hustings.schemas.results import Headline, Interval
from hustings.schemas.spread import CandidateSpread, Spread

_NUMBERED = 12  # the best so many, and the most divisive
_FIELDS = "rank", "id", "text", "welfare", "estimate", "lower", "upper", "promise", "divisive"


class SpreadPresentation(Presentation[Spread]):
    name, title = "spread", "Agreement and division"

    @cached_property
    def units(self) -> Units:
        candidates = self.result.candidates
        supports = [Interval(estimate=each.welfare, lower=None, upper=None) for each in candidates]
        return self.utility_units([*candidates, *supports])

    @cached_property
    def numbered(self) -> list[CandidateSpread]:
        candidates, clearest = self.result.candidates, self.result.divisive[:1]
        return [each for place, each in enumerate(candidates) if place < _NUMBERED or each.id in clearest]

    def headline(self) -> Headline:
        result, divisive = self.result, self.result.divisive
        if not result.candidates:
            title = "This needs several people, who have each answered more than once about the same option."
            return self.waiting(title)
        if result.refuted:
            return self.say("caution", "There is no telling which options divide people.")
        if not divisive:
            return self.say("estimated", "No option is clearly divisive.")
        lead = self.how_sure(result.promise)
        if result.promise == "pointwise":
            lead = "Going by each range on its own"
        divide = "divide" if len(divisive) > 1 else "divides"
        beyond = " more than if they answered at random" * bool(result.floor)
        evidence = f"{lead}, people differ about {self.named(divisive)}{beyond}."
        return self.say("estimated", f"{self.named(divisive)} {divide} people.", evidence=evidence)

    def scatter(self) -> Scatter | None:
        result, numbered = self.result, {each.id for each in self.numbered}
        tones = {result.leader: "leader"} | dict.fromkeys(result.divisive[:1], "divisive")
        dots = [
            Dot(each.welfare, each.estimate, each.rank if each.id in numbered else None, tones.get(each.id))
            for each in result.candidates
        ]
        key = sentences(
            "Numbers are ranks by support, and positions are estimates.",
            result.leader not in (None, *result.divisive[:1]) and "The green dot has the most support.",
            bool(result.divisive) and "The orange dot is the most clearly divisive.",
            bool(result.floor) and "People answering at random would reach the dashed line.",
        )
        return (
            Scatter("More support", "More disagreement", key, dots, self.units, result.floor)
            if dots
            else None
        )

    def tables(self) -> list[Table]:
        options = self.about.options([each.id for each in self.numbered])
        units, rows = self.units.unsigned, []
        for each in self.numbered:
            is_predicted = each.promise == "on_average"
            cells = [units.score(each.estimate), units.range(each.lower, each.upper)]
            mark = Mark(each.estimate, each.lower, each.upper, predicted=is_predicted)
            tags = ["divisive"] * (each.id in self.result.divisive) + ["predicted"] * is_predicted
            rows.append(
                Row(options[each.id], [*cells, self.units.score(each.welfare)], mark, each.rank, tags)
            )
        return [Table("Option", ["Disagreement", self.range_header, "Support"], rows, units)] if rows else []

    def sheets(self) -> list[Sheet]:
        divisive = set(self.result.divisive)
        records = (vars(each) | {"divisive": each.id in divisive} for each in self.result.candidates)
        return [self.sheet_of_options(self.title, _FIELDS, records)]

    def legend(self) -> list[str]:
        return [
            f"{self.support()} Disagreement is how much that differs between people.",
            *self.promises(each.promise for each in self.result.candidates),
        ]

    def sheet_legend(self) -> list[str]:
        return [
            "The estimate and its range are of disagreement. Welfare is support.",
            *super().sheet_legend(),
        ]
