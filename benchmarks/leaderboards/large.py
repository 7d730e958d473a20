"""Leaderboards of thousands of candidates: their cost, their sampled standard errors, and their coverage.

python -m benchmarks.leaderboards.large [growth] [shapes] [errors] [coverage] [--runs N]

`growth` and `shapes` run `hustings rank`, and need Linux.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from unittest import mock

import numpy as np
import polars as pl

from benchmarks.worlds.comparisons import SHAPES, Comparisons
from benchmarks.worlds.truth import misses
from hustings.results.leaderboard_fit import Fitting
from hustings.stats.bounds import Guarantee
from hustings.stats.leaderboard import choosing, clusters
from hustings.stats.leaderboard.scores import fit_leaderboard

FIXED = Guarantee("fixed", 0.05)
# A process inherits its parent's peak memory, so a small one stands between this and the command.
WITH_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def rank(world, size):
    """The seconds and peak megabytes of the command, from a CSV file to its table."""
    annotator, left, right, choice = world.draw(np.random.default_rng(size), size)[1]
    votes = {
        "annotator": annotator,
        "left": left,
        "right": right,
        "winner": np.where(choice > 0, "left", "right"),
    }
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        pl.DataFrame(votes).write_csv(file.name)
        command, start = [sys.executable, "-m", "hustings", "rank", file.name], time.perf_counter()
        peak = float(subprocess.check_output([sys.executable, "-c", WITH_PEAK, *command]))
        return time.perf_counter() - start, peak


def fit_seconds(size):
    """The best of three, from a tally to all that a leaderboard reports."""
    seconds = []
    for _ in range(3):
        tally, start = Comparisons().tally(np.random.default_rng(size), size)[1], time.perf_counter()
        Fitting(tally, list(map(str, range(size))), "bradley_terry", [], 1).run()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def growth(_):
    yield (
        "candidates",
        "fit, s",
        "times a tenth as many",
        "`hustings rank`, s",
        "times a tenth as many",
        "peak MB",
    )
    for size in (500, 3_000, 20_000):
        (fit, (whole, peak)), (fit_before, (whole_before, _)) = (
            (fit_seconds(each), rank(Comparisons(), each)) for each in (size, size // 10)
        )
        figures = fit, fit / fit_before, whole, whole / whole_before
        yield f"{size:,}", *(f"{each:.3g}" for each in figures), f"{peak:.0f}"


def shapes(_):
    yield "20,000 candidates", "`hustings rank`, s", "times 2,000", "peak MB"
    for name, world in SHAPES.items():
        # A thousand clumps would take many minutes.
        if world.shape not in ("random", "clumps") or world == Comparisons(per_candidate=5):
            seconds, peak = rank(world, 20_000)
            yield name, f"{seconds:.1f}", f"{seconds / rank(world, 2_000)[0]:.1f}", f"{peak:.0f}"


def fitted(tally, size, exactly, model="bradley_terry"):
    """Exactly, following every pair's part in every score, or as if the graph were too large for that."""
    limit = np.inf if exactly else 0
    with mock.patch.object(choosing, "ALWAYS_EXACT", limit), mock.patch.object(clusters, "CHEAP", limit):
        return fit_leaderboard(tally, size, model)


def error_ratios(world, size, rng):
    """[2, candidates] the sampled standard errors and widths, as multiples of the exact ones."""
    tally = world.tally(rng, size)[1]
    sampled, exact = (fitted(tally, size, each).intervals(FIXED) for each in (False, True))
    sampled, exact = (
        np.stack([each.standard_error, each.upper - each.estimate]) for each in (sampled, exact)
    )
    return (sampled / exact)[:, np.isfinite(exact[0])]


def errors(_):
    yield "3,000 candidates", "standard errors", "within 5%", "widths"
    for name, world in SHAPES.items():
        ratios = error_ratios(world, 3_000, np.random.default_rng(0))
        errors, widths = (f"{each.min():.2f} to {each.max():.2f}" for each in ratios)
        yield name, errors, f"{np.mean(np.abs(ratios[0] - 1) <= 0.05):.1%}", widths


def missed(world, size, runs, rng, exactly=False):
    """How often any `fixed` interval misses, and the median radius in root mean squared errors."""
    found = []
    for _ in range(runs):
        truth, tally = world.tally(rng, size)
        scores = fitted(tally, size, exactly)
        truth -= (np.bincount(scores.component, truth) / np.bincount(scores.component))[scores.component]
        intervals = scores.intervals(FIXED)
        radius, error = intervals.upper - intervals.estimate, intervals.estimate - truth
        found.append((misses(intervals, truth), np.nanmedian(radius), np.nanmean(error**2)))
    share, radius, squared = np.mean(found, axis=0)
    return share, radius / np.sqrt(squared)


def coverage(runs):
    yield "1,200 candidates", "`fixed` missed", "radius"
    for name, world in SHAPES.items():
        share, radius = missed(world, 1_200, runs, np.random.default_rng(0))
        yield name, f"{share:.1%}", f"{radius:.1f}"


PARTS = {each.__name__: each for each in (growth, shapes, errors, coverage)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, default=100)
    asked = parser.parse_args()
    for part in asked.parts or PARTS:
        for number, row in enumerate(PARTS[part](asked.runs)):
            print(f"| {' | '.join(row)} |" + ("\n" + "|---" * len(row) + "|") * (number == 0), flush=True)
        print()
