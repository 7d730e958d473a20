"""The answers that it takes to certify a winner within 0.1, with and without focus.

    python -m benchmarks.focus [FOLDER ...]

Each folder has a `utilities.csv`, with a row per person and a column per candidate.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.coverage_lists import PROMISE
from benchmarks.list_study import ListStudy, verdicts

MARGIN = 0.1


def rankings(rng, quality):
    """Simulated people who share some taste, differ along three lines, and have whims of their own."""
    return (
        quality
        + 0.25 * rng.normal(size=(300, 3)) @ rng.normal(size=(3, len(quality)))
        + 0.8 * rng.normal(size=(300, len(quality)))
    )


def certify(table, questions, sampling, seed):
    """The answers used, the winner's true regret, and the median half-width of all candidates."""
    settings = {"questions_per_ballot": questions, "sampling": sampling, "margin": MARGIN}
    study = ListStudy(table, np.random.default_rng(seed), (1,), **settings)
    while True:
        study.ask(study.arrive(max(50, len(study.people) // 25)))
        standing = study.standing(PROMISE)
        if standing.regret <= MARGIN:
            welfare, values = study.truth().mean(axis=0), standing.values
            return (
                study.tallies[1].answers,
                welfare.max() - welfare[standing.leader],
                np.median(values.upper - values.lower) / 2,
            )
        study.steer(standing)


def main(*folders):
    rng = np.random.default_rng(1)
    populations = {
        "100 candidates, a long upper tail": (rankings(rng, rng.normal(0, 0.4, 100)), 10, 20),
        "100 candidates, a crowded top": (rankings(rng, -rng.gamma(4, 0.17, 100)), 10, 20),
    }
    for folder in map(Path, folders):
        populations[folder.name] = np.loadtxt(folder / "utilities.csv", delimiter=",", skiprows=1), 5, 100
    print("| population | uniform | focus | ratio | winners within 0.1 | half-widths |\n" + "|---" * 6 + "|")
    for name, (scores, questions, studies) in populations.items():
        table = verdicts(scores, rng)
        even, aimed = (
            np.array([certify(table, questions, each, seed) for seed in range(studies)]).T
            for each in ("uniform", "focus")
        )
        right = np.concatenate([even[1], aimed[1]]) <= MARGIN
        answers = f"{even[0].mean():,.0f} | {aimed[0].mean():,.0f} | {even[0].mean() / aimed[0].mean():.1f}"
        widths = f"{even[2].mean():.2f}, {aimed[2].mean():.2f}"
        print(f"| {name} | {answers} | {right.sum()} of {len(right)} | {widths} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
