"""Rate one option on the study's `ratings`. Utility is the rating, spaced evenly from -1 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hustings.questions.base import Ask, Json, Reading, Reply, label
from hustings.questions.readings import ReadingKind
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats
from hustings.stats.population.fit import FittedPopulation
from hustings.stats.population.utilities import mean_ratings
from hustings.stats.preferences import Preferences


@dataclass(slots=True)
class Rating(Ask):
    type = "rating"
    answer_fields = ("rating",)
    own_settings = ("ratings",)
    usual_wording = "How would you rate this?"
    fewest_options = 1
    relative = False
    leaderboard_model = "cardinal"

    def check(self, reply: Reply, settings: Settings) -> None:
        if not 0 <= reply.get("rating", -1) < len(settings.ratings):
            raise ValueError(f"this question needs `rating`, from 0 to {len(settings.ratings) - 1}")

    def show(self, options: list[Json]) -> Json:
        return {"option": options[0]}

    def ballot_fields(self, settings: Settings) -> Json:
        return {"ratings": settings.ratings}

    def readings(self, reply: Reply, settings: Settings) -> Sequence[Reading]:
        if (rating := reply.get("rating")) is None:
            return [Reading(ReadingKind.SCORE, 0)]
        return [Reading(ReadingKind.SCORE, 0, outcome=_utility(rating, settings), value=rating)]

    def columns(self, answer: Json, options: list[Json]) -> Json:
        cells = {"candidate": options[0]["id"], "candidate_text": label(options[0])}
        return cells | {"rating": answer.get("rating"), "winner": answer.get("choice")}

    @classmethod
    def size(cls, settings: Settings) -> int:
        return 1

    @classmethod
    def utility(cls, settings: Settings) -> str:
        return "rating, with the labels evenly spaced and a skip in the middle"

    @classmethod
    def variance_of_guesses(cls, settings: Settings, size: int) -> float:
        return (len(settings.ratings) + 1) / (3 * (len(settings.ratings) - 1))

    @classmethod
    def reply(cls, scores: Floats, settings: Settings) -> Reply:
        return {"rating": int(_ratings(scores, settings)[0])}

    @classmethod
    def utilities(cls, people: Preferences, size: int, settings: Settings) -> Floats:
        return np.asarray(_utility(_ratings(people.scores, settings), settings))

    @classmethod
    def model_utilities(
        cls, population: FittedPopulation, types: Preferences, size: int, settings: Settings
    ) -> Floats:
        return mean_ratings(population, types.scores)


def _utility(rating: Any, settings: Settings) -> Any:
    return 2 * rating / (len(settings.ratings) - 1) - 1


def _ratings(scores: Floats, settings: Settings) -> Floats:
    """The labels share the scores from -1 to 1 equally, and those at the ends take the rest."""
    labels = len(settings.ratings)
    return np.asarray(np.floor((scores + 1) * labels / 2).clip(0, labels - 1))
