"""Reading an exported study back, with every line checked against those before it."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from hustings.designs.answers import Answers
from hustings.designs.base import Design, Json
from hustings.designs.paper import Form, Paper, Slot, pack
from hustings.formats.export import CHOICE_OF_SIGN, FORMS, MARKS, READS
from hustings.schemas.common import explain
from hustings.schemas.export import (
    AnnotatorLine,
    AuditLine,
    CandidateLine,
    ComparisonLine,
    ContextLine,
    EndLine,
    ExportedBallot,
    Line,
    StudyLine,
)
from hustings.schemas.fields import check_fields
from hustings.schemas.problem import Problem
from hustings.stats.leaderboard.tally import RECORD, ZERO

_LINE: TypeAdapter[Line] = TypeAdapter(Line)
_ORDER = [StudyLine, ContextLine, CandidateLine, AuditLine, AnnotatorLine, ComparisonLine, EndLine]
_RUN_BYTES = 2**20
_LINE_BYTES = 2**28
_SIGNS = {None: 0} | {name: sign for sign, name in CHOICE_OF_SIGN.items()}

Run = list[tuple[int, Any]]
"""Lines of one type that follow each other, each with its number in the file."""


def damaged(detail: str) -> Problem:
    return Problem(422, "invalid_export", detail)


def read_runs(file: IO[bytes]) -> Iterator[Run]:
    """All lines but the last, in runs of about a megabyte."""
    run: Run = []
    count = size = stage = 0
    for number, data in enumerate(iter(lambda: file.readline(_LINE_BYTES), b""), 1):
        if not (data := data.removeprefix(BOM_UTF8).strip()):
            continue
        try:
            line = _LINE.validate_json(data)
        except ValidationError as error:
            raise damaged(
                f"Line {number} is not part of a Hustings export: {explain(error.errors())}"
            ) from None
        count, reached, stage = count + 1, stage, _ORDER.index(type(line))
        if stage < reached or (stage == 0) != (count == 1) or reached == len(_ORDER) - 1:
            raise damaged(f"Line {number}, of type {line.type!r}, is out of order.")
        if run and (stage != reached or size > _RUN_BYTES):
            yield run
            run, size = [], 0
        run.append((number, line))
        size += len(data)
    if not run or not isinstance(end := run[0][1], EndLine):
        raise damaged("The export is cut short: it has no `end` line.")
    if end.lines != count:
        raise damaged(f"The export has {count} lines, but its `end` line says {end.lines}.")


@dataclass
class Translator:
    """Turns the lines that follow the catalog into rows of the tables, and counts what it has seen."""

    design: Design
    position: int
    annotators: int = 0
    answers: int = 0
    arrivals: int = 0
    _people: dict[str, int] = field(default_factory=dict)
    _audits: dict[int, Json] = field(default_factory=dict)
    _chunks: int = 0

    def rows(self, run: Run) -> dict[str, list[Json]]:
        """By the name of their table, without their study."""
        rows: dict[str, list[Json]] = {"audits": [], "annotators": [], "ballots": [], "comparisons": []}
        records = []
        for number, line in run:
            try:
                if isinstance(line, AuditLine):
                    rows["audits"].append(self._audit(line))
                elif isinstance(line, AnnotatorLine):
                    rows["annotators"].append(self._annotator(line))
                    rows["ballots"] += [self._ballot(line, *each) for each in enumerate(line.ballots)]
                else:
                    records.append(self._comparison(line))
            except KeyError as error:
                raise damaged(f"Line {number} names {error}, which no earlier line has.") from None
            except (ValueError, Problem) as error:
                raise damaged(f"Line {number}: {error}") from None
        if records:
            rows["comparisons"].append(
                {"chunk": self._chunks, "records": np.array(records, RECORD).tobytes()}
            )
            self._chunks += 1
        self._rehearse(rows["ballots"], run)
        return rows

    def _number(self, candidate: str | None) -> int:
        return -1 if candidate is None else self.design.catalog.numbers[candidate]

    def _audit(self, line: AuditLine) -> Json:
        if line.number in self._audits or any(each["ended_at"] is None for each in self._audits.values()):
            raise ValueError("this audit repeats a number, or follows one that has not ended.")
        row = self._audits[line.number] = line.model_dump(exclude={"type"}) | {
            "members": list(map(self._number, line.members))
        }
        return row

    def _annotator(self, line: AnnotatorLine) -> Json:
        if line.id in self._people or line.number < self.arrivals:
            raise ValueError(f"annotator {line.id!r} repeats an id, or has a number out of order.")
        self._people[line.id], self.arrivals = line.number, line.number + 1
        self.annotators += bool(line.ballots and line.ballots[0].slots[0].position)
        row = {name: getattr(line, name) for name in ("number", "id", "client", "excluded", "created_at")}
        return row | {"fields": check_fields(self.design.settings, line.fields)}

    def _ballot(self, person: AnnotatorLine, number: int, ballot: ExportedBallot) -> Json:
        contexts = self.design.catalog.context_numbers
        slots = [
            Slot(
                FORMS.index(each.form),
                self._number(each.left),
                self._number(each.right),
                -1 if each.context is None else contexts[each.context],
                READS.index(each.reads),
                -1 if each.audit is None else self._audits[each.audit]["number"],
                MARKS.index(each.choice or "blank"),
                each.strong,
                each.value,
                each.seconds,
                each.position,
            )
            for each in ballot.slots
        ]
        paper = Paper(slots, ballot.draw, tuple(map(self._number, ballot.committee)))
        filled = [slot.position > 0 for slot in slots]
        if filled != sorted(filled, reverse=True) or not (paper.complete or ballot is person.ballots[-1]):
            raise ValueError(f"ballot {ballot.id} has a blank before a later answer.")
        asked = Form.PAIR if self.design.real_pairs else Form.DIRECTION
        for slot in slots:
            unpaired = slot.form == Form.PAIR and (min(slot.left, slot.right) < 0 or slot.left == slot.right)
            if unpaired or slot.form not in (asked, Form.PICK, Form.ECHO):
                raise ValueError(f"ballot {ballot.id} has a question that this study cannot ask.")
        position = max(slot.position for slot in slots)
        self.position, self.answers = max(self.position, position), self.answers + paper.answered
        return {
            "id": ballot.id,
            "annotator": person.number,
            "number": number,
            "position": position,
            "issued_at": ballot.issued_at,
            "updated_at": ballot.updated_at,
            "committee": paper.committee or None,
            "slots": pack(slots),
            "draw": ballot.draw,
        }

    def _comparison(self, line: ComparisonLine) -> tuple[int, int, int, int, float]:
        if (line.choice if line.right else line.value) is None or line.left == line.right:
            raise ValueError("a comparison needs two candidates and `choice`, and a rating needs `value`.")
        left, right = self._number(line.left), self._number(line.right)
        who = -1 if line.annotator is None else self._people[line.annotator]
        value = np.nan if line.value is None else line.value
        return who, left, right if line.right else ZERO, _SIGNS[line.choice], value

    def _rehearse(self, ballots: list[Json], run: Run) -> None:
        """Tally the ballots, since only the design can tell whether each `draw` is one of its own."""
        if not ballots:
            return
        answers = Answers.issued(*([row[name] for row in ballots] for name in ("annotator", "slots", "draw")))
        try:
            with np.errstate(invalid="raise", divide="raise", over="raise"):
                self.design.tally(1, self.design.estimator(1)).add(answers)
        except (ValueError, IndexError, FloatingPointError):
            raise damaged(f"A ballot in lines {run[0][0]} to {run[-1][0]} has a damaged `draw`.") from None
