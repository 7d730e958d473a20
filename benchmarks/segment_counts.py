"""How many groups `segments` finds in simulated populations, with 2,000 annotators and 5 questions each.

python -m benchmarks.segment_counts
"""

from functools import partial

import numpy as np

from benchmarks.committee_worlds import DirectionsWorld, ListWorld, ratings
from benchmarks.directions_world import unit
from hustings.stats.population.segments import find_groups

STUDIES = 4


def camps(rng, shares, scatter, dimension=8, listed=0):
    """Camps at right angles. They answer directions, or compare that many `listed` candidates."""
    types = np.eye(dimension)[rng.choice(len(shares), 2_000, p=shares)]
    types = unit(types + scatter * rng.standard_normal(types.shape) / np.sqrt(dimension))
    vectors = unit(rng.standard_normal((listed or 20, dimension)))
    return ListWorld(types @ vectors.T) if listed else DirectionsWorld(types, vectors)


WORLDS = {
    "directions, 1 camp": partial(camps, shares=[1], scatter=0.5),
    "directions, uniform": partial(camps, shares=[1], scatter=100, dimension=3),
    "directions, 3 camps": partial(camps, shares=[0.5, 0.3, 0.2], scatter=0.4),
    "list, unanimous": partial(camps, shares=[1], scatter=0, listed=12),
    "list, normal factors": partial(ratings, candidates=20, consensus=0.5, factors=[0.8, 0.5]),
    "list, a ring without noise": partial(camps, shares=[1], scatter=100, dimension=2, listed=12),
    "list, 2 camps without noise": partial(camps, shares=[0.75, 0.25], scatter=0, listed=8),
    "list, 3 camps": partial(camps, shares=[0.5, 0.3, 0.2], scatter=0.4, listed=20),
}


def group_shares(world, rng, annotators=2_000, questions=5):
    population = world.fit(world.ask(rng, annotators, questions))
    groups = find_groups(population, world.model_utilities(population), annotators, rng)
    return np.bincount(groups) / len(groups)


if __name__ == "__main__":
    for name, make in WORLDS.items():
        rngs = map(np.random.default_rng, range(STUDIES))
        print(f"{name:30}", *(len(group_shares(make(rng), rng)) for rng in rngs), flush=True)
