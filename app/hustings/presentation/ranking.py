"""A ranking: who wins, how sure that is, and every option's score."""

from functools import cached_property

from hustings.presentation.advice import advice
from hustings.presentation.base import NO_ANSWERS
from hustings.presentation.placed import ALL_LEVEL, PlacedPresentation, mark, shared_ranks
from hustings.presentation.tables import Row, Sheet, Table
from hustings.presentation.units import Units
from hustings.presentation.words import amount, percent, sentences
from hustings.schemas.ranking import Decision, Objective, Ranking, Top, Winner
from hustings.schemas.results import Headline, State

OBJECTIVES: dict[Objective, tuple[str, str]] = {
    "welfare": ("Most support", "An option's score is its support."),
    "risk_adjusted": (
        "Safest choice",
        "An option's score is its support, minus how much people disagree about it.",
    ),
    "nash": (
        "Fairest",
        "Pleasing someone who is badly served counts for more than pleasing a fan (Nash welfare)."
        " An option's score is the support that would be as good if everyone gave the same.",
    ),
}
_USELESS_BOUND = (
    1  # a bound on regret of over 100 points is half of the whole scale, and tells nobody anything
)
_FIELDS = (
    *("rank", "id", "text", "estimate", "lower", "upper", "pointwise_lower", "pointwise_upper"),
    *("standard_error", "best_rank", "worst_rank", "chance_best", "chance_top"),
    *("spread", "spread_lower", "spread_upper", "promise", "chosen", "cost"),
)


def ranked_by(objective: Objective) -> str | None:
    return None if objective == "welfare" else f"Ranked by “{OBJECTIVES[objective][0]}”."


