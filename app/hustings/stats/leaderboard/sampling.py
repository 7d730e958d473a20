"""The variances of a large graph's scores, from simulated errors, without ever forming their covariance.

A draw is a random gradient g, and the error x = C g that it would cause in the scores. Plain means of x^2
would need thousands of draws. But x is close to a guess whose variance is known exactly: each score's own
pairs' part, plus the ways in which whole groups drift together. Only the difference from that guess is
sampled (a control variate), and draws go on until it is known well enough.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hustings.stats.arrays import Floats, Ints
from hustings.stats.leaderboard.borrowing import REPRESENTED, borrowed_rows, choose_lenders
from hustings.stats.leaderboard.covariance import Covariance, in_blocks
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.patched import Patched
from hustings.stats.leaderboard.solver import BATCH, Solver, batches
from hustings.stats.leaderboard.together import Together

PRECISION = 0.018
"""The most that a variance may err, as a relative standard deviation. A standard error errs half as much."""
_MOST_KEPT = 128  # draws
_TOLERANCE = 1e-4
_FEW_ANNOTATORS = 128
_FEW_CLUSTERS = 40  # of one score


class _Draws(NamedTuple):
    """Every field is [unknowns, draws]."""

    gradient: Floats
    error: Floats


class Sampled(Covariance):
    """Always from the same random numbers, so that the same tally gives the same result.

    If `rough`, one batch of draws must do for the scores. Coefficients are always exact.
    """

    def __init__(self, graph: Graph, weights: Floats, rough: bool = False) -> None:
        self.graph, self._rough = graph, rough
        self.solver = Solver(graph, weights)
        self._solver, self._links = self.solver.rough(), graph.links(weights)
        self._own, regions = self.solver.own_variance[:, None], self._solver.regions
        self._together = Together(self._solver, regions) if regions else None
        self._distant: list[Floats] = []  # the first draws' errors, less what each score's own pairs cause
        self._distant_gaps, self._drawn = (
            np.zeros(len(weights)),
            0,
        )  # their squares in each pair, of all draws
        self.variances = self._variances(weights, None, self._keeping(self._draws(weights, None)))

    def rows(self, places: Ints) -> Floats:
        units = np.zeros((self.graph.unknowns, len(places)))
        units[places, np.arange(len(places))] = 1
        return self._solver.solve(units, _TOLERANCE).T

    def resistance(self) -> Floats:
        """The part that a pair's two candidates owe to their own pairs is known, and the rest is sampled."""
        first, second = self.graph.first, self.graph.second
        one, other = self._own[first, 0], self._own[second, 0]
        rest = self._distant_gaps / self._drawn
        return np.asarray(one + other - 2 * one * other * self._links[first, second] + rest)

    def sandwich(
        self, by_pair: Floats, by_cluster: sparse.csr_array | None = None, floor: Floats | float = 0
    ) -> Floats:
        largest = max(by_pair.max(), 0 if by_cluster is None else np.abs(by_cluster.data).max(initial=0) ** 2)
        unit = largest or 1  # or single precision could overflow
        by_pair, by_cluster = by_pair / unit, None if by_cluster is None else by_cluster / np.sqrt(unit)
        if by_cluster is not None and by_cluster.shape[1] <= _FEW_ANNOTATORS:  # each is solved for
            found = _squared_lengths(self._solver.solve(by_cluster.toarray(), _TOLERANCE))
            if by_pair.any():
                found += self.sandwich(by_pair, None, np.maximum(floor / unit, found))
            return np.asarray(unit * found)
        draws = self._draws(by_pair, by_cluster)
        return np.asarray(unit * self._variances(by_pair, by_cluster, draws, floor / unit))

    @property
    def borrows(self) -> bool:
        return not self._rough

    def rough_rows(self, places: Ints, width: int) -> Iterator[tuple[Ints, Floats | Patched]]:
        if self._rough:  # only the coefficients matter
            yield from self.rows_in_blocks(places[places >= self.graph.size], width)
        elif len(places):
            yield from borrowed_rows(self.solver, self.rows, places, self._lenders(places), width)

    def _lenders(self, places: Ints) -> Ints:
        """A coefficient is its own."""
        found, scores = places.copy(), places[is_score := places < self.graph.size]
        distant = np.hstack([each[scores] for each in self._distant])
        found[is_score] = scores[choose_lenders(self.solver, scores, self.variances[scores], distant)]
        return found

    def widest_influence(self) -> Floats:
        """A score's largest covariance is with itself. Its least is with a vague or a distant score."""
        size, everyone = self.graph.size, np.arange(self.graph.unknowns)
        vaguest = np.argsort(-self.variances[:size])[:BATCH]
        distant = np.flatnonzero(self.variances[:size] * (1 - REPRESENTED) > self._own[:size, 0])
        others = self.rows(np.union1d(self._lenders(distant), vaguest))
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
            gradient = signed(pairs) if clusters is None else signed(pairs) + signed(clusters)
            yield _Draws(gradient, self._solver.solve(gradient, _TOLERANCE))

    def _keeping(self, draws: Iterator[_Draws]) -> Iterator[_Draws]:
        incidence, size = self.graph.incidence.astype(np.float32), self.graph.size
        for each in draws:
            distant: Floats = np.array(each.error, np.float32)
            distant[:size] -= (self._own * each.gradient)[:size]
            if self._drawn < _MOST_KEPT:
                self._distant.append(distant)
            self._distant_gaps += _squared_lengths(incidence @ distant)
            self._drawn += BATCH
            yield each

    def _variances(
        self,
        by_pair: Floats,
        by_cluster: sparse.csr_array | None,
        draws: Iterator[_Draws],
        floor: Floats | float = 0,
    ) -> Floats:
        graph, own, size = self.graph, self._own, self.graph.size
        clusters = sparse.csr_array((graph.unknowns, 0)) if by_cluster is None else by_cluster
        precision = self._solver.weights.dtype
        (of_pairs, degrees), of_clusters = (
            graph.product(by_pair.astype(precision)),
            clusters.astype(precision),
        )

        def meat(vectors: Floats) -> Floats:
            return np.asarray(of_pairs(vectors) + of_clusters @ (of_clusters.T @ vectors))

        # The guess's variance, and its covariance with what the neighbours' own errors add to it.
        known = (degrees + clusters.multiply(clusters).sum(axis=1)) * own[:, 0] ** 2
        if self._together:
            known += self._together.added_variance(meat)
        links, shared = _with_covariances(self._links, graph.links(by_pair), clusters)
        known[:size] += 2 * own[:size, 0] ** 2 * (shared @ own[:size, 0] + own[:size, 0] @ shared)

        total, squares, count = np.zeros(len(known)), np.zeros(len(known)), 0
        for each in draws:
            alone = own * each.gradient
            rest = each.error**2 - (alone + self._together(each.gradient) if self._together else alone) ** 2
            alone = alone[:size].astype(np.float32)
            rest[:size] -= 2 * own[:size] * (alone * (links @ alone + links.T @ alone))
            total, squares, count = total + rest.sum(axis=1), squares + (rest**2).sum(axis=1), count + BATCH
            found = np.maximum(known + total / count, 0)
            allowed = PRECISION * np.maximum(found, floor)
            needed = (squares / count - (total / count) ** 2) / np.maximum(allowed**2, 1e-300)
            needed[:size] *= not self._rough
            needed[size:] = np.inf
            if _is_enough(count, needed):
                break
        for batch in batches(len(stubborn := np.flatnonzero(needed > count))):
            rows = self.rows(stubborn[batch]).T.astype(precision, order="C")
            found[stubborn[batch]] = np.maximum((rows * meat(rows)).sum(axis=0, dtype=float), 0)
        return np.asarray(found)


