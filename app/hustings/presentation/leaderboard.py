"""A leaderboard: scores fitted to comparisons, imported ones too."""

from functools import cached_property
from itertools import groupby

from hustings.presentation.about import Option
from hustings.presentation.base import NO_ANSWERS
from hustings.presentation.placed import ALL_LEVEL, PlacedPresentation, mark
from hustings.presentation.tables import Row, Sheet, Table
from hustings.presentation.units import Units
from hustings.presentation.words import confidence, counted, joined, one_line, quoted
from hustings.schemas.leaderboard import Control, Leaderboard, Model, Standing
from hustings.schemas.results import Headline

_STRENGTHS = "Scores are strengths, as in chess: the wider the gap, the more often the higher one wins"
_MEANINGS: dict[Model, str] = {
    "bradley_terry": f"{_STRENGTHS} (the Bradley-Terry model).",
    "thurstone": f"{_STRENGTHS} (Thurstone's model).",
    "paired_linear": "A score is how much better than the average option people found it.",
    "cardinal": "A score is the option's mean rating minus the average, in steps of the scale.",
}
_MODELLED = "The scores and their ranges come from a model, and hold only if it is right."
_FIELDS = (
    *("component", "rank", "id", "text", "estimate", "lower", "upper", "standard_error"),
    *("wins", "losses", "ties", "answers", "mean_rating", "unbounded"),
    *("best_rank", "worst_rank", "chance_best", "chance_top", "pointwise_lower", "pointwise_upper"),
    *("elo", "elo_lower", "elo_upper"),
)
_CONTROL = "name", "estimate", "lower", "upper", "standard_error", "meaning"
_ELO = Units(digits=0)


class LeaderboardPresentation(PlacedPresentation[Leaderboard]):
    name, title = "leaderboard", "Leaderboard"

    @property
    def heading(self) -> str:
        return f"{self.title}{self._qualifier}"

    @property
    def _qualifier(self) -> str:
        """What sets it apart from the study's plain leaderboard."""
        source, controls = self.result.source, [one_line(each.name, 40) for each in self.result.controls]
        whose = f" of {'the automatic judge ' * self.result.automatic}{quoted(source)}" if source else ""
        return whose + f", net of {joined(controls)}" * bool(controls)

    def basis(self) -> str:
        if self.result.automatic:
            return f"From {counted(self.result.answers, 'vote')} of an automatic judge, and none by people."
        return super().basis()

    @cached_property
    def parts(self) -> list[list[Standing]]:
        """The options that have scores, in the sets that comparisons link, largest first."""
        scored = (each for each in self.result.candidates if each.estimate is not None)
        return [list(members) for _, members in groupby(scored, lambda each: each.component)]

    @cached_property
    def units(self) -> Units:
        return Units.plain(self.result.candidates)

    @property
    def is_rated(self) -> bool:
        return self.result.model == "cardinal"

    def headline(self) -> Headline:
        if not self.parts:
            return self.say("waiting", "No option has a score yet." if self.result.answers else NO_ANSWERS)
        standings, notes = self.parts[0], [each.meaning for each in self.result.controls]
        if unscored := [each.id for each in self.result.candidates if each.estimate is None]:
            notes.append(f"Not yet {'rated' if self.is_rated else 'compared'}: {self.named(unscored)}.")
        leaders = [each.id for each in standings if each.rank == 1]
        if len(self.parts) > 1:
            title = "The leaderboard is in separate parts, so nothing leads overall."
            advice = "Compare options from different parts to join them."
            return self.say("caution", title, advice=advice, notes=notes)
        if len(leaders) > 1:
            title = f"{self.named(leaders)} share the top of the leaderboard{self._qualifier}."
            title = ALL_LEVEL if len(leaders) == len(standings) else title
            return self.say("tied", title, evidence=self._evidence(standings), notes=notes)
        title = f"{self.named(leaders)} tops the leaderboard{self._qualifier}."
        evidence, odds = self._evidence(standings), self.odds(self.units)
        return self.say("estimated", title, evidence=evidence, odds=odds, notes=notes)

    def _evidence(self, standings: list[Standing]) -> str:
        size = self.about.top
        running = sum(each.best_rank is None or each.best_rank <= size for each in standings)
        claim = f"{running:,} of the {counted(len(standings), 'option')} could still be"
        claim += f" in the top {size}" if size > 1 else " first"
        if running <= size:
            leaders = [each.id for each in standings[:size]]
            claim = (
                f"{self.named(leaders)} are the top {len(leaders)}" if size > 1 else "it is ahead of the rest"
            )
        if self.result.bounds == "pointwise":
            return f"Going by each range on its own, {claim}."
        if running > size:
            return f"Going by the ranges, {claim}."
        return f"With {confidence(self.result.confidence)} confidence, if the model is right, {claim}."

    def tables(self) -> list[Table]:
        size, tables = self.about.top, []
        header = self.header(f"in top {size}" if size > 1 else "best")
        header += ["Elo"] * self._has_elo + ["Ratings" if self.is_rated else "Won-lost-tied"]
        for number, standings in enumerate(self.parts, 1):
            rows = [
                Row(
                    Option(each.id, each.text),
                    [*cells, *[_ELO.score(each.elo)] * self._has_elo, self._record(each)],
                    mark(each, (each.best_rank or 0) <= size),
                    each.rank,
                    ["one-sided"] * each.unbounded,
                )
                for each, cells in zip(standings, self.cells(standings, self.units), strict=True)
            ]
            title = f"Part {number}, never compared with the others" if len(self.parts) > 1 else None
            tables.append(Table("Option", header, rows, self.units, title))
        if controls := [*map(_control, self.result.controls)]:
            tables.append(
                Table("Control", ["Worth", self.range_header], controls, title="Taken out of the scores")
            )
        return tables

    @cached_property
    def _has_elo(self) -> bool:
        return any(each.elo is not None for each in self.result.candidates)

    def _record(self, each: Standing) -> str:
        return f"{each.answers:,}" if self.is_rated else f"{each.wins:,}-{each.losses:,}-{each.ties:,}"

    def sheets(self) -> list[Sheet]:
        controls = [Sheet.of("Controls", _CONTROL, map(vars, self.result.controls))] * bool(
            self.result.controls
        )
        return [Sheet.of(self.title, _FIELDS, map(vars, self.result.candidates)), *controls]

    def legend(self) -> list[str]:
        lines = [_MEANINGS[self.result.model], self.promise(), _MODELLED, *self.placing_legend()]
        if self._has_elo:
            lines.append("Elo is the same score around 1,000, where a gap of 400 means odds of 10 to 1.")
        if any(each.unbounded for each in self.result.candidates):
            lines.append(
                "A “one-sided” option always won or always lost, so its score is only a rough guide."
            )
        return lines

    def sheet_legend(self) -> list[str]:
        return []


def _control(control: Control) -> Row:
    units = Units.plain([control])
    return Row(
        one_line(control.name), [units.score(control.estimate), units.range(control.lower, control.upper)]
    )
