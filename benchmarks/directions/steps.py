"""How well a directions study recovers people's own weights, when attributes are shown in coarse steps.

python -m benchmarks.directions.steps [STUDIES] [ANNOTATORS]
"""

import sys
from typing import NamedTuple

import numpy as np

from benchmarks.worlds.directions import Population, ask, camps, design_for, tallied, unit
from hustings.results.verdict import welfare_standing
from hustings.stats.bounds import Guarantee

ANYTIME = Guarantee("anytime", 0.05)


def single_minded(rng, dimension):
    """Everyone cares about almost nothing but the first attribute, which steps distort the most."""
    taste = np.r_[1, 0.01 * rng.standard_normal(dimension - 1)]
    return Population(unit(taste[None]), np.ones(1))


PEOPLE = {
    "camps": camps,
    "all alike": lambda rng, dimension: camps(rng, dimension, (1,), scatter=0),
    "single-minded": single_minded,
}


class Outcome(NamedTuple):
    missed: bool  # a range, or the winner's regret bound, was wrong
    alarm: bool  # a check objected
    error: float  # the largest of an estimate
    half_width: float  # the mean


def study(rng, steps, people="camps", annotators=1_000, answers=5, order=1, **settings):
    """`steps` has each attribute's number of steps, or 0 for none. Annotators answer without noise."""
    attributes = [
        {"name": f"a{place}", "min": -1, "max": 1, "step": 2 / count if count else None}
        for place, count in enumerate(steps)
    ]
    candidates = unit(rng.standard_normal((20, len(steps))))
    design = design_for(candidates, attributes=attributes, questions_per_ballot=answers, **settings)
    population = PEOPLE[people](rng, len(steps))
    types = population.types[population.choose(rng, annotators)]

    def by_profiles(rng, rows, owner):
        _, left, right = np.split(rows, 3, axis=1)
        return np.vecdot(left - right, types[owner])

    threshold = settings.get("threshold", np.inf)
    tally = tallied(design, order, ask(design, rng, [answers] * annotators, by_profiles, threshold))
    found, truth = tally.moment(design.scope(), ANYTIME), population.moment(design.vectors, order)
    missed = np.any((truth < found.lower) | (found.upper < truth))
    if order == 1:
        contest = welfare_standing(tally, design.scope(), ANYTIME)
        missed |= truth.max() - truth[contest.leader] > contest.regret
    error, half_width = np.abs(found.estimate - truth).max(), np.mean(found.upper - found.lower) / 2
    return Outcome(missed, tally.refuted(), error, half_width)


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 50
    annotators = int(sys.argv[2]) if sys.argv[2:] else 1_000
    for steps in (0, 0, 0), (20, 0, 0), (10, 0, 0), (4, 0, 0), (3, 0), (4, 3, 3):
        for people in PEOPLE:
            rng = np.random.default_rng(0)
            rows = [study(rng, steps, people, annotators) for _ in range(studies)]
            missed, alarms, error, width = np.mean(rows, axis=0)
            print(
                f"{steps!s:10} {people:13} missed {missed:.1%}  alarms {alarms:.1%}"
                f"  largest error {error:.3f}  half-width {width:.3f}"
            )
