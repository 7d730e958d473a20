"""An audit's question: pick a favourite among a committee's members, then compare it with one opponent."""

from collections.abc import Sequence
from dataclasses import dataclass

from hustings.questions.base import Json, Question, Reading, Reply, listing
from hustings.questions.pair import SCALE_FIELDS, check_on_scale, outcome, side_columns
from hustings.questions.readings import ReadingKind
from hustings.schemas.study import Settings


@dataclass(slots=True)
class Pick(Question):
    type = "pick"
    answer_fields = ("pick", *SCALE_FIELDS)
    option_fields = ("pick",)
    fewest_options = 1

    def _has_opponent(self, place: int) -> bool:
        """Someone who picks the opponent itself has nothing to compare."""
        return self.against and self.options[place] != self.options[-1]

    def check(self, reply: Reply, settings: Settings) -> None:
        if "pick" not in reply or reply["pick"] >= len(self.options) - self.against:
            raise ValueError("this question needs `pick`, the id of one of its options")
        if len(reply) > 1:
            check_on_scale(reply, settings, needs_value=False)
        elif self._has_opponent(reply["pick"]):
            raise ValueError("this question also needs `choice`, which compares the pick with `against`")

    def show(self, options: list[Json]) -> Json:
        return {"options": options[:-1], "against": options[-1]} if self.against else {"options": options}

    def readings(self, reply: Reply, settings: Settings) -> Sequence[Reading]:
        picked, opponent = reply.get("pick", -1), len(self.options) - 1 if self.against else -1
        return [
            Reading(ReadingKind.PICK, picked, opponent, outcome(reply) if self._has_opponent(picked) else 0)
        ]

    def columns(self, answer: Json, options: list[Json]) -> Json:
        shown = self.show(options)
        picked = next((each for each in options if each["id"] == answer.get("pick")), None)
        return side_columns(answer, picked, shown.get("against")) | listing(shown["options"])
