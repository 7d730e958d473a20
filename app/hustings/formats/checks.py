"""Attention checks in an export: the checks themselves, and where they stand on ballots."""

from collections.abc import Sequence

from hustings.designs.attention import fitted
from hustings.questions.base import Json, question_type
from hustings.questions.check import PlacedCheck
from hustings.questions.paper import Paper
from hustings.schemas import limits
from hustings.schemas.check import CheckLine, ExportedCheck, NewCheck
from hustings.schemas.common import normal_id
from hustings.schemas.study import Settings
from hustings.store import checks
from hustings.store.checks import CheckRecord


def check_line(check: CheckRecord, void: bool) -> Json:
    return {"type": "check", **checks.row(check)["content"], "retired": check.retired, "void": void}


def placements(paper: Paper, written: Sequence[CheckRecord]) -> list[Json] | None:
    """A ballot line's `checks`."""
    return [
        {"id": written[question.attention].content.id, "options": question.options, "turn": turn}
        for question, turn, *_ in paper.checks
    ] or None


class CheckReader:
    """Its methods raise `ValueError`, `KeyError` or a `Problem` for a damaged line."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._read: dict[str, CheckRecord] = {}
        self.void: list[int] = []  # their numbers

    def __len__(self) -> int:
        return len(self._read)

    def row(self, line: CheckLine) -> Json:
        content = NewCheck(**{name: getattr(line, name) for name in NewCheck.model_fields})
        # The study may have gained candidates and contexts since the check was written.
        content = fitted(content, self._settings, candidates=0, contexts=content.prompt is not None)
        if normal_id(line.id) in self._read or len(self) == limits.CHECKS:
            raise ValueError(f"the check {line.id!r} repeats an id, or is one too many.")
        record = self._read[normal_id(line.id)] = CheckRecord(len(self), line.retired or line.void, content)
        if line.void:
            self.void.append(record.number)
        return checks.row(record)

    def put_on(self, paper: Paper, lines: Sequence[ExportedCheck]) -> Paper:
        turns = [each.turn for each in lines]
        if turns != sorted(set(turns)) or max(turns, default=-1) >= len(paper.shown) + len(turns):
            raise ValueError("the `turn`s of a ballot's checks must rise, and lie among its questions.")
        return paper.with_checks(list(map(self._placed, lines)))

    def _placed(self, line: ExportedCheck) -> PlacedCheck:
        number, _, check = self._read[normal_id(line.id)]
        ask, shown = question_type(self._settings.ask), set(line.options)
        if not (
            ask.fewest_options <= len(shown) == len(line.options)
            and {check.best, check.worst} - {None} <= shown <= set(range(len(check.options)))
        ):
            raise ValueError(f"the check {line.id!r} cannot be shown with these `options`.")
        return PlacedCheck.of(check, ask(tuple(line.options), attention=number), line.turn)
