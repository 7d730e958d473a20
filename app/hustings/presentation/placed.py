"""What rankings and leaderboards share: ranges, possible ranks, and the model's chances."""

from collections.abc import Sequence
from typing import TypeVar

from hustings.presentation.base import USUAL, Presentation
from hustings.presentation.tables import Mark
from hustings.presentation.units import Units
from hustings.presentation.words import UNKNOWN, chance, sentences
from hustings.schemas.leaderboard import Leaderboard
from hustings.schemas.ranking import Ranking
from hustings.schemas.results import Favourite, Placed

Ordered = TypeVar("Ordered", bound=Ranking | Leaderboard)

ALL_LEVEL = "No option is ahead: the answers favour none over another."
_NEAR_TIE = 0.02  # chances that differ by less are only noise


class PlacedPresentation(Presentation[Ordered]):
    def odds(self, units: Units, costs: bool = True) -> str | None:
        """The model's view of first place, if it has one."""
        winner, candidates = self.result.winner, self.result.candidates
        chances = {each.id: each.chance_best for each in candidates if each.chance_best is not None}
        if winner is None or winner.id not in chances or self.result.refuted:
            return None
        # A less certain option can be likelier than the one with the highest score.
        rival = max(chances, key=chances.__getitem__)
        return sentences(
            f"The chance that {self.named([winner.id], 60)} is best is {chance(chances[winner.id])}.",
            # Net of what explains its lead, the leader may be far behind.
            costs and not self.result.explained_lead and _likely_cost(winner, units),
            chances[rival] > chances[winner.id] + _NEAR_TIE
            and f"Most likely best is {self.named([rival], 60)}, at {chance(chances[rival])}.",
        )

    @property
    def shows_usual(self) -> bool:
        result = self.result
        return result.bounds != "pointwise" and any(
            each.pointwise_lower is not None for each in result.candidates
        )

    @property
    def shows_chances(self) -> bool:
        return any(each.chance_top is not None for each in self.result.candidates)

    def header(self, goal: str) -> list[str]:
        """The `goal` is what a chance is of."""
        usual, chances = ["Usual range"] * self.shows_usual, [f"Chance {goal}"] * self.shows_chances
        return ["Score", self.range_header, *usual, "Possible ranks", *chances]

    def cells(self, candidates: Sequence[Placed], units: Units) -> list[list[str]]:
        usual, chances = self.shows_usual, self.shows_chances
        return [
            [
                units.score(each.estimate),
                units.range(each.lower, each.upper),
                *[units.range(each.pointwise_lower, each.pointwise_upper)] * usual,
                _ranks(each),
                *[chance(each.chance_top)] * chances,
            ]
            for each in candidates
        ]

    def placing_legend(self) -> list[str]:
        chances = "Chances come from a model, and are no guarantee."
        return [USUAL] * self.shows_usual + [chances] * self.shows_chances


def shared_ranks(candidates: Sequence[Placed]) -> list[int | None]:
    """Of those that are listed best first. Equal scores share a rank, and no score has none."""
    first = dict[float | None, int | None]({None: None})
    return [first.setdefault(each.estimate, place) for place, each in enumerate(candidates, 1)]


def mark(each: Placed, strong: bool, predicted: bool = False) -> Mark:
    ranges = each.lower, each.upper, each.pointwise_lower, each.pointwise_upper
    return Mark(each.estimate, *ranges, strong, predicted)


def _ranks(candidate: Placed) -> str:
    best, worst = candidate.best_rank, candidate.worst_rank
    if best is None or candidate.estimate is None:
        return UNKNOWN
    if worst is None:
        return f"from {best:,}"
    return f"{best:,}" if best == worst else f"{best:,} to {worst:,}"


def _likely_cost(winner: Favourite, units: Units) -> str | None:
    expected, likely = winner.expected_regret, winner.likely_regret
    if expected is None or likely is None:
        return None
    if max(expected, likely) < units.grain:
        return "Choosing it probably costs next to nothing."
    usual = f"under {units.named(units.grain)}" if expected < units.grain else units.named(expected)
    probable = f"no more than {units.at_most(likely)}" if likely > 0 else "nothing"
    return f"Choosing it costs {usual} on average, and probably {probable}."
