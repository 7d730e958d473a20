"""Populations as tables of scores, with a row for each person and a column for each candidate."""

from pathlib import Path

import numpy as np

PEOPLE = 200  # in `camps` and `minority`


def camps(rng, size=20, first=0.4, contexts=1):
    """Scores [people, N, contexts] of two camps with some common ground. The first camp comes first."""
    leaning = np.where(np.arange(PEOPLE) < first * PEOPLE, 1, -1)[:, None, None]
    common, contested = rng.normal(size=(2, size, 1))
    return 0.6 * common + leaning * contested + 0.5 * rng.normal(size=(PEOPLE, size, contexts))


def minority(rng):
    """All agree, but for 5% who want the opposite."""
    return np.where(np.arange(PEOPLE) < 0.05 * PEOPLE, -1, 1)[:, None] * rng.normal(size=20)


def rankings(rng, quality):
    """Simulated people who share some taste, differ along three lines, and have whims of their own."""
    return (
        quality
        + 0.25 * rng.normal(size=(300, 3)) @ rng.normal(size=(3, len(quality)))
        + 0.8 * rng.normal(size=(300, len(quality)))
    )


def read_scores(path):
    """From a CSV file with a header."""
    return np.loadtxt(path, delimiter=",", skiprows=1)


def read_population(folder):
    return read_scores(Path(folder) / "utilities.csv")


def random_pairs(rng, candidates, count):
    """The left and right candidates of `count` questions. All pairs are equally likely."""
    left = rng.integers(candidates, size=count)
    return left, (left + rng.integers(1, candidates, count)) % candidates
