"""The space that questions are drawn in, and how they are stored and shown.

A paper's `draw` has one row of little-endian doubles per question: its direction, and with attributes
then its left and right profile in the attributes' units. This layout is a storage format.
"""

from collections.abc import Sequence

import numpy as np

from hustings.questions.base import Json
from hustings.questions.readings import Readings
from hustings.schemas.attributes import Attribute
from hustings.stats.arrays import Floats

_DOUBLE = np.dtype("<f8")


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.sqrt(np.vecdot(rows, rows))[:, None])


class Space:
    """Plain vectors."""

    def __init__(self, dimension: int) -> None:
        self.dimension = self.width = dimension

    def place(self, features: Floats) -> Floats:
        """[..., d] as given, in the coordinates of the questions."""
        return features

    def draw(self, rng: np.random.Generator, questions: int) -> bytes:
        return (
            self._rows(rng, _unit(rng.standard_normal((questions, self.dimension)))).astype(_DOUBLE).tobytes()
        )

    def _rows(self, rng: np.random.Generator, directions: Floats) -> Floats:
        return directions

    def question(self, draw: bytes, place: int) -> Json:
        return self._shown(np.frombuffer(draw, _DOUBLE, self.width, place * self.width * _DOUBLE.itemsize))

    def _shown(self, row: Floats) -> Json:
        return {"direction": row[: self.dimension].tolist()}

    def describe(self, features: Floats) -> Json:
        """What a person can read about an option with these features."""
        return {}

    def rows(self, readings: Readings, start: int = 0, stop: int | None = None) -> Floats:
        """[S, width] the stored rows of a run of answers to directions."""
        ballot, place = readings.ballot[start:stop], readings.rows["place"][start:stop]
        if not len(ballot):
            return np.empty((0, self.width))
        draws = readings.draws[ballot[0] : ballot[-1] + 1]
        sizes = np.fromiter(map(len, draws), np.int64, len(draws)) // (self.width * _DOUBLE.itemsize)
        drawn = np.frombuffer(b"".join(draws), _DOUBLE).reshape(-1, self.width)
        if len(drawn) == len(ballot):
            return drawn
        return np.asarray(drawn.take((np.cumsum(sizes) - sizes)[ballot - ballot[0]] + place, axis=0))


class Profiles(Space):
    """Attributes, each of which runs from -1 at its minimum to 1 at its maximum.

    A question is two profiles one unit apart, at a centre that is uniform among those that keep both in
    range. Their levels are rounded to be readable, and the direction is that of the rounded levels.
    """

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        super().__init__(len(attributes))
        self.attributes, self.width = attributes, 3 * len(attributes)
        self.low, self.high = np.array([(each.min, each.max) for each in attributes]).T
        self.middle, self.half = (self.low + self.high) / 2, (self.high - self.low) / 2
        decimals = -np.floor(np.log10(self.half / 100))  # 200 to 2,000 levels
        self.fine, self.coarse = 10 ** np.maximum(decimals, 0), 10 ** np.maximum(-decimals, 0)

    def place(self, features: Floats) -> Floats:
        return np.asarray((features - self.middle) / self.half)

    def _rows(self, rng: np.random.Generator, directions: Floats) -> Floats:
        centres = rng.uniform(-1, 1, directions.shape) * _room(directions)
        left, right = self._levels(centres + directions / 2), self._levels(centres - directions / 2)
        return np.hstack([_unit((left - right) / self.half), left, right])

    def _levels(self, points: Floats) -> Floats:
        steps = np.rint((self.middle + points * self.half) * self.fine / self.coarse)
        return np.asarray(np.clip(steps * self.coarse / self.fine, self.low, self.high) + 0.0)  # never -0.0

    def _shown(self, row: Floats) -> Json:
        _, left, right = row.reshape(3, -1)
        sides = {
            "left": {"id": "left", **self.describe(left)},
            "right": {"id": "right", **self.describe(right)},
        }
        return super()._shown(row) | sides

    def describe(self, features: Floats) -> Json:
        levels = zip(self.attributes, features.tolist(), strict=True)
        return {"profile": [{"name": each.name, "value": value, "unit": each.unit} for each, value in levels]}

    def centres(self, rows: Floats) -> Floats:
        """[S, d] where each question lay, scaled to be uniform on [-1, 1] whatever its direction."""
        directions, left, right = np.split(rows, 3, axis=1)
        return self.place((left + right) / 2) / _room(directions)


def _room(directions: Floats) -> Floats:
    return 1 - np.abs(directions) / 2
