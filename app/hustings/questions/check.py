"""An attention check as it stands on a paper: a question of the study's own type, with a known answer."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hustings.questions.base import Question, Reply, question_type
from hustings.schemas.check import NewCheck
from hustings.schemas.study import Settings


class PlacedCheck(NamedTuple):
    """It holds its solution, so that marking it needs nothing else."""

    question: Question  # its `options` are places among the check's own
    turn: int  # its place among all the questions that the annotator sees
    best: int | None  # places in the question as it is shown
    worst: int | None
    ratings: Sequence[int] | None

    @classmethod
    def of(cls, check: NewCheck, question: Question, turn: int) -> "PlacedCheck":
        best, worst = (
            None if each is None else question.options.index(each) for each in (check.best, check.worst)
        )
        return cls(question, turn, best, worst, check.ratings)

    @property
    def lead(self) -> int:
        """The place that someone who chooses by position must choose to pass, or else must avoid."""
        if self.best is not None:
            return self.best
        return len(self.question.options) - 1 - (self.worst or 0)

    def is_passed(self, reply: Reply, settings: Settings) -> bool:
        """A skip fails, and so does a tie with the best or the worst."""
        if self.ratings:
            return reply.get("rating") in self.ratings
        wins = {
            (each.left, each.right) if each.outcome > 0 else (each.right, each.left)
            for each in self.question.readings(reply, settings)
            if each.outcome
        }
        return wins.issuperset(self._needed_wins())

    def _needed_wins(self) -> Iterator[tuple[int, int]]:
        for other in self.question.visible:
            if self.best is not None and other != self.best:
                yield self.best, other
            if self.worst is not None and other != self.worst:
                yield other, self.worst

    def chance(self, settings: Settings) -> float:
        """That a guess passes."""
        if self.ratings:
            return len(set(self.ratings)) / len(settings.ratings)
        return 1 / math.perm(len(self.question.options), (self.best is not None) + (self.worst is not None))

    def passing_reply(self, settings: Settings) -> Reply:
        if self.ratings:
            return {"rating": self.ratings[0]}
        scores = np.linspace(0.5, -0.5, len(self.question.options))
        for place, score in (self.best, 1), (self.worst, -1):
            if place is not None:
                scores[place] = score
        reply: Reply = question_type(self.question.type).reply(scores, settings)
        return reply