class RankingPresentation(PlacedPresentation[Ranking]):
    name, title = "ranking", "Ranking"

    @cached_property
    def units(self) -> Units:
        return self.utility_units(self.result.candidates)

    @property
    def size(self) -> int:
        """How many winners it is about."""
        return len(self.result.top.ids) if self.result.top else self.about.top

    @property
    def passes_over(self) -> bool:
        """Whether the top may leave out a better option, for its cost or for a rival that is chosen."""
        return self.result.budget is not None or (self.size > 1 and self.about.has_exclusive)

    def headline(self) -> Headline:
        ranking, winner = self.result, self.result.winner
        next_step = advice(ranking, self.about)
        if winner is None:
            title = "There are too few answers to name a leader." if ranking.answers else NO_ANSWERS
            if not ranking.candidates:
                title, next_step = "This study has no options to rank yet.", None
            return self.say("waiting", title, advice=next_step)
        if len(ranking.candidates) == 1 and not self._may_be_cut and ranking.budget is None:
            return self.say(
                "estimated", f"{self.named([winner.id])} is the only option, so it has nothing to beat."
            )
        notes = [f"New, and still catching up: {self.named(late)}."] if (late := ranking.catching_up) else []
        state, title = self._outcome(winner, ranking.top)
        return self.say(
            state,
            title,
            advice=next_step,
            evidence=self._evidence(winner, ranking.top),
            odds=None if state == "tied" else self.odds(self.units, winner.regret_bound > 0),
            notes=notes,
        )

    def basis(self) -> str:
        return sentences(ranked_by(self.result.objective), super().basis())

    def _outcome(self, winner: Winner, top: Top | None) -> tuple[State, str]:
        ranking, size = self.result, self.size
        leaders = [winner.id, *winner.level_with]
        if self._is_all_level(winner):
            return "tied", ALL_LEVEL
        if ranking.budget is not None:
            if top is None:
                return "waiting", f"No option that has a score fits the budget of {amount(ranking.budget)}."
            spent = f"for {amount(top.cost)} of the budget of {amount(ranking.budget)}"
            chosen = self.named(top.ids)
            if top.level_with:
                return "tied", f"{chosen} would be chosen, {spent}, but {self._level(top)}."
            if top.decided:
                return "decided", f"{chosen} {'are' if size > 1 else 'is'} chosen, {spent}."
            return "undecided", f"{chosen} would be chosen, {spent}, but {self._undecided('it')}."
        if top and size > 1:
            chosen = self.named(top.ids)
            if top.level_with:
                return "tied", f"{chosen} would be the top {size}, but {self._level(top)}."
            if top.decided:
                close = ": nothing left out can be much better" * (top.regret_bound > 0)
                return "decided", f"{chosen} are the top {size}{close}."
            return "undecided", f"{chosen} are ahead, but {self._undecided(f'the top {size}')}."
        undecided = self._undecided(f"the top {size}" if size > 1 else "it")
        if winner.level_with:
            if top and top.decided:
                return "tied", f"{self.named(leaders)} share first place."
            return "tied", f"{self.named(leaders)} share the lead, and {undecided}."
        if top and top.decided:
            close = ": nothing else can be much better" * (top.regret_bound > 0)
            return "decided", f"{self.named(leaders)} wins{close}."
        return "undecided", f"{self.named(leaders)} is ahead, but {undecided}."

    def _is_all_level(self, winner: Winner) -> bool:
        """As when everyone answers "Neither". A lone score of 0 is no lead either."""
        if self.result.objective != "welfare" and self.about.is_indifferent():
            return True  # their estimates then differ only by the error of an approximation
        scores = {each.estimate for each in self.result.candidates} - {None}
        is_cut = len(self.result.candidates) <= len(winner.level_with)
        unscored = self.result.candidates[-1].estimate is None
        return scores == {0} and not is_cut and (bool(winner.level_with) or unscored)

    def _level(self, top: Top) -> str:
        are, chosen = (
            "are" if len(top.level_with) > 1 else "is",
            "one of them" if self.size > 1 else "it",
        )
        undecided = "" if top.decided else f", and {self._undecided('the choice')}"
        return f"{self.named(top.level_with)} {are} level with {chosen}{undecided}"

    def _undecided(self, subject: str) -> str:
        if self.about.status == "closed":
            return "the study closed undecided"
        if self.about.is_full:
            return f"{subject} is not decided, and the study is full"
        return f"{subject} is not decided" + " yet" * (not self.result.refuted)

    def _evidence(self, winner: Winner, top: Top | None) -> str:
        if self.in_points and winner.regret_bound > _USELESS_BOUND:
            return sentences(
                "There are too few answers to limit how much better another option may be.",
                self._ruled_out(top),
            )

        def by(decision: Decision) -> str:
            return (
                f" by more than {self.units.at_most(bound)}" if (bound := decision.regret_bound) > 0 else ""
            )

        claim = f"no other option is better{by(winner)}."
        if self.size > 1 or self.result.budget is not None or winner.level_with:
            claim = f"nothing beats {self.named([winner.id], 60)}{by(winner)}."
        if top and top.ids != [winner.id]:
            if len(top.ids) == 1:
                rivals = "that could take its place" if self.passes_over else "left out"
                beaten = f"nothing {rivals} beats {self.named(top.ids, 60)}"
            elif self.passes_over:
                beaten = "for each of these, nothing that could take its place beats it"
            else:
                beaten = "nothing left out beats one of these"
            claim = f"{beaten}{by(top)}. Likewise, {claim}"
        return sentences(f"{self.how_sure(winner.promise)}, {claim}", self._ruled_out(top))

    def _running(self) -> tuple[int, set[str]]:
        """A number of places, and the options that may still be in them."""
        ranking, top = self.result, self.result.top
        # The decision's test can shut out options whose ranges still overlap those of the top.
        if top and top.regret_bound <= 0:
            return len(top.ids), {*top.ids, *top.level_with}
        # Pointwise ranks rule nothing out for sure, but the contenders keep their guarantee.
        if ranking.bounds == "pointwise" or self.passes_over or self.size == 1:
            return 1, set(ranking.contenders)
        return self.size, {each.id for each in ranking.candidates if (each.best_rank or 0) <= self.size}

    def _ruled_out(self, top: Top | None) -> str | None:
        candidates, (size, running) = self.result.candidates, self._running()
        if top and top.regret_bound <= 0:
            return None
        place = f"the top {size}" if size > 1 else "first place"
        if not (count := sum(each.id not in running for each in candidates)):
            return None if self._may_be_cut else f"No option is ruled out of {place}."
        every = f"{len(candidates):,} {'listed' if self._may_be_cut else 'options'}"
        return f"{count:,} of the {every} {'is' if count == 1 else 'are'} ruled out of {place}."

    @property
    def _may_be_cut(self) -> bool:
        listed = len(self.result.candidates)
        return (
            listed < self.result.possible if self.result.possible else listed == self.about.query.get("limit")
        )

    def tables(self) -> list[Table]:
        ranking, running = self.result, self._running()[1]
        if ranking.winner is None:
            return []
        candidates, has_budget = ranking.candidates, ranking.budget is not None
        options = self.about.options([each.id for each in candidates])
        chosen = set(ranking.top.ids if ranking.top and (self.size > 1 or has_budget) else ())
        among = "chosen" if self.passes_over else f"top {self.size}"
        late, rows = set(ranking.catching_up), []
        for each, rank, cells in zip(
            candidates, shared_ranks(candidates), self.cells(candidates, self.units), strict=True
        ):
            option, is_predicted = options[each.id], each.promise == "on_average"
            tags = [among] * (each.id in chosen) + ["new"] * (each.id in late) + ["predicted"] * is_predicted
            cells += [amount(option.cost)] * has_budget
            rows.append(Row(option, cells, mark(each, each.id in running, is_predicted), rank, tags))
        goal = "chosen" if has_budget else f"in top {self.size}" if self.size > 1 else "best"
        return [Table("Option", self.header(goal) + ["Cost"] * has_budget, rows, self.units)]

    def sheets(self) -> list[Sheet]:
        ranking = self.result
        chosen = set(ranking.top.ids if ranking.top else ())
        records = (
            vars(each) | {"rank": rank, "chosen": each.id in chosen}
            for each, rank in zip(ranking.candidates, shared_ranks(ranking.candidates), strict=True)
        )
        return [self.sheet_of_options(self.title, _FIELDS, records)]

    def legend(self) -> list[str]:
        ranking, explained = self.result, self.result.fit.explained if self.result.fit else None
        lines = [f"{OBJECTIVES[ranking.objective][1]} {self.support()}"]
        lines += self.promises(each.promise for each in ranking.candidates)
        lines += self.placing_legend()
        if ranking.budget is not None and self.shows_chances:
            lines.append("Each is the chance that the option would be chosen if the true scores were known.")
        if explained is not None:
            lines.append(f"The options' features explain {percent(max(explained, 0))} of their differences.")
        if self._may_be_cut:
            of = f" of {ranking.possible:,} possible profiles" if ranking.possible else ""
            found = " that a search found" * (ranking.search == "local")
            lines.append(f"Only the best {len(ranking.candidates):,}{of}{found} are listed.")
        return lines
