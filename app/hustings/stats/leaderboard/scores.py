"""Scores with intervals from a tally of comparisons or ratings (Shah et al., 2015)."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.leaderboard import clusters
from hustings.stats.leaderboard.controls import ControlledGraph, Separated
from hustings.stats.leaderboard.covariance import Covariance, Exact
from hustings.stats.leaderboard.errors import Errors, clustered_errors, unasked_step
from hustings.stats.leaderboard.fit import Fit, fit_scores
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.models import LINKS, Model, linear
from hustings.stats.leaderboard.sampling import Sampled
from hustings.stats.leaderboard.shortfall import LARGEST_WEIGHTED, allowance
from hustings.stats.leaderboard.tally import ZERO, PairTally
from hustings.stats.raking import Shortfall
from hustings.stats.runs import places_of_each

LARGEST_COMPONENT = 50_000
ALWAYS_EXACT = 500
"""Candidates. Past this, a covariance is sampled unless there are very few answers."""
PART_SIZE = 128
"""Small components are solved together, about this many candidates at a time."""
SURPRISES = 2
"""A panel's bounds leave room for at least this many unexpected answers, until it has given them all."""
_ENDLESS = 1e7  # a coefficient's variance, where its answers have all been foretold and tell no more


class TooLarge(ValueError):
    """More candidates are linked by comparisons than can be scored together."""


@dataclass(frozen=True)
class Part:
    """Whole components that were solved together. Node i of `graph` is the candidate `members[i]`."""

    members: Ints
    graph: Graph
    count: Floats
    """Answers per edge."""
    covariance: Covariance
    """Of the scores and any coefficients, at unit noise."""

    def among(self, places: Ints) -> Floats:
        """The covariance of some of its nodes."""
        return self.covariance.rows(places)[:, places]


@dataclass(frozen=True)
class Estimates:
    """Of N scores, or of as many coefficients."""

    estimate: Floats
    errors: Errors
    freedom: float
    """The degrees of freedom behind the noise of a numeric answer."""
    allowance: Floats
    """[2, N] below and above, for what the weights of the answers miss."""
    unasked: Floats
    """In a panel, about how far one answer that a member has yet to give can move the estimate."""
    unit: Floats | float
    """What all of these are to be multiplied by."""

    def intervals(self, guarantee: Guarantee) -> Intervals:
        """Intervals that hold for all of them together."""
        each = guarantee.split(int(np.isfinite(self.estimate).sum()))
        radius = np.maximum(self.errors.radius(each, self.freedom), SURPRISES * self.unasked)
        found = Intervals.around(self.estimate, radius, np.sqrt(self.errors.variance))
        found = replace(found, lower=found.lower - self.allowance[0], upper=found.upper + self.allowance[1])
        return found.times(self.unit)


@dataclass(frozen=True)
class Scores(Estimates):
    """A fitted leaderboard. Arrays are [N], and NaN for a candidate without answers."""

    model: Model
    component: Ints
    """Numbered from 0, largest first. A candidate without answers is a component of its own."""
    unbounded: Bools
    noise: float
    """The variance of one numeric answer; 1 for choices."""
    parts: list[Part]
    controls: Estimates | None
    """The coefficients of the tally's covariates, if it has any."""

    def gap_error(self, one: int, other: int) -> float:
        """The standard error of the gap between two linked candidates, if answers are independent."""
        part = next(each for each in self.parts if one in each.members)
        places = np.searchsorted(part.members, [one, other])
        return float(np.sqrt(self.noise * part.among(places) @ [1, -1] @ [1, -1]))


def fit_leaderboard(
    tally: PairTally, size: int, model: Model, missed: Shortfall | None = None, rough: bool = False
) -> Scores:
    """Score the `size` candidates of a tally, centred in each component.

    The tally holds choices for `bradley_terry` and `thurstone`, differences for `paired_linear`, and ratings
    for `cardinal`. Annotators are assumed independent of each other; their own answers need not be.
    With covariates, the scores are those at which all of them are 0. It may then raise `controls.Confounded`
    or `Separated`. `rough` spares a large graph the scores' own errors, and keeps the coefficients'.
    """
    anchored, is_numeric = model == "cardinal", LINKS[model] is linear
    component = _components(tally, size, anchored, LARGEST_WEIGHTED if missed else LARGEST_COMPONENT)
    tally, sizes = _standardised(tally)
    fitted = [
        (members, graph, cells, fit_scores(graph, cells, LINKS[model]))
        for members, graph, cells in _parts(tally, component, anchored)
    ]
    noise, freedom = _noise(tally, fitted, anchored) if is_numeric and fitted else (1.0, np.inf)

    unknowns, added = size + len(sizes), np.arange(len(sizes))
    estimate, errors = np.full(unknowns, np.nan), np.full((len(fields(Errors)), unknowns), np.nan)
    allowed, unasked = np.zeros((2, unknowns)), np.zeros(unknowns)
    unbounded, parts = np.zeros(size, bool), []
    for members, graph, cells, fit in fitted:
        covariance = _covariance(graph, fit.likelihood.curvature, len(cells.keys), rough)
        parts.append(Part(members, graph.plain, cells.pairs.count, covariance))
        ours, theirs = (
            np.append(members, size + added),
            np.append(np.arange(len(members)), graph.size + added),
        )
        estimate[ours], unbounded[members] = fit.scores[theirs], fit.unbounded[: len(members)]
        errors[:, ours] = _errors(cells, fit, covariance, noise)[:, theirs]
        if cells.dependence is not None:
            unasked[ours] = unasked_step(cells, fit, covariance, noise if is_numeric else None)[theirs]
        if missed:
            allowed[:, ours] = allowance(cells, fit, covariance, model, missed)[:, theirs]

    def some(which: slice) -> tuple[Floats, Errors, float, Floats, Floats]:
        return estimate[which], Errors(*errors[:, which]), freedom, allowed[:, which], unasked[which]

    controls = Estimates(*some(slice(size, None)), 1 / sizes) if len(sizes) else None
    return Scores(*some(slice(size)), 1, model, component, unbounded, noise, parts, controls)


