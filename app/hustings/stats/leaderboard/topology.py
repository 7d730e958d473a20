"""What the graph of comparisons says about the error of the scores (Shah et al., 2015)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse, special

from hustings.stats.arrays import Floats, Ints
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.models import Model, information
from hustings.stats.leaderboard.sampling import Sampled
from hustings.stats.leaderboard.scores import Part, Scores

SHORTLIST = 64
"""Pairs are suggested among this many candidates: the least well measured, and some at every level."""
LARGEST_DENSE = 1_000
"""Past this many candidates, the spectrum is found by iteration, to within about 1%."""
_EIGENVALUE_TOLERANCE = 1e-2  # of the residual. The value itself is right to about its square.


@dataclass(frozen=True)
class Spectrum:
    """Of the Laplacian L = X'X / n, whose trace is 2. A row of X is one comparison."""

    lambda_2: float
    """The second smallest eigenvalue: 0 if the graph is in pieces, and small if it nearly is."""
    lambda_max: float
    trace_inverse: float
    """The trace of the pseudoinverse."""


@dataclass(frozen=True)
class Suggestion:
    left: int
    right: int
    error_reduction: float | None
    """How far one answer would lower the expected squared error. None if it joins two components."""


def spectrum(size: int, pieces: list[tuple[Graph, Floats]]) -> Spectrum:
    """For `size` candidates, from graphs that share no node and the number of answers on each edge."""
    answers = sum(count.sum() for _, count in pieces)
    found = [_spectrum(graph, count / answers) for graph, count in pieces]
    connected = len(pieces) == 1 and pieces[0][0].size == size and not pieces[0][0].component.any()
    return Spectrum(
        found[0].lambda_2 if connected else 0.0,
        max(each.lambda_max for each in found),
        sum(each.trace_inverse for each in found),
    )


def _spectrum(graph: Graph, weights: Floats) -> Spectrum:
    if graph.size <= LARGEST_DENSE:
        positive = np.linalg.eigvalsh(graph.laplacian(weights))[graph.component.max() + 1 :]
        return Spectrum(float(positive[0]), float(positive[-1]), float((1 / positive).sum()))

    def largest(times: Callable[[Floats], Floats]) -> float:
        operator = sparse.linalg.LinearOperator(
            (graph.size,) * 2, lambda one: times(one[:, None]), dtype=float
        )  # type: ignore[call-overload]
        start = np.random.default_rng(0).standard_normal(graph.size)
        return float(sparse.linalg.eigsh(operator, 1, v0=start, ncv=10, tol=_EIGENVALUE_TOLERANCE)[0][0])

    covariance = Sampled(graph, weights, rough=True)
    return Spectrum(
        1 / largest(lambda vector: covariance.solver.solve(vector, 1e-4)),
        largest(covariance.solver.times),
        float(covariance.variances.sum()),
    )


def minimax_bounds(
    model: Model, graph: Spectrum, size: int, answers: int, noise: float, limit: float
) -> tuple[float | None, float | None]:
    """Bounds on the squared error, summed over candidates, that the best method makes at the worst scores.

    Scores lie within `limit` of 0, and `noise` is the model's sigma. These are the paper's theorem 1 with
    explicit constants, turned from the norm of L into the Euclidean one by its extreme eigenvalues. The upper
    constants use the variance of the gradient where the paper uses its maximum, and Thurstone's true least
    curvature, since the paper's lemma 7 fails for limits above 0.67 sigma. A bound is None where it says
    nothing: a graph in pieces, too few candidates or answers for Fano's inequality, or no finite value.
    """
    if graph.lambda_2 == 0:
        return None, None
    widest = 2 * limit / noise
    if model == "thurstone":
        kappa = float(special.ndtr(widest) * special.ndtr(-widest))
        log_hazard = -(widest**2 + math.log(2 * math.pi)) / 2 - float(special.log_ndtr(widest))
        log_upper = math.log(2 / math.pi) - 2 * (log_hazard + math.log(math.exp(log_hazard) + widest))
        lower, needs = 1e-4 * math.pi * kappa * _fano(size, 0.01), 0.02 * math.pi * kappa
    elif model == "bradley_terry":
        log_upper = 4 * np.logaddexp(widest / 2, -widest / 2) - math.log(4)
        lower, needs = 4e-4 * _fano(size, 0.01), 0.08
    else:
        log_upper, lower, needs = 0.0, 5e-5 * _fano(size, 0.005), 0.0
    rate = noise**2 / answers
    holds = lower > 0 and limit**2 >= needs * rate * graph.trace_inverse
    return (
        float(lower * rate * size / graph.lambda_max) if holds else None,
        math.exp(log_upper) * rate * (size - 1) / graph.lambda_2 if log_upper < 500 else None,
    )


