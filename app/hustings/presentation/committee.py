"""A committee: the few options that together leave the fewest people unserved."""

from functools import cached_property

from hustings.presentation.base import PREDICTED, Presentation
from hustings.presentation.tables import Mark, Row, Sheet, Table
from hustings.presentation.units import PERCENT, Units
from hustings.presentation.words import amount, people, percent, sentences
from hustings.schemas.committee import Committee
from hustings.schemas.results import Headline

_MEMBER = "id", "text", "share", "gain", "welfare", "welfare_lower", "welfare_upper", "picked", "cost"
_TOGETHER = "estimate", "lower", "upper", "estimate_from", "model_estimate", "audited", "cost", "search"


class CommitteePresentation(Presentation[Committee]):
    name, title = "committee", "Something for everyone"

    @cached_property
    def units(self) -> Units:
        return self.utility_units([self.result])

    def headline(self) -> Headline:
        committee, ids = self.result, [each.id for each in self.result.members]
        if not ids:
            return self.waiting("There are too few answers to choose a set of options.")
        cost = "" if committee.cost is None else f", for {amount(committee.cost)}"
        if committee.search == "given":
            title = f"The set of {self.named(ids)} scores {self.units.score(committee.estimate)}{cost}."
        elif all(each.welfare == 0 for each in committee.members) and self.about.is_indifferent():
            return self.say("tied", "No set is ahead: the answers favour no option over another.")
        else:
            serve = "together serve" if len(ids) > 1 else "serves"
            title = f"{self.named(ids)} {serve} people best in the model{cost}."
        notes = ["These are simply the most popular: the answers do not yet show a set that serves better."]
        notes *= committee.search == "top_by_welfare"
        return self.say("estimated", title, evidence=self._evidence(), odds=self._rival(ids), notes=notes)

    def _evidence(self) -> str:
        committee, units = self.result, self.units
        lead = self.how_sure(committee.promise)
        estimate = (
            "" if committee.estimate is None else f" The estimate is {units.score(committee.estimate)}."
        )
        return sentences(
            f"{lead}, the support that people give their own favourite of these is from"
            f" {units.range(committee.lower, committee.upper)}.{estimate}",
            committee.estimate_from == "audit" and f"It was measured by asking {people(committee.audited)}.",
        )

    def _rival(self, ids: list[str]) -> str | None:
        top, score = self.result.top_by_welfare, self.units.score
        if top is None or set(top.members) <= set(ids):
            return None
        return (
            f"In the model these score {score(self.result.model_estimate)}, and the most popular options,"
            f" {self.named(top.members)}, would score {score(top.estimate)}."
        )

    def tables(self) -> list[Table]:
        """The chart is of whom each member serves, or until that is known, of its own support."""
        members, units, rows = self.result.members, self.units, []
        options, costs = self.about.options([each.id for each in members]), self.result.cost is not None
        shares = any(each.share is not None for each in members)
        picked = any(each.picked is not None for each in members)
        for each in members:
            cells = [percent(each.share)] * shares
            cells += [units.score(each.welfare), units.range(each.welfare_lower, each.welfare_upper)]
            cells += [percent(each.picked)] * picked + [amount(each.cost)] * costs
            is_predicted = each.welfare_promise == "on_average"
            own = Mark(each.welfare, each.welfare_lower, each.welfare_upper, predicted=is_predicted)
            mark = Mark(each.share) if shares else own
            rows.append(Row(options[each.id], cells, mark, tags=["predicted"] * is_predicted))
        header = ["Best for"] * shares + ["Own support", self.range_header]
        header += ["Picked by"] * picked + ["Cost"] * costs
        return [Table("Option", header, rows, PERCENT if shares else units, bars=shares)] if rows else []

    def sheets(self) -> list[Sheet]:
        members = self.sheet_of_options("Members", _MEMBER, map(vars, self.result.members))
        return [members, Sheet.of("Together", _TOGETHER, [vars(self.result)])]

    def legend(self) -> list[str]:
        has_shares = any(each.share is not None for each in self.result.members)
        promises = [self.result.promise, *(each.welfare_promise for each in self.result.members)]
        return [
            "These are the few options that serve people best if each person gets their favourite of them.",
            *["“Best for” is the share of people whose favourite it would be."] * has_shares,
            "The choice and the shares come from a model fitted to the answers. The ranges do not.",
            self.support(),
            *[PREDICTED] * ("on_average" in promises),
        ]
