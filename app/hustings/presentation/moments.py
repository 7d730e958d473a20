"""Moments: each option's mean utility, or the mean of a power of it."""

from hustings.presentation.base import NO_ANSWERS, Presentation
from hustings.presentation.tables import Mark, Row, Sheet, Table
from hustings.presentation.units import Units
from hustings.schemas.ranking import Moments
from hustings.schemas.results import Headline

_FIELDS = "id", "text", "estimate", "lower", "upper", "standard_error", "promise"


class MomentsPresentation(Presentation[Moments]):
    name, title = "moments", "Moments"

    def headline(self) -> Headline:
        if not self.result.answers:
            return self.say("waiting", NO_ANSWERS)
        power = f" to the power of {self.result.order}" * (self.result.order > 1)
        return self.say("estimated", f"These are the means of each option's utility{power}.")

    def tables(self) -> list[Table]:
        candidates, rows = self.result.candidates, []
        options, units = self.about.options([each.id for each in candidates]), Units.plain(candidates)
        for each in candidates:
            is_predicted = each.promise == "on_average"
            cells = units.score(each.estimate), units.range(each.lower, each.upper)
            mark = Mark(each.estimate, each.lower, each.upper, predicted=is_predicted)
            rows.append(Row(options[each.id], cells, mark, tags=["predicted"] * is_predicted))
        return [Table("Option", ["Mean", self.range_header], rows, units)] if rows else []

    def sheets(self) -> list[Sheet]:
        return [self.sheet_of_options(self.title, _FIELDS, map(vars, self.result.candidates))]

    def legend(self) -> list[str]:
        return self.promises(each.promise for each in self.result.candidates)
