"""How pairs of profiles are stored and shown.

A paper's `draw` has one row of bytes per question: the left profile's level of each attribute, counted from
0, and then the right one's. This layout is a storage format. A candidate's features are such levels too.
"""

import re
from collections.abc import Sequence

import numpy as np

from hustings.designs.linear.space import Space
from hustings.questions.base import Json
from hustings.schemas.attributes import Attribute
from hustings.schemas.problem import not_found
from hustings.stats.arrays import Floats, Ints
from hustings.stats.levels import Levels


class ProfileSpace(Space):
    stored_as = np.dtype("u1")

    def __init__(self, attributes: Sequence[Attribute], language: str | None = None) -> None:
        self.lines = [[each.line(level, language) for level in each.levels or ()] for each in attributes]
        """Each attribute's levels, as `schemas.attributes.Level`."""
        self.level_lines = [line for own in self.lines for line in own]
        self.levels = Levels.of(*map(len, self.lines))
        super().__init__(self.levels.dimension, 2 * len(attributes))

    def place(self, features: Floats) -> Floats:
        return self.levels.vectors(features)

    def describe(self, features: Floats | Ints) -> Json:
        return {
            "profile": [own[int(level)] for own, level in zip(self.lines, features.tolist(), strict=True)]
        }

    def name(self, profile: Ints) -> str:
        """The id of a profile that is not listed."""
        return "; ".join(map(level_name, self.describe(profile)["profile"]))

    def profile(self, name: str) -> Ints:
        """The one that has this `name`."""
        choices = ("|".join(f"({re.escape(level_name(line))})" for line in own) for own in self.lines)
        if not (match := re.fullmatch("; ".join(f"(?:{each})" for each in choices), name)):
            raise not_found("profile", name)
        return np.flatnonzero([each is not None for each in match.groups()]) - self.levels.starts

    def sides(self, rows: Floats) -> list[Floats]:
        """[..., L] the indicators of the left profiles, and of the right ones."""
        return [self.levels.indicators(each) for each in np.split(rows, 2, axis=-1)]

    def directions(self, rows: Floats) -> Floats:
        left, right = self.sides(rows.reshape(-1, self.width))
        found = (left - right) @ (self.levels.codes / self.levels.farthest)
        return found.reshape(*rows.shape[:-1], self.dimension)

    def _draw(self, rng: np.random.Generator, questions: int) -> Floats:
        return self.levels.draw(rng, questions).reshape(questions, -1).astype(float)

    def _shown(self, row: Floats) -> Json:
        return {"type": "pair", **self._sides(*row.reshape(2, -1))}


def level_name(line: Json) -> str:
    return f"{line['name']}: {line['text']}"
