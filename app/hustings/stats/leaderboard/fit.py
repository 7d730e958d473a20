"""Maximum-likelihood scores by Newton's method on pair sums."""

from dataclasses import dataclass

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.leaderboard.controls import Separated
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.models import Likelihood, Link, linear
from hustings.stats.leaderboard.solver import solve
from hustings.stats.leaderboard.tally import PairTally

STEPS = 200
TOLERANCE = 1e-5
"""Convergence is quadratic, so after a step this short the scores are right to about its square."""
LONGEST_STEP = 4.0
"""The most that one step may change a gap: far out, the likelihood is too flat to say where to go next."""
_STEP_TOLERANCE = 1e-5  # each step mends what the last one left


@dataclass(frozen=True)
class Fit:
    scores: Floats
    """[size], centred in each component, and then the coefficients of any covariates."""
    likelihood: Likelihood
    """At those scores. The curvature includes the prior's."""
    unbounded: Bools
    """[size]: whose scores the prior holds."""
    one_sided: Bools
    """[P]: the pairs on which it acts."""


def fit_scores(graph: Graph, tally: PairTally, link: Link) -> Fit:
    """The plain maximum-likelihood scores wherever they exist, and a weak prior where they do not.

    They exist within each tier: a set of candidates that all beat or tie each other, if only by way of
    others (Ford, 1957). Between tiers every answer went one way and the gap would grow for ever. So each
    tier is fitted alone, and then placed as if one more annotator had tied it with its opponents.
    """
    count, total = tally.pairs.count, tally.pairs.total
    tier = graph.component if link is linear else graph.strong_components(total > -count, total < count)
    one_sided = tier[graph.first] != tier[graph.second]
    if one_sided.any():
        within = graph.edges(~one_sided)
        scores = _newton(within, link, count[~one_sided], total[~one_sided])
        between = Graph(tier.max() + 1, tier[graph.first[one_sided]], tier[graph.second[one_sided]])
        count = count.copy()
        count[one_sided] *= 1 + _prior_share(between, tally.per_pair(tally.people)[one_sided])
        shifts = _newton(between, link, count[one_sided], total[one_sided], graph.gaps(scores)[one_sided])
        own = scores[: graph.size] + shifts[tier]
        means = np.bincount(graph.component, own) / np.bincount(graph.component)
        scores[: graph.size] = own - means[graph.component]
    elif link is linear:
        graph.check(count)
        scores = solve(graph, count, graph.incidence.T @ total)
    else:
        scores = _newton(graph, link, count, total)
    return Fit(
        scores, link(graph.gaps(scores), count, total), _outside_core(graph.component, tier), one_sided
    )


def _prior_share(between: Graph, people: Floats) -> Floats:
    """Ties to add for each answer between tiers, so the less compared tier gets one annotator's worth."""
    per_tier = abs(between.sides) @ people
    return np.asarray(1 / np.minimum(per_tier[between.first], per_tier[between.second]))


def _outside_core(component: Ints, tier: Ints) -> Bools:
    """Everyone but the largest tier of their component. Where two are equally large, neither is the core."""
    size = np.bincount(tier)[tier]
    largest = np.zeros(component.max() + 1, np.int64)
    np.maximum.at(largest, component, size)
    in_largest = size == largest[component]
    return np.asarray(~in_largest | (np.bincount(component, in_largest) > largest)[component])


def _newton(graph: Graph, link: Link, count: Floats, total: Floats, base: Floats | float = 0.0) -> Floats:
    """Maximise the likelihood of the gaps `base` + `graph.gaps(scores)`, halving any step that overshoots."""
    graph.check(count)
    scores, gaps = np.zeros(graph.unknowns), np.zeros(len(count)) + base
    here = link(gaps, count, total)
    for _ in range(STEPS):
        gradient = graph.incidence.T @ here.gradient(count, total)
        step = solve(graph, here.curvature + 1e-12 * count, gradient, _STEP_TOLERANCE)
        change = graph.gaps(step)
        longest = np.abs(change).max(initial=0)
        if longest < TOLERANCE:
            return scores + step
        # One answer with an outlying covariate may have a gap of thousands, which short steps never reach.
        share = min(1.0, (LONGEST_STEP + (graph.plain is not graph) * np.abs(gaps).max()) / longest)
        floor = here.value - 1e-12 * (abs(here.value) + count.sum())
        while (here := link(gaps + share * change, count, total)).value < floor:
            share /= 2
        scores, gaps = scores + share * step, gaps + share * change
    if graph.plain is not graph:
        raise Separated
    raise ArithmeticError(f"The scores did not converge in {STEPS} steps.")
