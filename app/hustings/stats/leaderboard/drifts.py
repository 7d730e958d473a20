"""The ways in which whole groups of scores can err together: the slowest modes of a graph's Laplacian."""

from typing import NamedTuple

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.leaderboard.solver import BATCH, Solver

_SLOW = 0.08  # a drift is held in place by under this share of its members' own information
_SLIGHT = 0.05  # no more are sought once as many again would add under this share to their variance
_TOLERANCE = 1e-4


class Drifts(NamedTuple):
    shapes: Floats
    """[unknowns, drifts]"""
    variances: Floats
    """What each adds to the variance that scores owe to their own pairs."""
    is_whole: bool
    """No other matters."""


def find_drifts(solver: Solver, most: int) -> Drifts:
    """By inverse iteration from random errors, with twice as many of those while all turn out to matter."""
    degree, deviation = solver.degree[:, None], np.sqrt(solver.own_variance[:, None])
    rng, found, count = np.random.default_rng(0), np.zeros((len(degree), 0)), 2
    while True:
        added = rng.standard_normal((len(degree), count - found.shape[1])) * deviation
        for _ in range(2):
            added = solver.solve(degree * (added - found @ (found.T @ (degree * added))), _TOLERANCE)
        basis = np.linalg.qr(np.sqrt(degree) * np.hstack([found, added]))[0] * deviation
        stiffness, turn = np.linalg.eigh(basis.T @ solver.times(basis))
        found, is_slow = basis @ turn, (stiffness > 1e-13) & (stiffness < _SLOW)
        variances = 1 / stiffness[is_slow] - 1
        is_whole = bool(stiffness[-1] >= _SLOW or count / stiffness[-1] < _SLIGHT * variances.sum())
        if is_whole or (count := max(2 * count, BATCH)) > min(most, len(degree)):
            return Drifts(found[:, is_slow], variances, is_whole)
