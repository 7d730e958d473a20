"""How far scores can move when some of the population's answers are unknown."""

import numpy as np
from scipy import special

from hustings.stats.arrays import Floats
from hustings.stats.leaderboard.covariance import Covariance
from hustings.stats.leaderboard.fit import Fit
from hustings.stats.leaderboard.models import Model
from hustings.stats.leaderboard.tally import PairTally
from hustings.stats.raking import Shortfall

_CURVES = {"bradley_terry": (special.expit, special.logit), "thurstone": (special.ndtr, special.ndtri)}
LARGEST_WEIGHTED = 5_000
"""Candidates. The work grows with their number times that of the pairs."""
_RARER = 20  # a pair's upsets may become this many times rarer. With none at all, its gap would have no end.
_RAREST = 1e-12


def allowance(tally: PairTally, fit: Fit, covariance: Covariance, model: Model, missed: Shortfall) -> Floats:
    """[2, size] how far down and up each score can go, if every pair moves the way that is worst for it.

    Each pair's move is followed along the model's curve, and their effects on a score to first order. The
    curve bends meanwhile, which added about a quarter of the unknown share in trials, so all of it is added.
    """
    graph = covariance.graph
    gaps = graph.gaps(fit.scores)
    down, up = (_pull(side * gaps, side, tally, fit, model, missed) for side in (-1, 1))
    found = np.empty((2, graph.unknowns))
    for places, rows in covariance.rows_in_blocks(np.arange(graph.unknowns), len(gaps)):
        influence = rows @ graph.sides
        either, net = np.abs(influence) @ (up + down) / 2, influence @ (up - down) / 2
        found[:, places] = either - net, either + net
    return found * (1 + (model in _CURVES) * (missed.unseen + missed.misplaced))


def _pull(gaps: Floats, side: int, tally: PairTally, fit: Fit, model: Model, missed: Shortfall) -> Floats:
    """[P] the most that the unknown answers can add to the gradient of each gap, as seen from that side."""
    count, likelihood = tally.pairs.count, fit.likelihood
    if model not in _CURVES:  # numbers have no known range, so it is that of those given
        given = side * tally.sums[1] / tally.sums[0]
        given = np.concatenate([given, gaps] if model == "cardinal" else [given, gaps, -given, -gaps])
        return np.asarray(count * (missed.raised(gaps, given.min(), given.max()) - gaps))
    curve, inverse = _CURVES[model]
    wins = curve(gaps).clip(_RAREST, 1 - _RAREST)
    most = missed.raised(wins, 0, 1)
    along = inverse(np.minimum(most, 1 - (1 - wins) / _RARER)) - inverse(wins)
    return np.asarray(np.maximum(likelihood.curvature * along, 2 * likelihood.slope * count * (most - wins)))
