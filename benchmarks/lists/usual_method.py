"""The annotators that it takes here, and by the usual method, to choose a winner with the same true error.

    python -m benchmarks.lists.usual_method [--studies 300] [FOLDER ...]

Here, a study uses focus and stops when a winner is decided within 0.1. Its error is the winner's mean true
regret. The usual method asks even pairs of a number of people that is fixed beforehand, and takes the highest
Bradley-Terry score. It is given the best such number, which nobody could know. All answer ten pairs.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.lists.deciding import decide
from benchmarks.worlds.scores import random_pairs, rankings, read_population
from benchmarks.worlds.truth import win_rates

QUESTIONS = 10
_REPEATS = 10  # of the usual method on each list, which is cheap


def bradley_terry(wins):
    """Strengths from [..., winner, loser] counts, by the usual fixed point, with a slight prior."""
    wins = wins + 0.01 * (1 - np.eye(wins.shape[-1]))
    games, strength = wins + np.swapaxes(wins, -1, -2), np.ones(wins.shape[:-1])
    for _ in range(40):
        strength = wins.sum(axis=-1) / (games / (strength[..., None] + strength[..., None, :])).sum(axis=-1)
    return strength


def usual_winners(scores, sizes, rng):
    """[sizes] the candidate with the top score, as one study reaches each number of people."""
    count = scores.shape[1]
    who = np.repeat(rng.integers(len(scores), size=sizes[-1]), QUESTIONS)
    left, right = random_pairs(rng, count, len(who))
    won = (np.sign(scores[who, left] - scores[who, right]) + 1) / 2
    stage = np.searchsorted(sizes * QUESTIONS, np.arange(len(who)), side="right")
    cells = np.r_[(stage * count + left) * count + right, (stage * count + right) * count + left]
    wins = np.bincount(cells, np.r_[won, 1 - won], len(sizes) * count**2).reshape(-1, count, count)
    return bradley_terry(wins.cumsum(axis=0)).argmax(axis=1)


def compare(scores, size, studies, rng):
    """The mean number of people here, their mean true regret, and the people that the usual method needs."""
    lists = [scores[:, rng.choice(scores.shape[1], size, replace=False)] for _ in range(studies)]
    people, regret, _ = np.mean([decide(each, "focus", seed) for seed, each in enumerate(lists)], axis=0)
    sizes, usual = np.geomspace(people / 2, people * 12, 12).astype(int), []
    for each in lists:
        welfare = win_rates(each).mean(axis=0)
        usual += [welfare.max() - welfare[usual_winners(each, sizes, rng)] for _ in range(_REPEATS)]
    falling = np.minimum.accumulate(np.mean(usual, axis=0))
    return (
        people,
        regret,
        np.exp(np.interp(-np.log(regret), -np.log(falling + 1e-9), np.log(sizes), np.nan, np.nan)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--studies", type=int, default=300)
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    populations = [
        (folder.name, read_population(folder), size) for folder in arguments.folders for size in (12, 25)
    ]
    print("| population | true regret | here | usual | times fewer |\n" + "|---" * 5 + "|")
    for name, scores, size in [*populations, ("simulated", rankings(rng, rng.normal(0, 0.4, 300)), 100)]:
        people, regret, usual = compare(scores, size, max(arguments.studies * 20 // max(size, 20), 1), rng)
        print(
            f"| {name}, {size} | {regret:.4f} | {people:,.0f} | {usual:,.0f} | {usual / people:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
