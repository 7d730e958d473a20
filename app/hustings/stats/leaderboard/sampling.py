"""The variances of a large graph's scores, from simulated errors, without ever forming their covariance.

A draw is a random gradient g, and the error x = C g that it would cause in the scores. Plain means of x^2
would need thousands of draws. But x is close to a guess whose variance is known exactly: each score's own
pairs' part, plus the few ways in which whole groups drift together. Only the difference from that guess is
sampled (a control variate), and draws go on until it is known well enough.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hustings.stats.arrays import Floats, Ints
from hustings.stats.leaderboard.covariance import Covariance
from hustings.stats.leaderboard.drifts import Drifts
from hustings.stats.leaderboard.solver import BATCH, Solver, batches

PRECISION = 0.018
"""The most that a variance may err, as a relative standard deviation. A standard error errs half as much."""
REPRESENTATIVES = 24
"""Of each of two kinds."""
_MOST_KEPT = 128  # draws
_TOLERANCE = 1e-4
_ALIKE = 0.4  # the squared correlation of two scores' errors from distant pairs
_GROUP = 8  # scores. A smaller group counts against `REPRESENTATIVES`.
_REPRESENTED = 0.1  # of a score's variance, which its representative may leave unexplained


class _Draws(NamedTuple):
    """Every field is [unknowns, draws]."""

    of_pairs: Floats  # the part of the gradient from pairs that err by themselves
    gradient: Floats
    error: Floats


class Sampled(Covariance):
    """Always from the same random numbers, so that the same tally gives the same result.

    If `rough`, one batch of draws must do for the scores. Coefficients are always exact.
    """

    def __init__(self, solver: Solver, drifts: Drifts, rough: bool = False) -> None:
        graph, weights = solver.graph, solver.weights
        self.graph, self._weights, self._drifts, self._rough = graph, weights, drifts, rough
        # Without drifts single precision is enough, and twice as quick.
        self._solver = solver if len(drifts.variances) else Solver(graph, weights.astype(np.float32))
        self._own = solver.own_variance[:, None]
        self._neighbours = graph.neighbours(weights.astype(np.float32))
        self._distant: list[Floats] = []  # the first draws' errors, less what each score's own pairs cause
        self.variances = self._variances(weights, None, self._keeping(self._draws(weights, None)))

    def rows(self, places: Ints) -> Floats:
        units = np.zeros((self.graph.unknowns, len(places)))
        units[places, np.arange(len(places))] = 1
        return self._solver.solve(units, _TOLERANCE / 10).T

    def resistance(self) -> Floats:
        """The part that a pair's two candidates owe to their own pairs is known, and the rest is sampled."""
        first, second = self.graph.first, self.graph.second
        one, other = self._own[first, 0], self._own[second, 0]
        incidence = self.graph.incidence.astype(np.float32)
        gaps = (incidence @ each.astype(np.float32) for each in self._distant)
        rest = sum(np.einsum("ij,ij->i", each, each) for each in gaps) / (BATCH * len(self._distant))
        return np.asarray(
            one + other - 2 * one * other * self.graph.links(self._weights)[first, second] + rest
        )

    def sandwich(self, by_pair: Floats, by_cluster: sparse.csr_array | None = None) -> Floats:
        largest = max(by_pair.max(), 0 if by_cluster is None else np.abs(by_cluster.data).max(initial=0) ** 2)
        unit = largest or 1  # or single precision could overflow
        by_pair, by_cluster = by_pair / unit, None if by_cluster is None else by_cluster / np.sqrt(unit)
        return np.asarray(unit * self._variances(by_pair, by_cluster, self._draws(by_pair, by_cluster)))

    def representatives(self, places: Ints) -> Ints:
        """Scores that drift together share one, and so do others that owe about as much to distant pairs."""
        found, scores = places.copy(), np.flatnonzero(places < self.graph.size)
        if len(scores) > 2 * REPRESENTATIVES:
            owed = (self.variances - self._own[:, 0])[places[scores]]
            for alike in np.array_split(scores[np.argsort(owed)], REPRESENTATIVES):
                found[alike] = places[alike[len(alike) // 2]]
            for leader, followers in self._drifting_together(places[scores]):
                found[scores[followers]] = leader
            found = np.where(np.isin(places, found), places, found)
        return found

    def _drifting_together(self, scores: Ints) -> Iterator[tuple[int, Ints]]:
        """Groups one by one, each around the score that owes most to distant pairs and is like none so far.

        Each comes with a typical member. The search ends once enough have turned out to be tiny.
        """
        distant = np.hstack([each[scores] for each in self._distant])
        distant /= np.maximum(np.linalg.norm(distant, axis=1, keepdims=True), np.finfo(float).tiny)
        share, likeness = 1 - self._own[scores, 0] / self.variances[scores], np.zeros(len(scores))
        alone = 0
        while alone < REPRESENTATIVES and (unexplained := share * (1 - likeness)).max() > _REPRESENTED:
            own = (distant @ distant[unexplained.argmax()]) ** 2
            members = np.flatnonzero(own > np.maximum(likeness, _ALIKE))
            likeness[unexplained.argmax()] = 1
            likeness[members], alone = np.maximum(own, likeness)[members], alone + (len(members) < _GROUP)
            if len(members):
                yield int(scores[members[np.argsort(share[members])[len(members) // 2]]]), members

    def widest_influence(self) -> Floats:
        """A score's largest covariance is with itself. Its least is with a vague or a distant score."""
        size, everyone = self.graph.size, np.arange(self.graph.unknowns)
        vaguest = np.argsort(-self.variances[:size])[:BATCH]
        distant = np.flatnonzero(self.variances[:size] * (1 - _REPRESENTED) > self._own[:size, 0])
        others = self.rows(np.union1d(self.representatives(distant), vaguest))
        coefficients = self.rows(everyone[size:])
        widest = np.append(
            self.variances[:size] - others[:, :size].min(axis=0), np.ptp(coefficients[:, :size], axis=1)
        )
        return np.asarray(widest + self.graph.largest_covariates @ np.abs(coefficients))

    def _draws(self, by_pair: Floats, by_cluster: sparse.csr_array | None) -> Iterator[_Draws]:
        rng, precision = np.random.default_rng(0), self._solver.weights.dtype
        erring = by_pair > 0
        pairs = (self.graph.incidence if erring.all() else self.graph.incidence[erring]).T
        sizes = np.repeat(np.sqrt(by_pair[erring]), np.diff(pairs.indptr))
        pairs = sparse.csc_array(
            ((pairs.data * sizes).astype(precision), pairs.indices, pairs.indptr), pairs.shape
        )
        clusters = None if by_cluster is None else by_cluster.astype(precision)

        def signed(errors: sparse.csr_array | sparse.csc_array) -> Floats:
            bits = np.unpackbits(
                rng.integers(256, size=(errors.shape[1], BATCH // 8), dtype=np.uint8), axis=1
            )
            return np.asarray(errors @ (2 * bits.view(np.int8) - 1))

        while True:
            of_pairs = signed(pairs)
            gradient = of_pairs if clusters is None else of_pairs + signed(clusters)
            yield _Draws(of_pairs, gradient, self._solver.solve(gradient, _TOLERANCE))

    def _keeping(self, draws: Iterator[_Draws]) -> Iterator[_Draws]:
        for each in islice(draws, _MOST_KEPT // BATCH):
            self._distant.append(each.error.copy())
            self._distant[-1][: self.graph.size] -= (self._own * each.gradient)[: self.graph.size]
            yield each
        yield from draws

    def _variances(
        self, by_pair: Floats, by_cluster: sparse.csr_array | None, draws: Iterator[_Draws]
    ) -> Floats:
        graph, own, size = self.graph, self._own, self.graph.size
        clusters = sparse.csr_array((graph.unknowns, 0)) if by_cluster is None else by_cluster
        of_pairs, drifts, moves = (
            graph.product(by_pair),
            self._drifts.shapes,
            self._drifts.shapes * self._drifts.variances,
        )

        def meat(vectors: Floats) -> Floats:
            return np.asarray(of_pairs(vectors) + clusters @ (clusters.T @ vectors))

        # The guess's variance, and its covariance with what the neighbours' own errors add to it.
        pushed = np.hstack([meat(drifts[:, each]) for each in batches(drifts.shape[1])])
        known = (graph.degrees(by_pair) + clusters.multiply(clusters).sum(axis=1)) * own[:, 0] ** 2
        known += ((2 * own * pushed + moves @ (drifts.T @ pushed)) * moves).sum(axis=1)
        shared = graph.links(self._weights).multiply(graph.links(by_pair))
        known[:size] -= 2 * own[:size, 0] ** 2 * (shared @ own[:size, 0] + own[:size, 0] @ shared)

        total, squares, count = np.zeros(len(known)), np.zeros(len(known)), 0
        for each in draws:
            rest = each.error**2 - (own * each.gradient + moves @ (drifts.T @ each.gradient)) ** 2
            alone = (own * each.of_pairs)[:size]
            rest[:size] -= 2 * alone * own[:size] * self._neighbours(alone.astype(np.float32))
            total, squares, count = total + rest.sum(axis=1), squares + (rest**2).sum(axis=1), count + BATCH
            found = np.maximum(known + total / count, 0)
            needed = (squares / count - (total / count) ** 2) / np.maximum((PRECISION * found) ** 2, 1e-300)
            needed[:size] *= not self._rough
            needed[size:] = np.inf
            if _is_enough(count, needed):
                break
        for batch in batches(len(stubborn := np.flatnonzero(needed > count))):
            rows = self.rows(stubborn[batch]).T
            found[stubborn[batch]] = (rows * meat(rows)).sum(axis=0)
        return np.asarray(found)


def _is_enough(count: int, needed: Floats) -> bool:
    """Whether to stop drawing, and work out exactly those that need more draws. Each costs about one."""
    more = np.sort(needed[needed > count])[::-1]
    return bool(len(more) <= (more - count + np.arange(len(more))).min(initial=np.inf))
