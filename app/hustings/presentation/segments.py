"""Segments: camps of people who answer alike."""

from hustings.presentation.base import NO_ANSWERS, Presentation
from hustings.presentation.tables import Mark, Row, Sheet, Table
from hustings.presentation.words import percent
from hustings.schemas.results import Headline, Interval
from hustings.schemas.segments import Segments

_FIELDS = "segment", "share", "liking", "id", "text", "utility", "others"


class SegmentsPresentation(Presentation[Segments]):
    name, title = "segments", "Camps"

    def headline(self) -> Headline:
        segments = self.result.segments
        if self.result.too_few_answers:
            title = "There are too few answers to tell whether there are camps."
            return self.say("waiting", title if self.result.answers else NO_ANSWERS)
        if len(segments) < 2:
            return self.say("estimated", "The answers show no distinct camps.")
        return self.say("estimated", f"People fall into {len(segments)} camps.")

    def tables(self) -> list[Table]:
        segments, tables = self.result.segments, []
        likings = [each for one in segments for each in (*one.favourites, *one.least_liked)]
        options = self.about.options([each.id for each in likings])
        units = self.utility_units(
            Interval(estimate=each.utility, lower=None, upper=None) for each in likings
        )
        for number, one in enumerate(segments if len(segments) > 1 else (), 1):
            rows = [
                Row(
                    options[each.id],
                    [units.score(each.utility), units.score(each.others)],
                    Mark(each.utility),
                )
                for each in {each.id: each for each in (*one.favourites, *one.least_liked[::-1])}.values()
            ]
            title = f"Camp {number}: {percent(one.share)} of people"
            tables.append(Table("Option", ["In this camp", "Everyone else"], rows, units, title, bars=True))
        return tables

    def sheets(self) -> list[Sheet]:
        records = [
            {"segment": number, "share": one.share, "liking": liking, **vars(each)}
            for number, one in enumerate(self.result.segments)
            for liking, listed in (("favourite", one.favourites), ("least_liked", one.least_liked))
            for each in listed
        ]
        options = self.about.options([each["id"] for each in records])
        return [Sheet.of(self.title, _FIELDS, (each | options[each["id"]]._asdict() for each in records))]

    def legend(self) -> list[str]:
        return ["The camps come from a model fitted to the answers, and have no ranges.", self.support()]
