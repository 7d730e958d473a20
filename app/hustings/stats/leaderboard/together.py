"""A cheap guess at how far a gradient moves groups of scores, whose variance is known exactly."""

from collections.abc import Callable

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.leaderboard.regions import Regions
from hustings.stats.leaderboard.solver import Solver, batches

_DRIFTS = 32
_SLOW = 0.08  # a drift is held in place by under this share of its members' own information
_TOLERANCE = 1e-3


class Together:
    """Scores move together as whole regions, and in a few smooth drifts.

    Regions suit clumps, however many. Along a strip they move in steps, which the drifts smooth out.
    """

    def __init__(self, solver: Solver, regions: Regions) -> None:
        self._regions, self._own = regions, solver.own_variance[:, None].astype(solver.weights.dtype)
        degree, deviation = solver.degree[:, None], np.sqrt(solver.own_variance[:, None])
        shapes = np.random.default_rng(1).standard_normal((len(degree), _DRIFTS)) * deviation
        for _ in range(2):  # inverse iteration, which leaves the slowest modes of the Laplacian
            shapes = solver.solve(degree * shapes, _TOLERANCE)
            shapes = np.linalg.qr(np.sqrt(degree) * shapes)[0] * deviation
        shapes -= regions(solver.times(shapes))
        shapes = np.linalg.qr(np.sqrt(degree) * shapes)[0] * deviation
        stiffness, turn = np.linalg.eigh(shapes.T @ solver.times(shapes))
        is_slow = (stiffness > 1e-13) & (stiffness < _SLOW)
        drifts = shapes @ (turn[:, is_slow] * np.sqrt(1 / stiffness[is_slow] - 1))
        self._drifts = drifts.astype(solver.weights.dtype)

    def __call__(self, gradients: Floats) -> Floats:
        """[unknowns, K]"""
        return np.asarray(self._regions(gradients) + self._drifts @ (self._drifts.T @ gradients))

    def added_variance(self, meat: Callable[[Floats], Floats]) -> Floats:
        """To that of each score's own part, if `meat` multiplies by the covariance of the gradient."""

        def added(moves: Floats) -> Floats:
            pushed = meat(moves)
            return np.asarray(2 * self._own * pushed + self(pushed))

        found = (self._drifts * added(self._drifts)).sum(axis=1, dtype=float)
        shapes, levels = self._regions.shapes, self._regions.levels
        for batch in batches(len(levels)):
            found += (shapes[:, batch] * added(shapes @ levels[batch].T)).sum(axis=1)  # type: ignore[index]
        return np.asarray(found)
