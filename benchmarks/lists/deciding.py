"""The annotators that it takes to decide a winner within 0.1.

    python -m benchmarks.lists.deciding [--studies 120] [FOLDER ...]

Each folder has a `utilities.csv`, with a row per person and a column per candidate. Everyone taps about ten
times: on ten pairs, or on three orders of four. Figures are geometric means over studies, each on a list
drawn at random, and polled whenever it has grown by a twentieth.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.worlds.lists import ListStudy, Scorers
from benchmarks.worlds.scores import rankings, read_population
from benchmarks.worlds.truth import PROMISE

MARGIN = 0.1
PAIRS, ORDERS = {"questions_per_ballot": 10}, {"questions_per_ballot": 3, "ask": "rank"}
WAYS = {
    "intervals alone": PAIRS,
    "uniform": PAIRS,
    "focus": PAIRS | {"sampling": "focus"},
    "orders": ORDERS,
    "orders, focus": ORDERS | {"sampling": "focus"},
}


def decide(scores, way, seed):
    """The annotators used, the winner's true regret, and the median half-width."""
    study = ListStudy(
        Scorers(scores[..., None]), np.random.default_rng(seed), (1,), margin=MARGIN, **WAYS[way]
    )
    while True:
        study.ask(study.arrive(max(10, len(study.people) // 20)))
        contest = study.standing(PROMISE)
        if (contest.advantage.max() if way == "intervals alone" else contest.regret) <= MARGIN:
            welfare, values = study.truth().mean(axis=0), contest.values
            regret = welfare.max() - welfare[contest.leader]
            return len(study.people), regret, np.median(values.upper - values.lower) / 2
        study.steer(contest)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--studies", type=int, default=120)
    arguments, rng, populations = parser.parse_args(), np.random.default_rng(2), {}
    for folder in arguments.folders:
        scores = read_population(folder)
        for size in scores.shape[1], 12:
            populations[f"{folder.name}, {size}"] = scores, size
    populations["simulated, 100"] = rankings(rng, rng.normal(0, 0.4, 100)), 100

    print(f"| population | {' | '.join(WAYS)} | right | half-widths |\n" + "|---" * (3 + len(WAYS)) + "|")
    means = []
    for name, (scores, size) in populations.items():
        studies = max(arguments.studies * 12 // size, 1)  # long lists vary less
        lists = [scores[:, rng.choice(scores.shape[1], size, replace=False)] for _ in range(studies)]
        found = np.array([[decide(each, way, seed) for seed, each in enumerate(lists)] for way in WAYS])
        means.append(stats.gmean(found[..., 0], axis=1))
        people, widths = " | ".join(f"{each:,.0f}" for each in means[-1]), found[1:3, :, 2].mean(axis=1)
        right = f"{np.sum(found[1:, :, 1] <= MARGIN)} of {found[1:, :, 1].size}"
        print(f"| {name} | {people} | {right} | {widths[0]:.2f}, {widths[1]:.2f} |", flush=True)
    overall = stats.gmean(means)
    print(f"| times fewer | {' | '.join(f'{overall[0] / each:.1f}' for each in overall)} | | |")


if __name__ == "__main__":
    main()
