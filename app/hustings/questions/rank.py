"""Put a few options in order. An order holds every pair of them, so utility is the net win rate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hustings.questions.base import Json, Reading, Reply, WinRateAsk, comparisons, listing
from hustings.questions.readings import ReadingKind
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats


@dataclass(slots=True)
class Rank(WinRateAsk):
    type = "rank"
    answer_fields = option_fields = ("order",)
    own_settings = ("options_per_question",)
    leaderboard_assumes = ("An order counts as a comparison of every two of its options.",)

    def check(self, reply: Reply, settings: Settings) -> None:
        if sorted(place for place, _ in _tiers(reply)) != list(self.visible):
            raise ValueError(f"`order` must name each of the {len(self.visible)} options once, best first")

    def show(self, options: list[Json]) -> Json:
        return {"options": options}

    def readings(self, reply: Reply, settings: Settings) -> Sequence[Reading]:
        tiers = dict(_tiers(reply))
        return list(
            comparisons(ReadingKind.COMPARISON, [tiers.get(each, 0) for each in self.twins or self.visible])
        )

    def columns(self, answer: Json, options: list[Json]) -> Json:
        return listing(options) | {"order": answer.get("order"), "winner": answer.get("choice")}

    @classmethod
    def reply(cls, scores: Floats, settings: Settings) -> Reply:
        tiers = (np.flatnonzero(scores == each).tolist() for each in sorted(set(scores), reverse=True))
        return {"order": [tier if len(tier) > 1 else tier[0] for tier in tiers]}


def _tiers(reply: Reply) -> list[tuple[int, int]]:
    """Each place in the order, with its tier. A list inside the order holds options that tie."""
    return [
        (place, tier)
        for tier, entry in enumerate(reply.get("order", ()))
        for place in (entry if isinstance(entry, list) else [entry])
    ]
