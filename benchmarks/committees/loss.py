"""How much top-choice welfare the chosen three lose against the best three, beside the top three by welfare.

    python -m benchmarks.committees.loss [--questions 2] [--studies 8] [--ask TYPE [--hide-ties]]
        [--only NAME] [TABLE.csv ...]

A table has a header, then one row for each person with their score for each candidate. Its folder names it.
"""

import argparse
import re
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.worlds.committees import AskedWorld, ListWorld, clustered, mallows, opinions, ratings
from benchmarks.worlds.scores import read_scores
from hustings.stats.bounds import Guarantee
from hustings.stats.population.committee import choose, is_gain_in_doubt, top_choice_welfare

DIRECTIONS = {
    f"directions, d = {dimension}": lambda rng, dimension=dimension: clustered(
        rng, dimension, camps=rng.integers(2, 6), scatter=rng.uniform(0.2, 0.6)
    )
    for dimension in (4, 8, 16)
}
LISTS = {
    "9 ranked, 3 camps": partial(mallows, candidates=9, camps=3, dispersion=0.6),
    "30 ranked, 4 camps": partial(mallows, candidates=30, camps=4, dispersion=0.8),
    "10 rated": partial(ratings, candidates=10, consensus=0.7, factors=[0.8, 0.5, 0.3]),
    "30 rated": partial(ratings, candidates=30, consensus=0.4, factors=[0.55, 0.35, 0.25, 0.2, 0.1]),
    "100 rated": partial(ratings, candidates=100, consensus=0.4, factors=[0.55, 0.35, 0.25, 0.2, 0.1]),
    "50 with stars": partial(
        ratings, candidates=50, consensus=0.45, factors=[0.6, 0.45, 0.3, 0.2], stars=True
    ),
}
UNTUNED = {  # no constant of the model or of the choice was set by these
    "60 ranked, 2 camps": partial(mallows, candidates=60, camps=2, dispersion=0.9),
    "50 opinions": partial(opinions, candidates=50),
}


def study(world, rng, annotators=2_000, questions=5):
    """The losses of the chosen three, the estimated top three and the true top three; the model's error."""
    answers = world.ask(rng, annotators, questions)
    utilities = world.model_utilities(population := world.fit(answers))
    chosen = choose(utilities, 3).members
    welfare = world.tally(1, answers).moment(world.design.scope(), Guarantee("fixed", 0.05))
    tops = [np.argsort(-each)[:3] for each in (welfare.estimate, world.utilities.mean(axis=0))]
    if (asked := population.support.by_candidate).size:
        gain = top_choice_welfare(utilities[:, chosen]) - top_choice_welfare(utilities[:, tops[0]])
        both = [*chosen, *tops[0]]
        if is_gain_in_doubt(gain, welfare.standard_error[both], asked[both], len(asked)):
            chosen = tops[0]
    return *map(world.loss, [chosen, *tops]), top_choice_welfare(utilities[:, chosen]) - world.value(chosen)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--annotators", type=int, default=2_000)
    parser.add_argument("--questions", type=int, default=5)
    parser.add_argument("--studies", type=int, default=8, help="for each population")
    parser.add_argument("--ask", help="a type of question, for the lists")
    parser.add_argument("--hide-ties", action="store_true", help="with --ask: people break ties at random")
    parser.add_argument("--only", default="", help="a regular expression for the populations' names")
    options = parser.parse_args()
    worlds = {path.parent.name: ListWorld(read_scores(path)) for path in options.tables}
    tables = {name: lambda _, world=world: world for name, world in worlds.items()}

    def asked(world):
        return AskedWorld(world.scores, options.ask, hides_ties=options.hide_ties) if options.ask else world

    def show(name, row):
        print(f"{name:26}" + "".join(f"{value:12.4f}" for value in row), flush=True)

    columns = "chosen", "top three", "true top", "model error", "gain's s.e."
    print(f"{'mean loss':26}" + "".join(f"{each:>12}" for each in columns))
    for number, group in enumerate([{} if options.ask else DIRECTIONS, LISTS, tables, UNTUNED]):
        means = []
        for place, (name, make) in enumerate(group.items()):
            if re.search(options.only, name):
                rngs = [np.random.default_rng([number, place, seed]) for seed in range(options.studies)]
                rows = np.array(
                    [study(asked(make(rng)), rng, options.annotators, options.questions) for rng in rngs]
                )
                means.append(rows.mean(axis=0))
                show(name, [*means[-1], np.std(rows[:, 1] - rows[:, 0], ddof=1) / np.sqrt(len(rows))])
        if means:
            show("  mean", np.mean(means, axis=0))


if __name__ == "__main__":
    main()
