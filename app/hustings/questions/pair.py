"""Two options side by side, answered on the study's `scale`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hustings.questions.base import Json, Reading, Reply, WinRateAsk, label
from hustings.questions.readings import ReadingKind
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats
from hustings.stats.preferences import Preferences

SIGNS = {"left": 1, "right": -1}
SCALE_FIELDS = "choice", "strong", "value"


@dataclass(slots=True)
class Pair(WinRateAsk):
    type = "pair"
    answer_fields = SCALE_FIELDS
    own_settings = ("scale",)
    chained = True

    def validate(self, given: Json, settings: Settings, places: Callable[[], Mapping[str, int]]) -> Reply:
        reply = WinRateAsk.validate(self, given, settings, places)  # a class with slots has no bare super()
        # Among drawn profiles a pair is an attention check, whose tie must come back as theirs do.
        is_zero = settings.scale == "difference" and reply.get("choice") == "tie" and not settings.attributes
        return {"value": 0.0} if is_zero else reply

    def check(self, reply: Reply, settings: Settings) -> None:
        check_on_scale(reply, settings)

    def show(self, options: list[Json]) -> Json:
        return {"left": options[0], "right": options[1]}

    def blind_ids(self, prefix: str) -> list[str]:
        return ["left", "right"]

    def readings(self, reply: Reply, settings: Settings) -> Sequence[Reading]:
        return [Reading(ReadingKind.COMPARISON, 0, 1, outcome(reply), reply.get("value", math.nan))]

    def columns(self, answer: Json, options: list[Json]) -> Json:
        return side_columns(answer, *options)

    @classmethod
    def size(cls, settings: Settings) -> int:
        return 2

    @classmethod
    def reply(cls, scores: Floats, settings: Settings) -> Reply:
        return reply_on_scale(float(scores[0] - scores[1]), 1, settings)

    @classmethod
    def noisy_utilities(cls, people: Preferences, scale: float) -> tuple[Floats, Floats]:
        own, others = people.labels()
        signs, variances = np.zeros_like(people.scores), np.zeros(len(own))
        for other, rival in zip(others, people.rivals.T, strict=True):
            signs += (expected := np.tanh((people.scores - rival[:, None]) / (2 * scale)))
            variances += (1 - expected**2).mean(axis=0) * (own != other)
        return signs / len(others), variances / len(others) ** 2


def reply_on_scale(margin: float, threshold: float, settings: Settings) -> Reply:
    """From someone who prefers left by this margin. One beyond the threshold is a strong preference."""
    if settings.scale == "difference":
        return {"value": settings.max_difference * max(-1, min(1, margin / (4 * threshold)))}
    choice: Reply = {"choice": "left" if margin > 0 else "right" if margin < 0 else "tie"}
    return choice | {"strong": True} if settings.scale == "graded" and abs(margin) > threshold else choice


def check_on_scale(reply: Reply, settings: Settings, *, needs_value: bool = True) -> None:
    """Without `needs_value`, a side will do on the difference scale too."""
    choice, numeric = reply.get("choice"), settings.scale == "difference"
    if "value" in reply:
        if not numeric or choice or "strong" in reply:
            raise ValueError("`value` is only for the difference scale, and stands alone")
        if abs(reply["value"]) > settings.max_difference:
            raise ValueError(f"`value` must lie within {settings.max_difference:g} of 0")
    elif choice is None:
        raise ValueError("`value` is missing" if numeric else "`choice` is missing")
    elif "strong" in reply and (settings.scale != "graded" or choice not in SIGNS):
        raise ValueError("`strong` is only for a left or right answer on the graded scale")
    elif numeric and needs_value and choice in SIGNS:
        raise ValueError("the difference scale needs `value`, positive for left, instead of a side")


def outcome(reply: Reply) -> int:
    """1 if left won, -1 if right won, and otherwise 0."""
    if "choice" in reply:
        return SIGNS.get(reply["choice"], 0)
    value: float = reply.get("value", 0)
    return (value > 0) - (value < 0)


def side_columns(answer: Json, left: Json | None = None, right: Json | None = None) -> Json:
    cells: Json = {name: answer[name] for name in ("strong", "value") if name in answer}
    by_value = ("tie", "left", "right")[outcome(answer)] if "value" in answer else ""
    cells["winner"] = answer.get("choice", by_value)
    for side, option in ("left", left), ("right", right):
        if option:
            cells |= {side: option["id"], f"{side}_text": label(option)}
    return cells
