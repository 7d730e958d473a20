"""The space that questions are drawn in. A paper's `draw` has one row of numbers for each question."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from hustings.questions.base import Json
from hustings.questions.readings import Readings
from hustings.stats.arrays import Floats


class Space(ABC):
    stored_as: ClassVar[np.dtype[Any]]

    def __init__(self, dimension: int, width: int) -> None:
        """`width` is how many numbers a stored question has."""
        self.dimension, self.width = dimension, width

    @abstractmethod
    def place(self, features: Floats) -> Floats:
        """[..., d] candidates' features in the coordinates of the questions."""

    @abstractmethod
    def describe(self, features: Floats) -> Json:
        """What a person can read about an option with these features."""

    @abstractmethod
    def directions(self, rows: Floats) -> Floats:
        """[..., d] of those stored questions. None is longer than 1."""

    @abstractmethod
    def _draw(self, rng: np.random.Generator, questions: int) -> Floats:
        """[questions, width]"""

    @abstractmethod
    def _shown(self, row: Floats) -> Json:
        """The fields of a question in `schemas.ballot`."""

    def _sides(self, left: Floats, right: Floats) -> Json:
        return {
            side: {"id": side, **self.describe(each)} for side, each in (("left", left), ("right", right))
        }

    def draw(self, rng: np.random.Generator, questions: int) -> bytes:
        return self._draw(rng, questions).astype(self.stored_as).tobytes()

    def question(self, draw: bytes, place: int) -> Json:
        start = place * self.width * self.stored_as.itemsize
        return self._shown(np.frombuffer(draw, self.stored_as, self.width, start))

    def rows(self, readings: Readings, start: int = 0, stop: int | None = None) -> Floats:
        """[S, width] the stored questions of a run of answers."""
        ballot, place = readings.ballot[start:stop], readings.rows["place"][start:stop]
        if not len(ballot):
            return np.empty((0, self.width), self.stored_as)
        draws = readings.draws[ballot[0] : ballot[-1] + 1]
        sizes = np.fromiter(map(len, draws), np.int64, len(draws)) // (self.width * self.stored_as.itemsize)
        drawn = np.frombuffer(b"".join(draws), self.stored_as).reshape(-1, self.width)
        if len(drawn) == len(ballot):
            return drawn
        return np.asarray(drawn.take((np.cumsum(sizes) - sizes)[ballot - ballot[0]] + place, axis=0))
