"""Writing answers onto a paper, and reading them back."""

from collections.abc import Sequence

from hustings.designs.base import Design, Json
from hustings.designs.catalog import Catalog
from hustings.designs.paper import Form, Mark, Paper, Slot
from hustings.schemas.ballot import Answer
from hustings.schemas.problem import Problem, invalid
from hustings.schemas.study import Settings

_MARKS = {mark.name.lower(): mark for mark in Mark}
_SIDES = Mark.LEFT, Mark.RIGHT


def fill(design: Design, paper: Paper, answers: Sequence[Answer], position: int, seconds: float) -> Paper:
    """The paper with `answers`, which count from its first question, entered at that position of the log.

    The new answers share the `seconds` that they took. If there are none, `paper` itself is returned.
    """
    places = [place for place, slot in enumerate(paper.slots) if slot.form != Form.ECHO]
    if len(answers) > len(places):
        raise invalid(f"There are {len(answers)} answers, but the ballot has {len(places)} questions.")
    slots, new = list(paper.slots), len(answers) - paper.answered
    for index, (place, answer) in enumerate(zip(places, answers, strict=False)):
        slot = slots[place]
        try:
            left, mark = _pick(design.catalog, paper, slot, answer), _mark(design.settings, slot, answer)
        except ValueError as error:
            raise invalid(f"answers.{index}: {error}") from None
        entry = mark, answer.strong, answer.value or 0.0
        if not slot.position:
            slots[place] = Slot(slot.form, left, *slot[2:6], *entry, seconds / new, position)
        elif (left, *entry) != (slot.left, slot.mark, slot.strong, slot.value):
            raise Problem(409, "already_answered", f"Question {index + 1} already has a different answer.")
    if new <= 0:
        return paper
    for place in range([*places, len(slots)][len(answers)]):  # echoes count once they have been passed
        if not slots[place].position:
            slots[place] = slots[place]._replace(position=position)
    return Paper(slots, paper.draw, paper.committee)


def _pick(catalog: Catalog, paper: Paper, slot: Slot, answer: Answer) -> int:
    """The slot's left candidate, once it has this answer."""
    if slot.form != Form.PICK:
        if answer.pick is not None:
            raise ValueError("`pick` is only for a pick question")
        return slot.left
    if answer.pick is None and answer.choice == "skip":
        return -1
    if (number := catalog.numbers.get(answer.pick or "")) not in paper.committee:
        raise ValueError("this question needs `pick`, the id of one of its options")
    if slot.right not in (-1, number) and answer.choice is None and answer.value is None:
        raise ValueError("this question also needs `choice`, which compares the pick with `against`")
    return number


def _mark(settings: Settings, slot: Slot, answer: Answer) -> Mark:
    if answer.value is not None:
        if settings.scale != "difference" or answer.choice or answer.strong:
            raise ValueError("`value` is only for the difference scale, and stands alone")
        if abs(answer.value) > settings.max_difference:
            raise ValueError(f"`value` must lie within {settings.max_difference:g} of 0")
        return Mark.LEFT if answer.value > 0 else Mark.RIGHT if answer.value < 0 else Mark.TIE
    if answer.choice is None and slot.form != Form.PICK:
        raise ValueError("`value` is missing" if settings.scale == "difference" else "`choice` is missing")
    mark = _MARKS[answer.choice or "blank"]
    if answer.strong and (settings.scale != "graded" or mark not in _SIDES):
        raise ValueError("`strong` is only for a left or right answer on the graded scale")
    if settings.scale == "difference" and mark in _SIDES and slot.form != Form.PICK:
        raise ValueError("the difference scale needs `value`, positive for left, instead of a side")
    return mark


def given(design: Design, paper: Paper) -> list[Json]:
    """The paper's stored answers, as `fill` would take them."""
    answers = []
    for slot in paper.shown[: paper.answered]:
        answer: Json = (
            {"pick": design.catalog.ids[slot.left]} if slot.form == Form.PICK and slot.left >= 0 else {}
        )
        if slot.value or (design.settings.scale == "difference" and slot.mark == Mark.TIE):
            answer["value"] = slot.value
        elif slot.mark != Mark.BLANK:
            answer["choice"] = Mark(slot.mark).name.lower()
        answers.append(answer | {"strong": True} if slot.strong else answer)
    return answers
