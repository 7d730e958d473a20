"""Shares of choice: how people would divide between some profiles."""

from hustings.presentation.base import Presentation
from hustings.presentation.tables import Mark, Row, Sheet, Table
from hustings.presentation.units import PERCENT
from hustings.presentation.words import percent
from hustings.schemas.effects import Shares
from hustings.schemas.results import Headline


class SharesPresentation(Presentation[Shares]):
    name, title = "shares", "Shares of choice"

    def headline(self) -> Headline:
        shares = self.result
        if shares.too_few_answers:
            return self.waiting("There are too few answers to say what people would choose.")
        most = max(each.share or 0 for each in shares.candidates)
        # The shares come from draws, so a difference that does not show is no lead.
        leaders = [each.id for each in shares.candidates if percent(each.share) == percent(most)]
        if len(leaders) > 1:
            return self.say(
                "tied", f"In the model, {self.named(leaders)} are each chosen by {percent(most)}."
            )
        return self.say(
            "estimated", f"In the model, {self.named(leaders)} is chosen most, by {percent(most)}."
        )

    def tables(self) -> list[Table]:
        ordered = sorted(self.result.candidates, key=lambda each: -(each.share or 0))
        options = self.about.options([each.id for each in ordered])
        rows = [Row(options[each.id], [percent(each.share)], Mark(each.share)) for each in ordered]
        return [] if self.result.too_few_answers else [Table("Option", ["Share"], rows, PERCENT, bars=True)]

    def sheets(self) -> list[Sheet]:
        return [self.sheet_of_options(self.title, ("id", "text", "share"), map(vars, self.result.candidates))]

    def legend(self) -> list[str]:
        return [
            "These are the shares of people who would choose each option if they had to take one of them."
            " They come from a model fitted to the answers, and have no ranges."
        ]

    def sheet_legend(self) -> list[str]:
        return []
