"""The squared error in welfare from three orders of five, against that from twelve chained pairs.

    python -m benchmarks.lists.question_error TABLE.csv [--studies 100] [--annotators 300]

Both take twelve taps. A table has a header, then one row for each person with their score for each candidate.
"""

import argparse
from itertools import product

import numpy as np

from benchmarks.worlds.lists import ListStudy, Scorers
from benchmarks.worlds.scores import read_scores
from hustings.stats.bounds import Guarantee

PAIRS = {"questions_per_ballot": 12, "ballots_per_annotator": 1}
ORDERS = PAIRS | {"ask": "rank", "options_per_question": 5, "questions_per_ballot": 3}


def squared_errors(scores, settings, hides_ties, studies, annotators):
    """[studies] the mean over the candidates."""
    crowd, errors = Scorers(scores[:, :, None], {"hides_ties": hides_ties}), []
    truth = ListStudy(crowd, None, (), **settings).true_moment(1)
    for seed in range(studies):
        study = ListStudy(crowd, np.random.default_rng(seed), (1,), **settings)
        study.ask(study.arrive(annotators))
        found = study.tallies[1].moment(study.scope, Guarantee("fixed", 0.05))
        errors.append(np.mean((found.estimate - truth) ** 2))
    return np.array(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--annotators", type=int, default=300)
    arguments = parser.parse_args()
    scores = read_scores(arguments.table)
    ways = {"expressed": False, "broken at random": True}
    pairs, orders = (
        {
            way: squared_errors(scores, each, ways[way], arguments.studies, arguments.annotators)
            for way in ways
        }
        for each in (PAIRS, ORDERS)
    )
    print(
        "| ties in pairs | ties in orders | pairs | orders | ratio | its standard error |\n"
        + "|---" * 6
        + "|"
    )
    for one, other in product(ways, ways):
        both = pairs[one], orders[other]
        ratio = both[0].mean() / both[1].mean()
        error = ratio * np.sqrt(sum(each.var() / each.mean() ** 2 for each in both) / arguments.studies)
        print(
            f"| {one} | {other} | {both[0].mean():.5f} | {both[1].mean():.5f} | {ratio:.2f} | {error:.2f} |"
        )


if __name__ == "__main__":
    main()