def _standardised(tally: PairTally) -> tuple[PairTally, Floats]:
    """With covariates of unit size, and the sizes that they had."""
    if tally.covariates is None:
        return tally, np.zeros(0)
    sizes = np.sqrt(np.square(tally.covariates).sum(axis=0) / max(len(tally.keys), 1))
    sizes[sizes == 0] = 1
    return replace(tally, covariates=tally.covariates / sizes), sizes


def _covariance(graph: Graph, weights: Floats, cells: int, rough: bool) -> Covariance:
    size = graph.size - graph.anchored
    is_cheap = size <= ALWAYS_EXACT or (not (rough or graph.anchored) and size * cells < clusters.CHEAP)
    covariance = Exact(graph, weights) if is_cheap else Sampled(graph, weights, rough)
    if not (np.abs(covariance.variances[graph.size :]) < _ENDLESS).all():
        raise Separated
    return covariance


def _errors(cells: PairTally, fit: Fit, covariance: Covariance, noise: float) -> Floats:
    """The fields of `Errors`. Where a panel's answers may err together, a population's can be the smaller."""
    ways = [cells]
    if cells.dependence is not None and cells.dependence.max() > 1:
        ways.append(replace(cells, dependence=None))
    found = [clustered_errors(each, fit, covariance, noise) for each in ways]
    best = np.argmin([each.radius(Guarantee("anytime", 0.05), np.inf) for each in found], axis=0)
    return np.asarray(np.choose(best, [np.stack(list(vars(each).values())) for each in found]))


def _components(tally: PairTally, size: int, anchored: bool, largest: int) -> Ints:
    graph = Graph(size + anchored, tally.pairs.first, np.minimum(tally.pairs.second, size))
    _, labels, sizes = np.unique(graph.component[:size], return_inverse=True, return_counts=True)
    linked = sizes.max(initial=0) if tally.covariates is None else sizes[sizes > 1].sum()
    if linked > largest:
        weighted = " that is weighted to targets" * (largest == LARGEST_WEIGHTED)
        raise TooLarge(f"{linked:,} candidates are linked; a leaderboard{weighted} takes {largest:,}.")
    return np.argsort(np.argsort(-sizes, kind="stable"))[labels]


def _parts(tally: PairTally, component: Ints, anchored: bool) -> Iterator[tuple[Ints, Graph, PairTally]]:
    sizes = np.bincount(component)
    part = ((np.cumsum(sizes) - sizes) // PART_SIZE)[component]
    part *= tally.covariates is None  # coefficients are common to all components
    part[sizes[component] == 1] = -1  # alone, a candidate has nothing to be centred among
    node = np.zeros(ZERO + 1, np.int64)
    for members, cells in zip(places_of_each(part), tally.split(part[tally.pairs.first]), strict=True):
        node[members], node[ZERO] = np.arange(len(members)), len(members)
        graph = Graph(len(members) + anchored, node[cells.pairs.first], node[cells.pairs.second], anchored)
        if cells.covariates is not None:
            graph = ControlledGraph(graph.size, graph.first, graph.second, covariates=cells.covariates)
        yield members, graph, cells


def _noise(
    tally: PairTally, fitted: list[tuple[Ints, Graph, PairTally, Fit]], anchored: bool
) -> tuple[float, float]:
    """The residual variance and its degrees of freedom.

    A perfect fit to a few people's answers is no proof that there is no noise, so the values' own spread
    sets a floor that soon falls away.
    """
    pairs, answers = tally.pairs, tally.answers
    squares = pairs.squares.sum()
    residual = squares - 2 * sum(fit.likelihood.value for *_, fit in fitted)
    freedom = answers - sum(len(fit.scores) - 1 - int(graph.component.max()) for _, graph, _, fit in fitted)
    spread = squares / answers - anchored * (pairs.total.sum() / answers) ** 2
    if spread <= 1e-12 * squares / answers:
        spread = 1.0
    floor = spread / min(freedom + 1, tally.annotators) ** 2
    return float(max(residual / max(freedom, 1), floor)), max(freedom, 1)
