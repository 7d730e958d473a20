"""Choose the best and the worst of a few options. Utility is the usual counting score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from hustings.questions.base import Ask, Json, Reading, Reply, comparisons, listing
from hustings.questions.readings import ReadingKind
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.preferences import Preferences


@dataclass(slots=True)
class BestWorst(Ask):
    type = "best_worst"
    usual_wording = "Which is best, and which is worst?"
    answer_fields = option_fields = ("best", "worst")
    own_settings = ("options_per_question",)
    allows_ties = False
    leaderboard_assumes = (
        "The best option beats the others, and they beat the worst. Two in the middle are not compared, so"
        " scores lie further apart than pairs would put them.",
    )

    def check(self, reply: Reply, settings: Settings) -> None:
        if len(set(reply.values())) < 2:
            raise ValueError("this question needs `best` and `worst`, two different options")

    def show(self, options: list[Json]) -> Json:
        return {"options": options}

    def readings(self, reply: Reply, settings: Settings) -> Sequence[Reading]:
        shown_as = list(self.twins or self.visible)
        points = [(each == reply.get("best")) - (each == reply.get("worst")) for each in shown_as]
        # Options that read alike share the point of the one that was shown.
        scores = [
            Reading(ReadingKind.SCORE, place, outcome=point / shown_as.count(shown_as[place]))
            for place, point in enumerate(points)
        ]
        # Of two options in the middle, nothing says which is better.
        pairs = comparisons(ReadingKind.IMPLIED, [-point for point in points])
        return scores + [
            each for each in pairs if each.outcome or shown_as[each.left] == shown_as[each.right]
        ]

    def columns(self, answer: Json, options: list[Json]) -> Json:
        cells = {"best": answer.get("best"), "worst": answer.get("worst"), "winner": answer.get("choice")}
        return listing(options) | cells

    @classmethod
    def utility(cls, settings: Settings) -> str:
        return (
            "chance of calling a candidate best, minus that of calling it worst, in a random set of up to"
            f" {settings.options_per_question}"
        )

    @classmethod
    def variance_of_guesses(cls, settings: Settings, size: int) -> float:
        return 2 / size

    @classmethod
    def reach(cls, opponents: Any, pool: Any) -> Any:
        """A candidate that has no opponent is neither best nor worst."""
        return np.minimum(opponents, 1.0)

    @classmethod
    def reply(cls, scores: Floats, settings: Settings) -> Reply:
        worst, *_, best = scores.argsort().tolist()
        return {"best": best, "worst": worst}

    @classmethod
    def utilities(cls, people: Preferences, size: int, settings: Settings) -> Floats:
        beaten, tied = people.beaten_and_tied()
        subsets = special.comb(np.arange(people.rivals.shape[1] + 2), size)

        def sets_led(below: Ints) -> Floats:
            """How many sets of opponents lie wholly below it, on average over its places within its tie."""
            return np.asarray((subsets[below + tied + 1] - subsets[below]) / (tied + 1))

        sets = np.maximum(special.comb(people.opponents, size - 1), 1)
        return np.asarray((sets_led(beaten) - sets_led(people.opponents - beaten - tied)) / sets)