def _fano(size: int, divergence: float) -> float:
    """The least chance of mistaking one of a packing of exp(0.2976 size) score vectors for another."""
    log_packing = 0.297554 * size
    if size < 100:
        log_packing = math.log(math.floor(math.exp(log_packing)))
    return 1 - (divergence * size + math.log(2)) / log_packing if log_packing > 0 else 0.0


def expected_error(scores: Scores) -> float:
    """The squared error to expect, summed over candidates, if the model holds and answers are independent."""
    return scores.noise * float(
        sum(part.covariance.variances[: len(part.members)].sum() for part in scores.parts)
    )


def suggest_pairs(scores: Scores, wanted: int) -> list[Suggestion]:
    """The comparisons to make next: those that join components, then those that cut the error most.

    A component is joined at its best measured candidate. The rest are picked one at a time, each as if the
    ones before it had been answered (a greedy A-optimal design).
    """
    order = np.lexsort((scores.errors.unit, scores.component))
    anchors = order[np.unique(scores.component[order], return_index=True)[1]].tolist()
    joins = [Suggestion(left, right, None) for left, right in pairwise(anchors[: wanted + 1])]
    rest = wanted - len(joins)
    found = [pair for part in scores.parts for pair in _best_pairs(scores, part, rest)] if rest else []
    return joins + sorted(found, key=lambda pair: -(pair.error_reduction or 0))[:rest]


def _best_pairs(scores: Scores, part: Part, wanted: int) -> list[Suggestion]:
    """One answer of information w on the pair x lowers the trace of C by w |Cx|^2 / (1 + w x'Cx)."""
    listed = _shortlist(part, scores.estimate[part.members])
    rows = part.covariance.rows(listed)[:, : part.graph.size]
    covariance, square = rows[:, listed], rows @ rows.T  # C and C^2, among the listed ones
    members, component = part.members[listed], part.graph.component[listed]
    first, second = np.nonzero(np.triu(np.equal.outer(component, component), 1))
    pairs = Graph(len(listed), first, second)
    weight = information(scores.model, pairs.gaps(scores.estimate[members]))
    picked = []
    for _ in range(min(wanted, len(weight))):
        scale = weight / (1 + weight * pairs.resistance(covariance))
        gains = scale * pairs.resistance(square)
        best = int(np.argmax(np.where(weight > 0, gains, -np.inf)))
        left, right = pairs.first[best], pairs.second[best]
        picked.append(Suggestion(int(members[left]), int(members[right]), float(scores.noise * gains[best])))
        # C loses s s', so C^2 loses s (Cs)' and its transpose, and gains |s|^2 s s'.
        shift, moved = (np.sqrt(scale[best]) * (each[left] - each[right]) for each in (covariance, square))
        covariance -= np.outer(shift, shift)
        square += gains[best] * np.outer(shift, shift) - np.outer(shift, moved) - np.outer(moved, shift)
        weight[best] = 0
    return picked


def _shortlist(part: Part, estimate: Floats) -> Ints:
    """A candidate learns most from one of a like score, and the best pair may join two distant groups."""
    if len(estimate) <= SHORTLIST:
        return np.arange(len(estimate))
    vaguest = np.argsort(-part.covariance.variances[: len(estimate)], kind="stable")[: SHORTLIST // 2]
    levels = np.linspace(0, len(estimate) - 1, SHORTLIST // 2).astype(int)
    return np.union1d(vaguest, np.argsort(estimate, kind="stable")[levels])
