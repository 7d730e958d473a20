"""How well the model's chances and regrets match what happens, over lists drawn at random from a population.

    python -m benchmarks.lists.chances [--studies 300] [FOLDER ...]

Each folder has a `utilities.csv`, as for `benchmarks.lists.deciding`. A list has from 5 of its candidates to
all of them, and everyone answers five pairs.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.worlds.lists import ListStudy, verdicts
from benchmarks.worlds.scores import rankings, read_population
from benchmarks.worlds.truth import PROMISE
from hustings.results.odds import regret_fields
from hustings.stats.chances import chances

SIZES = 30, 150, 1_000


class Calibration(NamedTuple):
    chance_best: float
    was_best: float
    expected_regret: float
    regret: float
    likely_regret_held: float


def study(scores, sizes, rng):
    chosen = rng.choice(scores.shape[1], rng.integers(5, scores.shape[1] + 1), replace=False)
    running = ListStudy(verdicts(scores[:, chosen], rng), rng, (1,))
    tally, scope, welfare = running.tallies[1], running.scope, running.truth().mean(axis=0)
    for size in sizes:
        running.ask(running.arrive(size - len(running.people)))
        odds = chances(tally.moment(scope, PROMISE), 1, lambda places: tally.correlation(scope, places))
        regret = welfare.max() - welfare[odds.leader]
        served = regret_fields(odds, 0.95, running.standing(PROMISE).regret)
        held = regret <= served["likely_regret"] + 1e-12
        yield odds.best[odds.leader], regret < 1e-12, served["expected_regret"], regret, held


def measure(scores, studies, sizes=SIZES):
    rng = np.random.default_rng(0)
    means = np.mean([list(study(scores, sizes, rng)) for _ in range(studies)], axis=0)
    return [Calibration(*each) for each in means]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--studies", type=int, default=300)
    arguments, rng = parser.parse_args(), np.random.default_rng(2)
    populations = {each.name: read_population(each) for each in arguments.folders}
    print(f"| population | people | {' | '.join(Calibration._fields)} |\n" + "|---" * 7 + "|")
    for name, scores in (populations or {"simulated": rankings(rng, rng.normal(0, 0.4, 40))}).items():
        for size, found in zip(SIZES, measure(scores, arguments.studies), strict=True):
            print(f"| {name} | {size:,} | " + "{:.2f} | {:.2f} | {:.4f} | {:.4f} | {:.0%} |".format(*found))


if __name__ == "__main__":
    main()
