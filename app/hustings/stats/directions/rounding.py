"""How far an estimated type can be from a person's own, when questions are rounded to whole steps.

Someone who cares about almost nothing but one attribute reveals the rest of their taste only in questions
where it does not differ. They then answer alike however little the rest matters, so no estimate can undo this
bias. It is far smaller for everyone else. So the limit depends on people's *focus* on the coarse attributes:
the sum of their squared weights, each times its attribute's step as a share of the coarsest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.directions.sphere import Responses, random_directions, unit_rows

_TASTES, _QUESTIONS = 600, 4_000  # that are tried
_SAFETY = 1.05  # for the tastes and questions that were not
_SLOPES = np.linspace(0, 2, 21)  # as multiples of the largest bias


@dataclass(frozen=True)
class BiasLimit:
    """Straight lines in the focus, each above the length of every taste's bias. So they limit means too."""

    coarseness: Floats  # [d] each attribute's step, as a share of the coarsest
    slopes: Floats
    intercepts: Floats

    @classmethod
    def measure(cls, responses: Responses, steps: Floats, rounded: Callable[[Floats], Floats]) -> Self:
        """By trying tastes on questions. `rounded` turns [S, d] directions into the differences shown."""
        rng, coarseness = np.random.default_rng(0), steps / steps.max()
        tastes = _tastes_to_try(rng, coarseness)

        def biases() -> Floats:
            asked = random_directions(rng, _QUESTIONS, len(steps))
            changes = responses.mean_sign(tastes @ rounded(asked).T) - responses.mean_sign(tastes @ asked.T)
            return np.asarray(changes @ asked * (responses.length / _QUESTIONS))

        # The product of two separate trials has none of their noise in its mean, as one's square would.
        one, other = biases(), biases()
        lengths = _SAFETY * np.sqrt(np.maximum(np.vecdot(one, other), 0))
        focus, slopes = (tastes + (one + other) / 2) ** 2 @ coarseness, _SLOPES * lengths.max()
        return cls(coarseness, slopes, np.max(lengths - slopes[:, None] * focus, axis=1).clip(0))

    def given(self, squares: Floats) -> float:
        """The most that people's mean length of bias can be, if their mean squared weights are below [d]."""
        return float(np.min(self.intercepts + self.slopes * (squares @ self.coarseness)))

    @property
    def worst(self) -> float:
        """For any people."""
        return float(self.intercepts[0])


def _tastes_to_try(rng: np.random.Generator, coarseness: Floats) -> Floats:
    """Each has up to three main attributes, mostly coarse ones, and a weight from tiny to full on others."""
    dimension = len(coarseness)
    ranks = np.argsort(np.argsort(rng.exponential(size=(_TASTES, dimension)) / coarseness))
    is_main = ranks < rng.choice([1, 1, 2, 3], (_TASTES, 1))
    others = np.where(rng.random((_TASTES, 1)) < 0.2, 1e-4, rng.random((_TASTES, 1)) ** 2)
    tastes = rng.standard_normal((_TASTES, dimension)) * np.where(is_main, 1, others)
    return unit_rows(tastes)
