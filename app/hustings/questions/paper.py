"""A ballot paper: its questions, which never change, and its answers, which only grow."""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from hustings.questions.base import Json, Question, Reading, Reply, is_skip
from hustings.questions.check import PlacedCheck
from hustings.questions.readings import (
    CHOICES,
    FOR_LEFT,
    FOR_RIGHT,
    OWN_PART,
    SHARED_PART,
    STANDING,
    ReadingKind,
)
from hustings.questions.readings import MOST_QUESTIONS as MOST_QUESTIONS
from hustings.schemas import limits
from hustings.schemas.problem import Problem, invalid
from hustings.schemas.study import Settings

_CODES = {choice: code for code, choice in enumerate(CHOICES)}
_BOTH = FOR_LEFT | FOR_RIGHT
_place = attrgetter("place")


class AnswerEvent(NamedTuple):
    """An answer as the log has it. A later one to the same question supersedes it."""

    place: int  # of its question on the paper
    reply: Reply
    position: int  # in the study's log
    at: float
    seconds: float  # that it took


@dataclass(slots=True)
class Paper:
    """Attention checks stand apart from the design's `questions`, at the places after them. They are shown
    and answered like the rest, and are no part of its `history`, its readings or the count of its answers.
    """

    questions: Sequence[Question]
    draw: bytes = b""  # whatever else the design drew or drew with, in its own layout
    number: int = 0  # among the annotator's papers
    is_final: bool = False  # it leaves nothing more to ask them
    answers: Sequence[AnswerEvent] = ()
    shown: Sequence[int] = ()  # the places of the questions that the annotator sees; found if not given
    checks: Sequence[PlacedCheck] = ()  # in the order of their turns

    def __post_init__(self) -> None:
        if not self.shown:
            self.shown = shown = [place for place, each in enumerate(self.questions) if each.is_shown]
            for place, check in enumerate(self.checks, len(self.questions)):
                shown.insert(check.turn, place)

    def with_checks(self, checks: Sequence[PlacedCheck]) -> "Paper":
        return replace(self, checks=checks, shown=()) if checks else self

    def question(self, place: int) -> Question:
        """One of its `questions`, or a check's."""
        if self.checks and place >= len(self.questions):
            return self.checks[place - len(self.questions)].question
        return self.questions[place]

    def _but_checks(self, answers: Sequence[AnswerEvent]) -> Sequence[AnswerEvent]:
        return [each for each in answers if each.place < len(self.questions)] if self.checks else answers

    def serial(self, place: int) -> int:
        """A number for a question, unique among the annotator's."""
        return self.number * MOST_QUESTIONS + place

    def standing(self, position: float = math.inf) -> list[AnswerEvent]:
        """The latest answer to each question at that position of the log, in the questions' order."""
        return list({each.place: each for each in self.answers if each.position <= position}.values())

    @property
    def progress(self) -> int:
        """How many of the questions that it shows have an answer."""
        return len(set(map(_place, self.answers)))

    @property
    def answered(self) -> int:
        """Likewise, without checks."""
        return len(set(map(_place, self._but_checks(self.answers))))

    @property
    def complete(self) -> bool:
        return self.progress == len(self.shown)

    @property
    def has_opinion(self) -> bool:
        """Some answer was not a skip."""
        return bool(self.answers) and not all(is_skip(each.reply) for each in self._but_checks(self.answers))

    def answered_after(self, position: int) -> int:
        """How many questions had no answer yet at that position of the log, and have one now."""
        return self.answered - len(self._but_checks(self.standing(position)))

    def completed_at(self) -> float:
        return last.at if (last := self._last_answer()) else math.inf

    def _last_answer(self) -> AnswerEvent | None:
        """The one that completed it."""
        return next((each for each in self.answers if each.place == self.shown[-1]), None)

    def marks(self, settings: Settings, void: Container[int], position: float = math.inf) -> dict[int, bool]:
        """Whether each check that is not `void` was passed, by number, if it was complete by that position.

        They are marked once, as they stood at its last answer. So a slip can be put right until then, and
        no revision can try one answer after another to see what happens.
        """
        last = self._last_answer() if self.checks else None
        if last is None or last.position > position:
            return {}
        replies = {each.place: each.reply for each in self.standing(last.position)}
        return {
            check.question.attention: check.is_passed(replies[place], settings)
            for place, check in enumerate(self.checks, len(self.questions))
            if check.question.attention not in void
        }

    def replies(
        self, answers: Sequence[Json], settings: Settings, places: Callable[[Question], Mapping[str, int]]
    ) -> list[Reply]:
        """Validate answers that count from the first question. An empty one leaves a stored one as it is."""
        if len(answers) > len(self.shown):
            raise invalid(
                f"There are {len(answers)} answers, but the ballot has {len(self.shown)} questions."
            )
        replies: list[Reply] = []
        answered = self.progress
        for index, (place, given) in enumerate(zip(self.shown, answers, strict=False)):
            question = self.question(place)
            try:
                is_kept = index < answered and not given
                replies.append(
                    {} if is_kept else question.validate(given, settings, partial(places, question))
                )
            except ValueError as error:
                raise invalid(f"answers.{index}: {error}") from None
        return replies

    def with_replies(
        self, replies: Sequence[Reply], position: int, now: float, since: float, revise: bool
    ) -> "Paper":
        """The paper once those `replies` that are news are entered at that position, or itself if none is.

        New answers share the time `since` the ballot was last touched. A revision keeps its first answer's.
        """
        events, standing = list(self.answers), self.standing()
        for index, (old, reply) in enumerate(zip(standing, replies, strict=False)):
            if reply and reply != old.reply:
                if not revise:
                    raise Problem(
                        409, "already_answered", f"Question {index + 1} already has a different answer."
                    )
                events.append(AnswerEvent(old.place, reply, position, now, old.seconds))
        if len(events) > len(self.answers):
            self._check_revisable(len(events) - len(standing), now)
        if new := replies[len(standing) :]:
            seconds = round(max(now - since, 0) / len(new), 4)
            for place, reply in zip(self.shown[len(standing) :], new, strict=False):
                events.append(AnswerEvent(place, reply, position, now, seconds))
        if len(events) == len(self.answers):
            return self
        return Paper(self.questions, self.draw, self.number, self.is_final, events, self.shown, self.checks)

    def _check_revisable(self, revisions: int, now: float) -> None:
        if now > self.completed_at() + limits.REVISION_SECONDS:
            detail = (
                f"Answers can be revised for {limits.REVISION_SECONDS} seconds after a ballot's last one."
            )
            raise Problem(409, "too_late_to_revise", detail)
        if revisions > limits.REVISIONS:
            raise Problem(409, "too_many_revisions", f"A ballot takes at most {limits.REVISIONS} revisions.")

    def history(self) -> Iterator[tuple[AnswerEvent, int]]:
        """Every answer by its question, with the position of the one that superseded it, or `STANDING`.

        A question that is not shown has an empty answer from when the annotator passed it.
        """
        by_place: dict[int, list[AnswerEvent]] = {}
        for event in (answers := self._but_checks(self.answers)):
            by_place.setdefault(event.place, []).append(event)
        passed = answers[0] if answers else None
        for place in range(len(self.questions)):
            if events := by_place.get(place):
                passed = event = events[0]
                for later in events[1:]:
                    yield event, later.position
                    event = later
                yield event, STANDING
            elif passed is None or place in self.shown:
                return
            else:
                yield AnswerEvent(place, {}, passed.position, passed.at, 0), STANDING

    def readings(self, settings: Settings) -> bytes:
        """Rows of `readings.ROW`."""
        rows: list[bytes] = []
        first_serial, last = self.serial(0), len(self.questions) - 1
        for (place, reply, position, _, seconds), until in self.history():
            question = self.questions[place]
            origin = first_serial + place if question.repeats < 0 else question.repeats
            shared = SHARED_PART.pack(
                bool(reply), place == last, place, origin, question.context, question.audit,
                _CODES[reply.get("choice")], "strong" in reply, seconds, position, until,
            )  # fmt: skip
            options, reads, first = (*question.options, -1), question.reads, True
            for kind, left, right, outcome, value in _readings(question, reply, settings):
                sides = _BOTH if reads is None else FOR_LEFT * (left in reads) | FOR_RIGHT * (right in reads)
                own = OWN_PART.pack(kind, options[left], options[right], outcome, value, sides, first)
                rows += own, shared
                first = False
        return b"".join(rows)


def count_marks(papers: Iterable[Paper], settings: Settings, void: Container[int]) -> tuple[int, int]:
    """How many of their checks were passed, and how many failed."""
    marks = [mark for each in papers for mark in each.marks(settings, void).values()]
    return sum(marks), marks.count(False)


def is_past_allowance(papers: Iterable[Paper], settings: Settings, void: Container[int]) -> bool:
    """Whether one annotator's papers hold more failed checks than the study allows.

    Whoever is excluded and past it is screened out.
    """
    most = settings.max_failed_checks
    return most is not None and count_marks(papers, settings, void)[1] > most


def _readings(question: Question, reply: Reply, settings: Settings) -> Sequence[Reading]:
    if question.repeats >= 0:
        return [Reading(ReadingKind.REPEAT, place) for place in range(len(question.options))]
    if len(question.options) < question.fewest_options:
        return [Reading(ReadingKind.NOTHING)]
    return question.readings(reply, settings)
