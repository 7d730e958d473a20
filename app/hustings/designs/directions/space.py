"""The space that questions are drawn in, and how they are stored and shown.

A paper's `draw` has one row of little-endian doubles per question: its direction, and with attributes
then its left and right profile in the attributes' units. This layout is a storage format.
"""

from collections.abc import Sequence

import numpy as np

from hustings.designs.directions.rules import too_coarse
from hustings.designs.linear.space import Space
from hustings.questions.base import Json
from hustings.schemas.attributes import Attribute
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats
from hustings.stats.directions.rounding import BiasLimit
from hustings.stats.directions.sphere import Responses, random_directions, unit_rows

_DISTANCES = 2 ** (np.arange(-8, 17) / 16)  # between two profiles with steps
_PREFERENCE = 1e-4  # for a distance of 1, where another is hardly better aimed


def space_of(settings: Settings) -> "Sphere":
    assert settings.dimension
    if not settings.attributes:
        return Sphere(settings.dimension)
    if not any(each.step for each in settings.attributes):
        return Ranges(settings.attributes, settings.language)
    # Noise and strength depend on how far apart two profiles are, so whatever reads them needs one distance.
    is_fixed = (settings.response_model or settings.scale == "graded") and not too_coarse(settings)
    return Steps(settings.attributes, settings.language, np.ones(1) if is_fixed else _DISTANCES)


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
        return random_directions(rng, questions, self.dimension)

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
        centres = rng.uniform(-1, 1, directions.shape) * _room_for_centre(directions)
        left, right = self._levels(centres + directions / 2), self._levels(centres - directions / 2)
        return np.hstack([unit_rows((left - right) / self.half), left, right])

    def _levels(self, points: Floats) -> Floats:
        steps = np.rint((self.middle + points * self.half) * self.fine / self.coarse)
        return np.asarray(np.clip(steps * self.coarse / self.fine, self.low, self.high) + 0.0)  # never -0.0

    def _shown(self, row: Floats) -> Json:
        _, left, right = row.reshape(3, -1)
        return super()._shown(row) | self._sides(left, right)

    def describe(self, features: Floats) -> Json:
        levels = zip(self.attributes, features.tolist(), strict=True)
        return {"profile": [each.line(value, self.language) for each, value in levels]}

    def centres(self, rows: Floats) -> tuple[Floats, Floats]:
        """[S, d] where each question lay, scaled to be even on [-1, 1], and such places' mean square."""
        directions, left, right = np.split(rows, 3, axis=1)
        return self.place((left + right) / 2) / _room_for_centre(directions), np.array(1 / 3)


class Steps(Ranges):
    """Attributes of which some are shown only in coarse steps.

    Rounding a direction to those would bend it, and bias every result. So the direction stays as it was
    drawn, and the profiles lie at whichever of the `distances` lets whole steps follow it most closely.
    """

    def __init__(self, attributes: Sequence[Attribute], language: str | None, distances: Floats) -> None:
        super().__init__(attributes, language)
        self.distances = distances
        given = np.array([each.step or 0 for each in attributes])
        self.step = np.where(given, given, self.coarse / self.fine)
        self.first = np.where(given, self.low, np.ceil(self.low / self.step) * self.step)
        self.grid = self.step / self.half  # a step, where a range is 2
        self.steps = np.floor((self.high - self.first) / self.step + 1e-6)

    def _draw(self, rng: np.random.Generator, questions: int) -> Floats:
        directions = random_directions(rng, questions, self.dimension)
        apart = self._steps_apart(directions)
        lower = rng.integers((self.steps - np.abs(apart)).astype(np.int64), endpoint=True)
        sides = (self._values(lower + np.maximum(side * apart, 0)) for side in (1, -1))
        return np.hstack([directions, *sides])

    def _steps_apart(self, directions: Floats) -> Floats:
        """[S, d] by how many steps the two profiles differ."""
        tried = np.rint(self.distances[:, None, None] * directions / self.grid).clip(-self.steps, self.steps)
        lengths = np.maximum(np.linalg.norm(tried * self.grid, axis=2), 1e-9)
        cosines = np.vecdot(tried * self.grid, directions) / lengths
        best = (cosines - _PREFERENCE * np.abs(np.log(self.distances))[:, None]).argmax(axis=0)
        return np.asarray(tried[best, np.arange(len(directions))])

    def bias_limit(self, responses: Responses) -> BiasLimit:
        return BiasLimit.measure(
            responses, self.grid, lambda directions: self._steps_apart(directions) * self.grid
        )

    def _values(self, steps: Floats) -> Floats:
        """Rounded, so that three steps of 0.1 make 0.3."""
        exact = (self.first + steps * self.step).ravel().tolist()
        digits = np.broadcast_to(6 - np.floor(np.log10(self.step)), steps.shape).ravel().tolist()
        values = [round(value, int(each)) for value, each in zip(exact, digits, strict=True)]
        return np.asarray(np.clip(np.reshape(values, steps.shape), self.low, self.high) + 0.0)

    def centres(self, rows: Floats) -> tuple[Floats, Floats]:
        left, right = (np.rint((each - self.first) / self.step) for each in np.split(rows, 3, axis=1)[1:])
        places = self.steps + 1 - np.abs(left - right)
        return (left + right - self.steps) / places, (1 - places**-2) / 3


def _room_for_centre(directions: Floats) -> Floats:
    """How far from 0 the middle of two profiles can lie, with both still in range."""
    return 1 - np.abs(directions) / 2