def _with_covariances(
    links: sparse.csr_array, by_pair: sparse.csr_array, clusters: sparse.csr_array
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The `links` at which the gradient's covariance is quickly found, and the same times that covariance.

    `by_pair` is laid out as they are. A link is kept if either of its ends is in few clusters.
    """
    counts, ends = np.diff(clusters.indptr), np.stack(links.tocoo().coords)
    fewer, more = np.where(counts[ends[0]] <= counts[ends[1]], ends, ends[::-1])
    is_kept, covariance = counts[fewer] <= _FEW_CLUSTERS, -by_pair.data
    clusters = clusters.sorted_indices()
    for block in in_blocks(np.flatnonzero(is_kept & (counts[fewer] > 0)), _FEW_CLUSTERS):
        link, cluster = (errors := clusters[fewer[block]].tocoo()).coords
        covariance[block] += np.bincount(link, errors.data * clusters[more[block][link], cluster])
    kept, shared = links.astype(np.float32), links.copy()
    kept.data *= is_kept
    shared.data *= is_kept * covariance
    kept.eliminate_zeros()
    return kept, shared


def _squared_lengths(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _is_enough(count: int, needed: Floats) -> bool:
    """Whether to stop drawing, and work out exactly those that need more draws. Each costs about one."""
    more = np.sort(needed[needed > count])[::-1]
    return bool(len(more) <= (more - count + np.arange(len(more))).min(initial=np.inf))
