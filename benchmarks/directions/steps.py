"""How well a directions study recovers people's own weights, when attributes are shown in coarse steps.

python -m benchmarks.directions.steps [STUDIES] [ANNOTATORS]
"""

import sys

import numpy as np

from benchmarks.worlds.directions import ask, camps, design_for, tallied, unit
from hustings.stats.bounds import Guarantee

ANYTIME = Guarantee("anytime", 0.05)


def study(rng, steps, shares=(0.6, 0.3, 0.1), scatter=0.3, annotators=1_000):
    """Whether a range missed, whether a check objected, the largest error and the mean half-width.

    A step count of 0 is none.
    """
    attributes = [
        {"name": f"a{place}", "min": -1, "max": 1, "step": 2 / count if count else None}
        for place, count in enumerate(steps)
    ]
    dimension = len(steps)
    design = design_for(unit(rng.standard_normal((20, dimension))), attributes=attributes)
    population = camps(rng, dimension, shares, scatter)
    types = population.types[population.choose(rng, annotators)]

    def by_profiles(rng, rows, owner):
        _, left, right = np.split(rows, 3, axis=1)
        return np.vecdot(left - right, types[owner])

    tally = tallied(design, 1, ask(design, rng, [5] * annotators, by_profiles))
    found, truth = tally.moment(design.scope(), ANYTIME), population.moment(design.vectors, 1)
    missed = np.any((truth < found.lower) | (found.upper < truth))
    return (
        missed,
        tally.refuted(),
        np.abs(found.estimate - truth).max(),
        np.mean(found.upper - found.lower) / 2,
    )


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 100
    annotators = int(sys.argv[2]) if sys.argv[2:] else 1_000
    for steps in (0, 0, 0), (4, 0, 0), (4, 3, 0), (3, 0), (4, 3, 3):
        for title, people in ("camps", {}), ("all alike", {"shares": (1,), "scatter": 0}):
            rng = np.random.default_rng(0)
            rows = [study(rng, steps, annotators=annotators, **people) for _ in range(studies)]
            missed, alarms, error, width = np.mean(rows, axis=0)
            print(
                f"{steps!s:10} {title:10} missed {missed:.1%}  alarms {alarms:.1%}  largest error {error:.3f}"
                f"  half-width {width:.3f}"
            )
