"""The lines of an export that follow its catalog, as rows of the tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from operator import itemgetter

import numpy as np
from pydantic import ValidationError
from pydantic_core import to_json

from hustings.designs.base import Design
from hustings.formats.ballots import option_places
from hustings.formats.checks import CheckReader
from hustings.formats.restore.lines import Rows, Run, damaged, naming_line
from hustings.questions.base import SKIP, Json, Question, question_type
from hustings.questions.paper import MOST_QUESTIONS, AnswerEvent, Paper
from hustings.questions.pick import Pick
from hustings.questions.readings import Readings
from hustings.schemas import export
from hustings.schemas.ballot import Answer
from hustings.schemas.check import CheckLine
from hustings.schemas.common import explain
from hustings.schemas.fields import check_fields
from hustings.stats.leaderboard.details import Answers, Details
from hustings.stats.leaderboard.tally import ANONYMOUS, RECORD, ZERO
from hustings.store import ballots, imports, rows, slots
from hustings.store.annotators import Consent
from hustings.store.ballots import BallotRecord
from hustings.store.log import UNKNOWN_PERSON
from hustings.store.snapshot import CHOICE_OF_SIGN

_Record = tuple[int, int, int, int, float]
_SIGNS = {None: 0} | {name: sign for sign, name in CHOICE_OF_SIGN.items()}
_TABLES = "checks", "audits", "annotators", "ballots", "proposals", "imports", "comparisons"
_HOW_DRAWN = "reads", "repeats", "twins", "audit", "against"
_EVENT_FIELDS = itemgetter("question", "answer", "position", "at", "seconds")


def _given(answer: bytes) -> Json:
    try:
        return Answer.model_validate_json(answer).given()
    except ValidationError as error:
        raise ValueError(f"an `answer` is damaged: {explain(error.errors())}") from None


def _are_twins(twins: Sequence[int], size: int) -> bool:
    """Whether they fit `Question.twins`, in a question with so many options."""
    return len(twins) == size and all(
        first <= one and twins[first] == first for one, first in enumerate(twins)
    )


@dataclass
class LogReader:
    design: Design
    head: export.StudyLine
    _totals: Json = field(
        default_factory=lambda: dict.fromkeys(
            ["position", "arrivals", "annotators", "answers", "uncounted"], 0
        )
    )
    _people: dict[str, int] = field(default_factory=dict)
    _audits: dict[int, Json] = field(default_factory=dict)
    _latest: BallotRecord | None = None
    _proposals: int = 0
    _import: int = 0
    _import_counts: bool = True
    _chunks: int = 0
    imported_people: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._checks, self._given = CheckReader(self.design.settings), lru_cache(4_096)(_given)

    def rows(self, run: Run) -> Rows:
        found: Rows = {name: [] for name in _TABLES}
        papers, records = list[BallotRecord](), dict[int, list[tuple[_Record, Json]]]()
        for number, line in run:
            with naming_line(number):
                if isinstance(line, CheckLine):
                    found["checks"].append(self._checks.row(line))
                elif isinstance(line, export.AuditLine):
                    found["audits"].append(self._audit(line))
                elif isinstance(line, export.AnnotatorLine):
                    row, theirs = self._annotator(line)
                    found["annotators"].append(row)
                    papers += theirs
                elif isinstance(line, export.BallotLine):
                    papers.append(self._ballot(line))
                elif isinstance(line, export.ProposalLine):
                    found["proposals"].append(self._proposal(line))
                elif isinstance(line, export.ImportLine):
                    found["imports"].append(self._begin_import(line))
                else:
                    if not self._import:  # format 1 does not tell its imports apart
                        only = export.ImportLine(
                            type="import", number=1, created_at=self.head.created_at, position=0
                        )
                        found["imports"].append(self._begin_import(only))
                    records.setdefault(self._import, []).append((self._comparison(line), dict(vars(line))))
        found["ballots"] = [ballots.row(each, self.design.settings) for each in papers]
        for source, some in records.items():
            answers = Answers(
                np.array([each for each, _ in some], RECORD), Details.of_rows([each for _, each in some])
            )
            self._chunks += 1
            found["comparisons"].append(
                {"chunk": self._chunks, "import_number": source, **imports.packed(answers)}
            )
        if papers:
            self._rehearse(papers, found["ballots"], run)
        return found

    def columns(self) -> Json:
        """The study's own, once all lines are read."""
        head, position = self.head, max(self.head.position, self._totals["position"])
        cutoff = (
            None if head.status == "open" else position if head.cutoff is None else min(head.cutoff, position)
        )
        kept = {name: getattr(head, name) for name in ("status", "created_at", "exclusions")}
        kept |= {"check_count": len(self._checks), "void_checks": self._checks.void}
        return self._totals | kept | {"position": position, "cutoff": cutoff, "next_import": self._import + 1}

    def _number(self, candidate: str | None) -> int:
        return -1 if candidate is None else self.design.catalog.numbers[candidate]

    def _context(self, name: str | None) -> int:
        return -1 if name is None else self.design.catalog.context_numbers[name]

    def _audit(self, line: export.AuditLine) -> Json:
        if line.number in self._audits or any(each["ended_at"] is None for each in self._audits.values()):
            raise ValueError("this audit repeats a number, or follows one that has not ended.")
        row = self._audits[line.number] = line.model_dump(exclude={"type"}) | {
            "members": list(map(self._number, line.members))
        }
        return row

    def _annotator(self, line: export.AnnotatorLine) -> tuple[Json, list[BallotRecord]]:
        if line.id in self._people or line.number < self._totals["arrivals"]:
            raise ValueError(f"annotator {line.id!r} repeats an id, or has a number out of order.")
        self._people[line.id], self._totals["arrivals"], self._latest = line.number, line.number + 1, None
        row = vars(line) | rows.named(line.id) | {"imported": False}
        del row["type"], row["ballots"]
        row["consent"] = line.consent and Consent(**dict(line.consent))
        theirs = []
        if line.ballots:
            translator = slots.SlotTranslator(self.design.settings)
            theirs = [self._slot_ballot(line.number, each, translator) for each in line.ballots]
            row |= {"arrived_at": theirs[0].issued_at, "place_until": translator.place_until}
        return row | {"fields": check_fields(self.design.settings, line.fields)}, theirs

    def _slot_ballot(
        self, annotator: int, ballot: export.SlotBallot, translator: slots.SlotTranslator
    ) -> BallotRecord:
        """A ballot of format 1."""
        stored = [
            slots.Slot(
                slots.FORMS.index(each.form),
                self._number(each.left),
                self._number(each.right),
                self._context(each.context),
                slots.READS.index(each.reads),
                -1 if each.audit is None else each.audit,
                slots.MARKS.index(each.choice),
                each.strong,
                each.value,
                each.seconds,
                each.position,
            )
            for each in ballot.slots
        ]
        paper = translator.paper(
            stored, list(map(self._number, ballot.committee)), ballot.draw, ballot.issued_at
        )
        self._check_questions(ballot.id, paper)
        for place, reply, *_ in paper.answers:
            if reply != SKIP:
                paper.questions[place].check(reply, self.design.settings)
        return self._counted(BallotRecord(ballot.id, annotator, ballot.issued_at, 0, None, False, paper))

    def _ballot(self, line: export.BallotLine) -> BallotRecord:
        if (annotator := self._people[line.annotator]) != self._totals["arrivals"] - 1:
            raise ValueError(f"ballot {line.id} does not follow its annotator.")
        number = self._latest.paper.number + 1 if self._latest else 0
        paper = Paper(list(map(self._question, line.questions)), line.draw, number, line.is_final)
        self._check_questions(line.id, paper)
        paper = self._checks.put_on(paper, line.checks)
        answers, settings = [], self.design.settings
        for place, answer, position, at, seconds in map(_EVENT_FIELDS, line.answers):
            if place not in paper.shown:
                raise ValueError(f"ballot {line.id} has an answer to a question that it does not show.")
            question = paper.question(place)
            places = partial(option_places, self.design, line.id, question)
            reply = question.validate(self._given(to_json(answer)), settings, places)
            answers.append(AnswerEvent(place, reply, position, at, seconds))
        paper.answers = answers
        return self._counted(
            BallotRecord(
                line.id,
                annotator,
                line.issued_at,
                line.wording,
                None,
                line.reissued,
                paper,
                line.languages,
                line.timed,
            )
        )

    def _question(self, line: export.ExportedQuestion) -> Question:
        options = tuple(map(self.design.catalog.numbers.__getitem__, line["options"]))
        how_drawn = {name: each for name, each in line.items() if name in _HOW_DRAWN}
        question: Question = question_type(line["type"])(
            options, self._context(line.get("context")), **how_drawn
        )
        return question

    def _check_questions(self, ballot: str, paper: Paper) -> None:
        has_contexts, has_grown = bool(self.design.catalog.context_ids), self.head.at_closing is not None
        for place, each in enumerate(paper.questions):
            size, is_audit = len(each.options), each.audit in self._audits and each.type == Pick.type
            fits = (
                (is_audit or (each.audit < 0 and self.design.can_ask(each)))
                and (not size or min(each.options) >= 0)
                and (not has_grown or self._was_there_at_closing(each.options, each.context))
                and (each.context >= 0) == (has_contexts and size > 0)
                and (not each.reads or max(each.reads) < size)
                and (not each.twins or _are_twins(each.twins, size))
                and each.repeats < paper.serial(place)
                and place < MOST_QUESTIONS
            )
            if not fits or not paper.shown:
                raise ValueError(f"ballot {ballot} has a question that this study cannot ask.")

    def _was_there_at_closing(self, candidates: Sequence[int], context: int = -1) -> bool:
        then = self.head.at_closing
        return then is None or (max(candidates, default=-1) < then[0] and context < then[1])

    def _counted(self, ballot: BallotRecord) -> BallotRecord:
        """Add it to the totals, if its answers are in order."""
        paper, totals = ballot.paper, self._totals
        positions, answered = [each.position for each in paper.answers], paper.answered
        in_order = [each.place for each in paper.standing()] == paper.shown[
            : paper.progress
        ] and positions == sorted(positions)
        if not in_order or 0 in positions or (self._latest and not self._latest.paper.complete):
            raise ValueError(
                f"ballot {ballot.id} has a blank before a later answer, or answers out of order."
            )
        totals["position"] = max([totals["position"], *positions])
        totals["annotators"] += bool(answered and not paper.number)
        totals["answers"] += answered
        if self.head.status == "closed" and self.head.cutoff is not None:
            totals["uncounted"] += paper.answered_after(self.head.cutoff)
        self._latest = ballot
        return ballot

    def _proposal(self, line: export.ProposalLine) -> Json:
        if line.status != "rejected" and (line.status == "approved") != (line.candidate is not None):
            raise ValueError("an approved proposal names its `candidate`, and a pending one does not.")
        self._proposals += 1
        return line.model_dump(exclude={"type"}) | {
            "number": self._proposals - 1,
            "annotator": self._people[line.annotator],
            "candidate": line.candidate and self._number(line.candidate),
        }

    def _begin_import(self, line: export.ImportLine) -> Json:
        if line.number <= self._import:
            raise ValueError("this import has a number out of order.")
        self._import, self._totals["position"] = line.number, max(self._totals["position"], line.position)
        self._import_counts = not line.automatic and (
            self.head.cutoff is None or line.position <= self.head.cutoff
        )
        return line.model_dump(exclude={"type"})

    def _comparison(self, line: export.ComparisonLine) -> _Record:
        if (line.choice if line.right else line.value) is None or line.left == line.right:
            raise ValueError("a comparison needs two candidates and `choice`, and a rating needs `value`.")
        who = ANONYMOUS if line.annotator is None else self._people[line.annotator]
        self.imported_people.add(who)
        right, value = (
            self._number(line.right) if line.right else ZERO,
            np.nan if line.value is None else line.value,
        )
        sides = self._number(line.left), self._number(line.right)
        if self._import_counts and not self._was_there_at_closing(sides):
            raise ValueError("this comparison names a candidate that was added after it.")
        return who, sides[0], right, _SIGNS[line.choice], value

    def _rehearse(self, papers: list[BallotRecord], stored: list[Json], run: Run) -> None:
        """Tally the ballots, since only the design can tell whether each `draw` is one of its own."""

        def skipped_to_the_end(paper: Paper) -> bytes:
            skips = [AnswerEvent(place, SKIP, 1, 0, 0) for place in paper.shown]
            return replace(paper, answers=skips).readings(self.design.settings)

        packed = [
            row["readings"] if each.paper.complete else skipped_to_the_end(each.paper)
            for each, row in zip(papers, stored, strict=True)
        ]
        owners, draws = [each.annotator for each in papers], [each.paper.draw for each in papers]
        readings = Readings.gather(owners, packed, draws, [UNKNOWN_PERSON] * len(papers))
        try:
            with np.errstate(invalid="raise", divide="raise", over="raise"):
                self.design.tally(1, self.design.estimator(1)).add(readings.at(2**62), self.design)
        except (ValueError, IndexError, FloatingPointError):
            raise damaged(f"A ballot in lines {run[0][0]} to {run[-1][0]} has a damaged `draw`.") from None
