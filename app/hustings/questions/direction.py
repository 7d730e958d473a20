"""A direction in the space of features, answered as a pair is. Its design draws and shows the vector."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from hustings.questions.base import Json, Question, Reading, Reply
from hustings.questions.pair import SCALE_FIELDS, check_on_scale, outcome, side_columns
from hustings.questions.readings import ReadingKind
from hustings.schemas.study import Settings


@dataclass(slots=True)
class Direction(Question):
    type = "direction"
    answer_fields = SCALE_FIELDS
    fewest_options = 0

    def check(self, reply: Reply, settings: Settings) -> None:
        check_on_scale(reply, settings)

    def show(self, options: list[Json]) -> Json:
        return {}

    def readings(self, reply: Reply, settings: Settings) -> Sequence[Reading]:
        return [Reading(ReadingKind.DIRECTION, outcome=outcome(reply), value=reply.get("value", math.nan))]

    def columns(self, answer: Json, options: list[Json]) -> Json:
        return side_columns(answer)
