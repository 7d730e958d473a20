"""Agreement with other people's results on their own files.

python -m benchmarks.leaderboards.reference CROWD_COMPARISONS.csv EVALICA_SCORES.csv VOTES.csv IDEAS.csv

The first is LLMFAO (Dmitry Ustalov, github.com/dustalov/llmfao) and the second Evalica's scores for it, with
the columns algorithm, item and score. The last two are the votes and ideas of any All Our Ideas export.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from scipy import optimize, stats

from hustings.formats.comparisons.reading import read_comparisons
from hustings.results.leaderboard_report import rank_file
from hustings.schemas.imports import Columns
from hustings.schemas.leaderboard import LeaderboardQuery


def standings(path, model):
    with path.open("rb") as file:
        result = rank_file(read_comparisons(file, Columns()), LeaderboardQuery(model=model))
    return {standing.id: standing for standing in result.candidates}


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def probit_fit(rows):
    """By a general root finder on the gradient, row by row."""
    names = sorted({row[side] for row in rows for side in ("left", "right")})
    design = np.array(
        [[(row["left"] == name) - (row["right"] == name) for name in names[1:]] for row in rows]
    )
    won = np.array([{"left": 1, "right": 0, "tie": 0.5}[row["winner"]] for row in rows])

    def gradient(free):
        gap = design @ free
        return (stats.norm.pdf(gap) * (won / stats.norm.cdf(gap) - (1 - won) / stats.norm.sf(gap))) @ design

    return dict(zip(names, [0, *optimize.root(gradient, np.zeros(len(names) - 1), tol=1e-12).x], strict=True))


def largest_difference(ours, theirs):
    assert ours.keys() == theirs.keys()
    differences = np.array([ours[name].estimate - theirs[name] for name in ours])
    return np.abs(differences - differences.mean()).max()


if __name__ == "__main__":
    crowd, golden, votes, ideas = map(Path, sys.argv[1:])
    evalica = {
        row["item"]: np.log(float(row["score"]))
        for row in rows_of(golden)
        if row["algorithm"] == "bradley_terry"
    }
    for model, reference in ("bradley_terry", evalica), ("thurstone", probit_fit(rows_of(crowd))):
        print(f"{model}: largest difference {largest_difference(standings(crowd, model), reference):.0e}")
    ours = {name: (each.wins, each.losses) for name, each in standings(votes, "bradley_terry").items()}
    theirs = {row["Idea ID"]: (int(row["Wins"]), int(row["Losses"])) for row in rows_of(ideas)}
    theirs = {name: counts for name, counts in theirs.items() if any(counts) or name in ours}
    same = sum(ours.get(name) == counts for name, counts in theirs.items())
    print(f"All Our Ideas: the site's wins and losses for {same} of {len(theirs)} ideas")
