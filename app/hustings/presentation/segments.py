"""Segments: camps of people who answer alike."""

from hustings.presentation.base import Presentation
from hustings.presentation.tables import Mark, Row, Sheet, Table
from hustings.presentation.words import isolated, joined, one_line, percent, sentences
from hustings.schemas.results import Headline, Interval
from hustings.schemas.segments import Segment, Segments

_LIKING = "segment", "share", "liking", "id", "text", "utility", "others"
_GROUP = "segment", "field", "category", "share", "overall"
_STANDS_OUT = 0.1  # a declared group is named if its share of a segment is this far above its share of all


class SegmentsPresentation(Presentation[Segments]):
    name, title = "segments", "Camps"

    @property
    def divided(self) -> list[Segment]:
        """A lone segment is everyone, of whom it says nothing."""
        return self.result.segments if len(self.result.segments) > 1 else []

    @property
    def word(self) -> str:
        return "Camp" if self.result.supported and not self.result.tentative else "Group"

    def headline(self) -> Headline:
        found, count = self.result, len(self.divided)
        notes = [self._portrait(number, each) for number, each in enumerate(self.divided, 1)]
        doubt = f"the answers cannot yet tell {found.camps} camps from a gradual spread"
        if count and found.supported and found.tentative:
            divide = "this divide" if count == 2 else "these divides"
            return self.say("undecided", f"People differ along {divide}, but {doubt}.", notes=notes)
        if count and found.supported:
            return self.say("estimated", f"People fall into {count} camps.", notes=notes)
        shown = {
            "camps": doubt if found.tentative else f"the answers show {found.camps} camps",
            "no_camps": "the answers show no distinct camps",
            "too_few_answers": "there are too few answers to tell whether there are camps",
        }[found.outcome]
        if count:
            return self.say("caution", f"These {count} groups were asked for, but {shown}.", notes=notes)
        if found.outcome == "too_few_answers":
            return self.waiting(f"{shown.capitalize()}.")
        notes = ["People may still differ by degrees."] * (found.outcome == "no_camps")
        return self.say(
            "undecided" if found.tentative else "estimated", f"{shown.capitalize()}.", notes=notes
        )

    def _portrait(self, number: int, segment: Segment) -> str:
        likes, dislikes = ([each.id for each in own[:2]] for own in (segment.favourites, segment.least_liked))
        groups = [
            f"{isolated(one_line(each.field))} {isolated(one_line(each.category))} ({percent(each.share)} of"
            f" it, and {percent(each.overall)} of all)"
            for each in segment.groups[:2]
            if each.share >= each.overall + _STANDS_OUT
        ]
        return sentences(
            f"{self.word} {number} is {percent(segment.share)} of people.",
            bool(likes) and f"It is for {self.named(likes)}.",
            bool(dislikes) and f"It is against {self.named(dislikes)}.",
            bool(groups) and f"It draws on {joined(groups)}.",
        )

    def tables(self) -> list[Table]:
        likings = [[*each.favourites, *reversed(each.least_liked)] for each in self.divided]
        options = self.about.options([each.id for own in likings for each in own])
        scores = (Interval(estimate=each.utility, lower=None, upper=None) for own in likings for each in own)
        units, tables = self.utility_units(scores), []
        for number, (segment, own) in enumerate(zip(self.divided, likings, strict=True), 1):
            rows = [
                Row(
                    options[each.id],
                    [units.score(each.utility), units.score(each.others)],
                    Mark(each.utility),
                )
                for each in own
            ]
            title = f"{self.word} {number}: {percent(segment.share)} of people"
            tables.append(Table("Option", ["Its support", "Everyone else's"], rows, units, title, bars=True))
        return [each for each in tables if each.rows]

    def sheets(self) -> list[Sheet]:
        likings, groups = [], []
        for number, segment in enumerate(self.result.segments):
            own = [vars(each) | {"liking": "favourite"} for each in segment.favourites]
            own += [vars(each) | {"liking": "least_liked"} for each in segment.least_liked]
            likings += [each | {"segment": number, "share": segment.share} for each in own or [{}]]
            groups += [vars(each) | {"segment": number} for each in segment.groups]
        sheets = [self.sheet_of_options("Segments", _LIKING, likings)]
        return sheets + [Sheet.of("Groups", _GROUP, groups)] * bool(groups)

    def legend(self) -> list[str]:
        lines = [f"The {self.word.lower()}s come from a model fitted to the answers, and have no ranges."]
        if any(each.attribute for one in self.divided for each in (*one.favourites, *one.least_liked)):
            return [*lines, "A level's support is its effect on the chance of winning, in points."]
        return [*lines, self.support()]

    def sheet_legend(self) -> list[str]:
        return [
            *super().sheet_legend(),
            f"Segments are numbered from 0 there, so {self.word.lower()} 1 is segment 0.",
        ]
