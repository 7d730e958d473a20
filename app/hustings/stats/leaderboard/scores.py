"""Scores with intervals from a tally of comparisons or ratings (Shah et al., 2015)."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np

from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.leaderboard.errors import Errors, clustered_errors, unasked_step
from hustings.stats.leaderboard.fit import Fit, fit_scores
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.models import LINKS, Model, linear
from hustings.stats.leaderboard.shortfall import allowance
from hustings.stats.leaderboard.tally import ZERO, PairTally
from hustings.stats.raking import Shortfall

LARGEST_COMPONENT = 5000
"""Time grows with the cube of a component's size and memory with its square."""
PART_SIZE = 128
"""Small components are solved together, about this many candidates at a time."""
SURPRISES = 2
"""A panel's bounds leave room for at least this many unexpected answers, until it has given them all."""


class TooLarge(ValueError):
    """More candidates are linked by comparisons than can be scored together."""


@dataclass(frozen=True)
class Part:
    """Whole components that were solved together. Node i of `graph` is the candidate `members[i]`."""

    members: Ints
    graph: Graph
    count: Floats
    """Answers per edge."""
    inverse: Floats
    """The covariance of the scores if the model holds and answers are independent, at unit noise."""


@dataclass(frozen=True)
class Scores:
    """A fitted leaderboard. Arrays are [N], and NaN for a candidate without answers."""

    model: Model
    estimate: Floats
    component: Ints
    """Numbered from 0, largest first. A candidate without answers is a component of its own."""
    unbounded: Bools
    errors: Errors
    noise: float
    """The variance of one numeric answer; 1 for choices."""
    freedom: float
    """The degrees of freedom behind `noise`."""
    parts: list[Part]
    allowance: Floats
    """[2, N] below and above, for what the weights of the answers miss."""
    unasked: Floats
    """In a panel, about how far one answer that a member has yet to give can move the score."""

    def intervals(self, guarantee: Guarantee) -> Intervals:
        """Intervals that hold for all candidates together."""
        each = guarantee.split(int(np.isfinite(self.estimate).sum()))
        radius = np.maximum(self.errors.radius(each, self.freedom), SURPRISES * self.unasked)
        found = Intervals.around(self.estimate, radius, np.sqrt(self.errors.variance))
        return replace(found, lower=found.lower - self.allowance[0], upper=found.upper + self.allowance[1])


def fit_leaderboard(tally: PairTally, size: int, model: Model, missed: Shortfall | None = None) -> Scores:
    """Score the `size` candidates of a tally, centred in each component.

    The tally holds choices for `bradley_terry` and `thurstone`, differences for `paired_linear`, and ratings
    for `cardinal`. Annotators are assumed independent of each other; their own answers need not be.
    """
    anchored = model == "cardinal"
    component = _components(tally, size, anchored)
    estimate, unbounded = np.full(size, np.nan), np.zeros(size, bool)
    fitted = []
    for members, graph, cells in _parts(tally, component, anchored):
        fit = fit_scores(graph, cells, LINKS[model])
        estimate[members], unbounded[members] = fit.scores[: len(members)], fit.unbounded[: len(members)]
        fitted.append(
            (Part(members, graph, cells.pairs.count, graph.inverse(fit.likelihood.curvature)), cells, fit)
        )

    is_numeric = LINKS[model] is linear
    noise, freedom = _noise(tally, fitted, anchored) if is_numeric and fitted else (1.0, np.inf)
    errors, allowed = np.full((len(fields(Errors)), size), np.nan), np.zeros((2, size))
    unasked = np.zeros(size)
    for part, cells, fit in fitted:
        errors[:, part.members] = _errors(part, cells, fit, noise)[:, : len(part.members)]
        if cells.dependence is not None:
            step = unasked_step(part.graph, cells, fit, part.inverse, noise if is_numeric else None)
            unasked[part.members] = step[: len(part.members)]
        if missed:
            moves = allowance(part.graph, cells, fit, part.inverse, model, missed)
            allowed[:, part.members] = moves[:, : len(part.members)]
    parts = [part for part, _, _ in fitted]
    return Scores(
        model, estimate, component, unbounded, Errors(*errors), noise, freedom, parts, allowed, unasked
    )


def _errors(part: Part, cells: PairTally, fit: Fit, noise: float) -> Floats:
    """The fields of `Errors`. Where a panel's answers may err together, a population's can be the smaller."""
    ways = [cells]
    if cells.dependence is not None and cells.dependence.max() > 1:
        ways.append(replace(cells, dependence=None))
    found = [clustered_errors(part.graph, each, fit, part.inverse, noise) for each in ways]
    best = np.argmin([each.radius(Guarantee("anytime", 0.05), np.inf) for each in found], axis=0)
    return np.asarray(np.choose(best, [np.stack(list(vars(each).values())) for each in found]))


def _components(tally: PairTally, size: int, anchored: bool) -> Ints:
    graph = Graph(size + anchored, tally.pairs.first, np.minimum(tally.pairs.second, size))
    _, labels, sizes = np.unique(graph.component[:size], return_inverse=True, return_counts=True)
    if sizes.max(initial=0) > LARGEST_COMPONENT:
        raise TooLarge(f"{sizes.max():,} candidates are linked; a leaderboard takes {LARGEST_COMPONENT:,}.")
    return np.argsort(np.argsort(-sizes, kind="stable"))[labels]


def _parts(tally: PairTally, component: Ints, anchored: bool) -> Iterator[tuple[Ints, Graph, PairTally]]:
    sizes = np.bincount(component)
    part = ((np.cumsum(sizes) - sizes) // PART_SIZE)[component]
    part[sizes[component] == 1] = -1  # alone, a candidate has nothing to be centred among
    part_of_cell = part[tally.pairs.first][tally.pair]
    node = np.zeros(ZERO + 1, np.int64)
    for number in np.unique(part[part >= 0]):
        members, cells = np.flatnonzero(part == number), tally.select(part_of_cell == number)
        node[members], node[ZERO] = np.arange(len(members)), len(members)
        graph = Graph(len(members) + anchored, node[cells.pairs.first], node[cells.pairs.second], anchored)
        yield members, graph, cells


def _noise(
    tally: PairTally, fitted: list[tuple[Part, PairTally, Fit]], anchored: bool
) -> tuple[float, float]:
    """The residual variance and its degrees of freedom.

    A perfect fit to a few people's answers is no proof that there is no noise, so the values' own spread
    sets a floor that soon falls away.
    """
    pairs, answers = tally.pairs, tally.answers
    squares = pairs.squares.sum()
    residual = squares - 2 * sum(fit.likelihood.value for _, _, fit in fitted)
    freedom = answers - sum(part.graph.size - 1 - int(part.graph.component.max()) for part, _, _ in fitted)
    spread = squares / answers - anchored * (pairs.total.sum() / answers) ** 2
    if spread <= 1e-12 * squares / answers:
        spread = 1.0
    floor = spread / min(freedom + 1, tally.annotators) ** 2
    return float(max(residual / max(freedom, 1), floor)), max(freedom, 1)
