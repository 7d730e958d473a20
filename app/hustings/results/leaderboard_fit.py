"""The slow part of a leaderboard, which depends on the answers and not on the confidence."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hustings.results.figures import rounded
from hustings.results.leaderboard_controls import refusal
from hustings.schemas.leaderboard import ComparisonGraph, Model, SuggestedPair
from hustings.schemas.problem import Problem
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.chances import Chances, chances
from hustings.stats.leaderboard import topology
from hustings.stats.leaderboard.controls import Confounded, Separated
from hustings.stats.leaderboard.scores import Scores, TooLarge, fit_leaderboard
from hustings.stats.leaderboard.tally import PairTally
from hustings.stats.raking import Shortfall

SUGGESTIONS = 10


@dataclass(frozen=True)
class Fitted:
    scores: Scores
    """Without their `parts`, which are large."""
    odds: Chances | None
    graph: ComparisonGraph


@dataclass(frozen=True)
class Fitting:
    """All that a fit depends on. The `tally` numbers the candidates `ids` by their places."""

    tally: PairTally
    ids: Sequence[str]
    model: Model
    controls: Sequence[str]
    top: int
    missed: Shortfall | None = None
    """What the tally's weights fall short by."""

    def digest(self) -> bytes:
        """The same only for one that would give the same fit."""
        tally = self.tally
        arrays = tally.keys, tally.sums, tally.weights, tally.dependence, tally.covariates
        shapes = [None if each is None else each.shape for each in arrays]
        digest = hashlib.sha256(repr((self.ids, self.model, self.top, self.missed, shapes)).encode())
        for each in arrays:
            digest.update(b"" if each is None else np.ascontiguousarray(each).data)
        return digest.digest()

    def run(self) -> Fitted:
        try:
            scores = fit_leaderboard(self.tally, len(self.ids), self.model, self.missed)
        except TooLarge as error:
            raise Problem(409, "too_many_candidates", str(error)) from None
        except (Confounded, Separated) as error:
            raise refusal(error, self.controls) from None
        return Fitted(
            replace(scores, parts=[]), _chances(scores, self.top), _graph(scores, self.tally, self.ids)
        )


def rounded_intervals(scores: Scores, guarantee: Guarantee) -> Intervals:
    return Intervals(
        *(rounded(each, scores.noise**0.5) for each in vars(scores.intervals(guarantee)).values())
    )


def _chances(scores: Scores, top: int) -> Chances | None:
    scored = scores.component[np.isfinite(scores.estimate)]
    if not len(scored) or scored.max() > scored.min():
        return None
    intervals = rounded_intervals(scores, Guarantee("pointwise", 0.05))  # its bounds are not used
    if scores.controls:  # an error in a coefficient moves all who have much of its covariate alike
        return chances(intervals, top, partial(_correlation, scores))
    others = -1 / max(len(scored) - 1, 1)  # the scores add up to nothing, so their errors offset each other
    return chances(intervals, top, lambda places: others + (1 - others) * np.eye(len(places)))


def _correlation(scores: Scores, places: Ints) -> Floats:
    [part], correlation = scores.parts, np.eye(len(places))
    known = np.flatnonzero(np.isin(places, part.members))
    covariance = part.among(np.searchsorted(part.members, places[known]))
    errors = np.sqrt(covariance.diagonal())
    correlation[np.ix_(known, known)] = covariance / np.outer(errors, errors)
    return correlation


def _graph(scores: Scores, tally: PairTally, ids: Sequence[str]) -> ComparisonGraph:
    compared = scores.model != "cardinal"
    suggested = topology.suggest_pairs(scores, SUGGESTIONS) if compared else []
    spectrum = lower = upper = None
    if compared and scores.parts:
        spectrum = topology.spectrum(len(ids), [(part.graph, part.count) for part in scores.parts])
        limit = float(np.nanmax(np.abs(scores.estimate)))
        lower, upper = topology.minimax_bounds(
            scores.model, spectrum, len(ids), tally.answers, scores.noise**0.5, limit
        )
    return ComparisonGraph(
        components=int(scores.component.max(initial=-1)) + 1,
        lambda_2=spectrum.lambda_2 if spectrum else None,
        trace_inverse=spectrum.trace_inverse if spectrum else None,
        expected_error=topology.expected_error(scores) if scores.parts else None,
        minimax_lower=lower,
        minimax_upper=upper,
        suggested_pairs=[
            SuggestedPair(left=ids[pair.left], right=ids[pair.right], error_reduction=pair.error_reduction)
            for pair in suggested
        ],
    )
