"""All that a study holds, read piece by piece from one snapshot."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection

from hustings.designs.base import Design
from hustings.questions.base import Question, Reply
from hustings.questions.pair import Pair
from hustings.questions.paper import AnswerEvent
from hustings.questions.rating import Rating
from hustings.questions.readings import STANDING
from hustings.stats.leaderboard.tally import ZERO
from hustings.store import annotators, ballots, imported, imports, texts, translations
from hustings.store.ballots import BallotRecord
from hustings.store.rows import AnyRow
from hustings.store.studies import StudyRecord
from hustings.store.texts import Script, Wording, Words

CHOICE_OF_SIGN = {1: "left", -1: "right", 0: "tie", imports.BOTH_BAD: "both_bad"}
_MOST_HELD = 2**26  # bytes of texts, past which a snapshot starts afresh


class LogEntry(NamedTuple):
    """One answer, live or imported. A live one has a `ballot`, and an imported one a `source`."""

    person: AnyRow | None
    question: Question
    answer: AnswerEvent
    wording: Wording
    counts: bool  # it stood at the position where the study's results stop
    stands: bool  # it has not been revised since
    ballot: BallotRecord | None = None
    source: AnyRow | None = None
    details: Mapping[str, Any] = {}  # of an imported one: see `Details.rows`. Its `context` is a name.


@dataclass
class Snapshot:
    connection: Connection
    study: StudyRecord
    design: Design
    _scripts: dict[Wording, Script] = field(default_factory=dict)
    _originals: dict[int, dict[int, Words]] = field(default_factory=dict)  # by wording, and then by subject
    _held: int = 0  # bytes in those

    def words(self, subjects: Collection[int], wording: Wording) -> Script:
        """With those of the `subjects` that the study has, and any others that were asked for lately."""
        if self._held > _MOST_HELD:
            self._scripts, self._originals, self._held = {}, {}, 0
        if (script := self._scripts.get(wording)) is None:
            translated = translations.load(self.connection, self.study.key, *wording)
            shared = self._originals.setdefault(wording.number, {})
            script = self._scripts[wording] = Script(shared, translated, wording.language)
            self._held += translations.size(translated)
        if missing := [each for each in subjects if each not in script.words]:
            found = texts.load(self.connection, self.study.key, missing, wording.number)
            self._originals[wording.number].update(found)
            self._held += sum(map(Words.size, found.values()))
        return script

    def annotators(self) -> Iterator[tuple[AnyRow, Iterator[BallotRecord]]]:
        """Each annotator's row, with their ballots. Use those up before going on."""
        by_owner = groupby(ballots.every(self.connection, self.study), attrgetter("annotator"))
        owner, theirs = next(by_owner, (None, iter(())))
        for person in annotators.every(self.connection, self.study):
            yield person, theirs if owner == person.number else iter(())
            if owner == person.number:
                owner, theirs = next(by_owner, (None, iter(())))

    def entries(self) -> Iterator[LogEntry]:
        """Every answer that stands, or stood when the study closed: the live ones, and then the imported."""
        counted = self.study.counted
        for person, theirs in self.annotators():
            for ballot in theirs:
                questions, wording = ballot.paper.questions, Wording(ballot.wording)
                for answer, until in ballot.paper.history():
                    counts, stands = answer.position <= counted < until, until == STANDING
                    if ballot.languages:
                        wording = Wording(ballot.wording, ballot.language(answer.position))
                    if counts or stands:
                        question = questions[answer.place]
                        yield LogEntry(person, question, answer, wording, counts, stands, ballot)
        for source in imports.finished(self.connection, self.study):
            yield from self.imported(source)

    def imported(self, source: AnyRow) -> Iterator[LogEntry]:
        counts, catalog = source.position <= self.study.counted, self.design.catalog
        wording = Wording(source.wording)
        position, created_at = source.position, source.created_at
        for answers in imports.stored(self.connection, self.study, source.number):
            records, contexts = answers.records, catalog.context[answers.records["left"]]
            if self.design.rules.needs_responses:
                contexts = imported.context_numbers(answers.details, catalog)
            people = annotators.by_number(self.connection, self.study, set(records["annotator"].tolist()))
            rows = zip(records.tolist(), contexts.tolist(), answers.details.rows(), strict=True)
            for (number, left, right, sign, value), context, details in rows:
                question: Question = Pair((left, right), context)
                reply: Reply = {"choice": CHOICE_OF_SIGN[sign]} | (
                    {} if math.isnan(value) else {"value": value}
                )
                if right == ZERO:
                    question, reply = Rating((left,), context), {"rating": value}
                answer = AnswerEvent(0, reply, position, created_at, 0)
                yield LogEntry(
                    people.get(number), question, answer, wording, counts, True, None, source, details
                )
