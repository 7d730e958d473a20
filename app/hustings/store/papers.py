"""A paper as the columns of its ballot's row. Questions, checks and answers are JSON lists of their fields.

This layout is a storage format: changing it takes a migration.
"""

from typing import Any

from pydantic_core import from_json, to_json

from hustings.questions.base import Question, question_type
from hustings.questions.check import PlacedCheck
from hustings.questions.paper import AnswerEvent, Paper
from hustings.schemas.study import Settings

COLUMNS = "questions", "draw", "number", "is_final", "answers", "checks"
ISSUED = "questions", "draw", "number", "is_final", "checks"
ANSWERED = "answers", "readings", "position"
_USUAL = -1, None, -1, (), -1, False


def issued(paper: Paper) -> tuple[bytes, bytes, int, bool, bytes | None]:
    """The `ISSUED` columns, which never change."""
    questions, checks = to_json(list(map(_fields, paper.questions))), None
    if paper.checks:
        checks = to_json([(each.type, each.options, each.attention, *rest) for each, *rest in paper.checks])
    return questions, paper.draw, paper.number, paper.is_final, checks


def answered(paper: Paper, settings: Settings) -> tuple[bytes, bytes, int]:
    """The `ANSWERED` columns, which follow its answers."""
    if not paper.answers:
        return b"[]", b"", 0
    return to_json(list(map(tuple, paper.answers))), paper.readings(settings), paper.answers[-1].position


def read(
    questions: bytes, draw: bytes, number: int, is_final: bool, answers: bytes, checks: bytes | None
) -> Paper:
    """From the `COLUMNS`."""
    asked = list(map(_question, from_json(questions)))
    placed = [_check(*each) for each in from_json(checks)] if checks else ()
    return Paper(asked, draw, number, is_final, read_answers(answers), checks=placed)


def read_answers(answers: bytes) -> list[AnswerEvent]:
    return list(map(AnswerEvent._make, from_json(answers)))


def _fields(each: Question) -> tuple[Any, ...]:
    rest = each.context, each.reads, each.repeats, each.twins, each.audit, each.against
    return (each.type, each.options) if rest == _USUAL else (each.type, each.options, *rest)


def _check(name: str, options: list[int], number: int, *rest: Any) -> PlacedCheck:
    return PlacedCheck(question_type(name)(tuple(options), attention=number), *rest)


def _question(fields: list[Any]) -> Question:
    name, options, *rest = fields
    if rest:
        rest = [tuple(each) if isinstance(each, list) else each for each in rest]
    question: Question = question_type(name)(tuple(options), *rest)
    return question
