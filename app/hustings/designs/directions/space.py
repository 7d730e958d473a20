"""The space that questions are drawn in, and how they are stored and shown.

A paper's `draw` has one row of little-endian doubles per question: its direction, and with attributes
then its left and right profile in the attributes' units. This layout is a storage format.
"""

from collections.abc import Sequence

import numpy as np

from hustings.designs.linear.space import Space
from hustings.questions.base import Json
from hustings.schemas.attributes import Attribute
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats


def space_of(settings: Settings) -> "Sphere":
    assert settings.dimension
    return (
        Ranges(settings.attributes, settings.language) if settings.attributes else Sphere(settings.dimension)
    )


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.sqrt(np.vecdot(rows, rows))[:, None])


class Sphere(Space):
    """Plain vectors."""

    stored_as = np.dtype("<f8")

    def __init__(self, dimension: int) -> None:
        super().__init__(dimension, dimension)

    def place(self, features: Floats) -> Floats:
        return features

    def describe(self, features: Floats) -> Json:
        return {}

    def directions(self, rows: Floats) -> Floats:
        return rows[..., : self.dimension]

    def _draw(self, rng: np.random.Generator, questions: int) -> Floats:
        return _unit(rng.standard_normal((questions, self.dimension)))

    def _shown(self, row: Floats) -> Json:
        return {"direction": self.directions(row).tolist()}


class Ranges(Sphere):
    """Attributes, each of which runs from -1 at its minimum to 1 at its maximum.

    A question is two profiles one unit apart, at a centre that is uniform among those that keep both in
    range. Their levels are rounded to be readable, and the direction is that of the rounded levels.
    """

    def __init__(self, attributes: Sequence[Attribute], language: str | None = None) -> None:
        super().__init__(len(attributes))
        self.attributes, self.language, self.width = attributes, language, 3 * len(attributes)
        self.low, self.high = np.array([(each.min, each.max) for each in attributes]).T
        self.middle, self.half = (self.low + self.high) / 2, (self.high - self.low) / 2
        decimals = -np.floor(np.log10(self.half / 100))  # 200 to 2,000 levels
        self.fine, self.coarse = 10 ** np.maximum(decimals, 0), 10 ** np.maximum(-decimals, 0)

    def place(self, features: Floats) -> Floats:
        return np.asarray((features - self.middle) / self.half)

    def _draw(self, rng: np.random.Generator, questions: int) -> Floats:
        directions = super()._draw(rng, questions)
        centres = rng.uniform(-1, 1, directions.shape) * _room(directions)
        left, right = self._levels(centres + directions / 2), self._levels(centres - directions / 2)
        return np.hstack([_unit((left - right) / self.half), left, right])

    def _levels(self, points: Floats) -> Floats:
        steps = np.rint((self.middle + points * self.half) * self.fine / self.coarse)
        return np.asarray(np.clip(steps * self.coarse / self.fine, self.low, self.high) + 0.0)  # never -0.0

    def _shown(self, row: Floats) -> Json:
        _, left, right = row.reshape(3, -1)
        return super()._shown(row) | self._sides(left, right)

    def describe(self, features: Floats) -> Json:
        levels = zip(self.attributes, features.tolist(), strict=True)
        return {"profile": [each.line(value, self.language) for each, value in levels]}

    def centres(self, rows: Floats) -> Floats:
        """[S, d] where each question lay, scaled to be uniform on [-1, 1] whatever its direction."""
        directions, left, right = np.split(rows, 3, axis=1)
        return self.place((left + right) / 2) / _room(directions)


def _room(directions: Floats) -> Floats:
    return 1 - np.abs(directions) / 2
