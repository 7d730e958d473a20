"""Leaderboards of thousands of candidates: their cost, their sampled standard errors, and their coverage.

python -m benchmarks.leaderboards.large [growth] [shapes] [errors] [spot] [coverage] [--runs N] [--only WORDS]

`growth` and `shapes` run `hustings rank`, and need Linux. `--only` picks shapes by their names.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from unittest import mock

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.linalg import splu

from benchmarks.worlds.comparisons import SHAPES, Comparisons
from benchmarks.worlds.truth import misses
from hustings.results.leaderboard_fit import Fitting
from hustings.stats.bounds import Guarantee
from hustings.stats.leaderboard import clusters, scores
from hustings.stats.leaderboard.covariance import Covariance, Exact, in_blocks
from hustings.stats.leaderboard.scores import LARGEST_COMPONENT, fit_leaderboard

FIXED = Guarantee("fixed", 0.05)
# A process inherits its parent's peak memory, so a small one stands between this and the command.
WITH_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def rank(world, size):
    """The CPU seconds and peak megabytes of the command, from a CSV file to its table."""
    annotator, left, right, choice = world.draw(np.random.default_rng(size), size)[1]
    votes = {
        "annotator": annotator,
        "left": left,
        "right": right,
        "winner": np.where(choice > 0, "left", "right"),
    }
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        pl.DataFrame(votes).write_csv(file.name)
        command = [sys.executable, "-m", "hustings", "rank", file.name]
        return np.array(subprocess.check_output([sys.executable, "-c", WITH_PEAK, *command]).split(), float)


def fit_seconds(world, size):
    """The best of three in CPU time, from a tally to all that a leaderboard reports."""
    seconds = []
    for _ in range(3):
        tally, start = world.tally(np.random.default_rng(size), size)[1], time.process_time()
        Fitting(tally, list(map(str, range(size))), "bradley_terry", [], 1).run()
        seconds.append(time.process_time() - start)
    return min(seconds)


COSTS = "fit, s", "times a tenth as many", "`hustings rank`, s", "times a tenth as many", "peak MB"


def costs(world, size):
    (fit, whole, peak), (fit_before, whole_before, _) = (
        (fit_seconds(world, each), *rank(world, each)) for each in (size, size // 10)
    )
    return *(f"{each:.3g}" for each in (fit, fit / fit_before, whole, whole / whole_before)), f"{peak:.0f}"


def growth(_):
    yield "candidates", *COSTS
    for size in (500, 3_000, 20_000, LARGEST_COMPONENT):
        yield f"{size:,}", *costs(Comparisons(), size)


def chosen(asked):
    return [(name, world) for name, world in SHAPES.items() if asked.only in name]


def shapes(asked):
    yield "20,000 candidates", *COSTS
    for name, world in chosen(asked):
        if world.shape != "random" or world.per_candidate == 5:
            yield name, *costs(world, 20_000)


def fitted(tally, size, exactly, model="bradley_terry", missed=None):
    """Exactly, following every pair's part in every score, or as if the graph were too large for that."""
    limit = np.inf if exactly else 0
    with mock.patch.object(scores, "ALWAYS_EXACT", limit), mock.patch.object(clusters, "CHEAP", limit):
        return fit_leaderboard(tally, size, model, missed)


def errors_and_widths(fit):
    intervals = fit.intervals(FIXED)
    return np.stack([intervals.standard_error, intervals.upper - intervals.estimate])


def error_ratios(world, size, rng):
    """[2, candidates] the sampled standard errors and widths, as multiples of the exact ones."""
    tally = world.tally(rng, size)[1]
    sampled, exact = (errors_and_widths(fitted(tally, size, each)) for each in (False, True))
    return (sampled / exact)[:, np.isfinite(exact[0])]


def summary(ratios):
    errors, widths = (f"{each.min():.2f} to {each.max():.2f}" for each in ratios)
    return errors, f"{np.mean(np.abs(ratios[0] - 1) <= 0.05):.1%}", widths


def errors(asked):
    yield "3,000 candidates", "standard errors", "within 5%", "widths"
    for name, world in chosen(asked):
        yield name, *summary(error_ratios(world, 3_000, np.random.default_rng(0)))


class Spot(Covariance):
    """Exact for some of a large graph's scores, by a sparse factorisation. The other figures mean nothing."""

    def __init__(self, graph, weights, places):
        self.graph, self.places, self.weights = graph, places, weights
        laplacian = sparse.csc_array(graph.sides * weights @ graph.incidence)
        self.factors = splu(laplacian[1:, 1:], "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        self.known, self.variances = self.rows(places), np.ones(graph.size)
        self.variances[places] = self.known[np.arange(len(places)), places]

    def rows(self, places):
        units = np.zeros((self.graph.size, len(places)))
        units[places, np.arange(len(places))] = 1
        return self.graph.centred(
            np.insert(self.factors.solve(self.graph.balanced(units)[1:]), 0, 0, axis=0)
        ).T

    def resistance(self):
        found, first, second = np.zeros((2, len(self.weights))), self.graph.first, self.graph.second
        for start in range(0, self.graph.size, 100):
            rows = self.rows(np.arange(start, min(start + 100, self.graph.size)))
            for side, own, other in zip(found, (first, second), (second, first), strict=True):
                at = np.flatnonzero((own >= start) & (own < start + 100))
                side[at] = rows[own[at] - start, own[at]] - rows[own[at] - start, other[at]]
        return found.sum(axis=0)

    def sandwich(self, by_pair, by_cluster=None, floor=0):
        found = np.ones(self.graph.size)
        found[self.places] = [by_pair @ self.graph.gaps(row) ** 2 for row in self.known]
        found[self.places] += 0 if by_cluster is None else ((self.known @ by_cluster) ** 2).sum(axis=1)
        return found

    def rows_in_blocks(self, places, width):
        return ((some, self.rows(some)) for some in in_blocks(np.intersect1d(places, self.places), width))

    def widest_influence(self):
        raise NotImplementedError("Only a panel needs it.")


def spot_ratios(world, size, checked, rng):
    """As `error_ratios`, for so many candidates of the largest component."""
    tally = world.tally(rng, size)[1]
    sampled = fitted(tally, size, False)
    members = sampled.parts[0].members
    places = np.sort(rng.choice(len(members), checked, replace=False))

    def exactly(graph, weights, *_):
        return Spot(graph, weights, places) if graph.size == len(members) else Exact(graph, weights)

    with mock.patch.object(scores, "_covariance", exactly):
        exact = fit_leaderboard(tally, size, "bradley_terry")
    return (errors_and_widths(sampled) / errors_and_widths(exact))[:, members[places]]


def spot(asked):
    yield "1,000 of 20,000 candidates", "standard errors", "within 5%", "widths"
    for name, world in chosen(asked):
        if world.shape in ("neighbours", "clumps"):  # random pairs would fill the factors
            yield name, *summary(spot_ratios(world, 20_000, 1_000, np.random.default_rng(0)))


def missed(world, size, runs, rng, exactly=False):
    """How often any `fixed` interval misses, and the median radius in root mean squared errors."""
    found = []
    for _ in range(runs):
        truth, tally = world.tally(rng, size)
        fit = fitted(tally, size, exactly)
        truth -= (np.bincount(fit.component, truth) / np.bincount(fit.component))[fit.component]
        intervals = fit.intervals(FIXED)
        radius, error = intervals.upper - intervals.estimate, intervals.estimate - truth
        found.append((misses(intervals, truth), np.nanmedian(radius), np.nanmean(error**2)))
    share, radius, squared = np.mean(found, axis=0)
    return share, radius / np.sqrt(squared)


def coverage(asked):
    yield "1,200 candidates", "`fixed` missed", "radius"
    for name, world in chosen(asked):
        share, radius = missed(world, 1_200, asked.runs, np.random.default_rng(0))
        yield name, f"{share:.1%}", f"{radius:.1f}"


PARTS = {each.__name__: each for each in (growth, shapes, errors, spot, coverage)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--only", default="")
    asked = parser.parse_args()
    for part in asked.parts or PARTS:
        for number, row in enumerate(PARTS[part](asked)):
            print(f"| {' | '.join(row)} |" + ("\n" + "|---" * len(row) + "|") * (number == 0), flush=True)
        print()
