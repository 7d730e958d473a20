"""How often a committee's 95% bounds miss its top-choice welfare, and how wide they are.

python -m benchmarks.committees.coverage [--studies 200]
"""

import argparse
from functools import partial

import numpy as np

from benchmarks.worlds.committees import ListWorld, clustered, ratings
from hustings.designs.audit import AuditTally
from hustings.designs.committee_bounds import MOMENT_WAYS, audit_share, moment_bounds
from hustings.stats.bounds import Guarantee
from hustings.stats.population.committee import choose

WORLDS = {
    "directions": partial(clustered, dimension=8, people=500),
    "rankings": partial(ratings, candidates=20, consensus=0.5, factors=[0.6, 0.4], people=500),
    "mostly ties": lambda rng: ListWorld(
        np.sign(ratings(rng, 20, 0.5, [0.6], people=500).scores.round() + 1)
    ),
}


def audited(world, rng, looks, promise):
    """Whether the audit of the best three missed at any of the looks, and its last half-width."""
    members, missed = world.best_of_three, False
    tally, reach = AuditTally(world.design, [1], members), world.design.scope().reach.max()
    for more in np.diff(looks, prepend=0):
        tally.add(world.ask(rng, more, audit=members), world.design)
        found = tally.welfare(reach, promise)
        missed |= not found.lower[0] <= world.value(members) <= found.upper[0]
    return missed, (found.upper[0] - found.lower[0]) / 2


def unaudited(world, rng, annotators, promise):
    """The same for one look at the bounds from moments, for the best three or the three that look best."""
    answers, scope = world.ask(rng, annotators), world.design.scope()
    tallies = {order: world.tally(order, answers) for order in (1, 2)}
    welfare = tallies[1].moment(scope, promise.split(MOMENT_WAYS))
    members = (
        choose(world.utilities, 3).members
        if rng.random() < 0.5
        else np.argsort(-welfare.estimate)[:3].tolist()
    )
    lower, upper = moment_bounds(tallies, scope, members, welfare, promise)
    return not lower <= world.value(members) <= upper, (upper - lower) / 2


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--studies", type=int, default=200)
    studies, promise = parser.parse_args().studies, Guarantee("anytime", 0.05)
    looks = np.geomspace(5, 3_000, 12).round().astype(int)
    trials = {
        "moments, 2,000 annotators": partial(unaudited, annotators=2_000, promise=promise),
        "first audit, 12 looks to 3,000": partial(audited, looks=looks, promise=audit_share(promise, 1)),
        "third audit, 12 looks to 3,000": partial(audited, looks=looks, promise=audit_share(promise, 3)),
    }
    print(f"{'':46}{'missed':>8}{'half-width':>12}{'widest':>8}")
    for name, make in WORLDS.items():
        rng = np.random.default_rng(1)
        worlds = [make(rng) for _ in range(10)]
        for trial, run in trials.items():
            missed, widths = np.transpose([run(worlds[turn % 10], rng) for turn in range(studies)])
            print(
                f"{name:13}{trial:33}{missed.mean():8.1%}{widths.mean():12.3f}{widths.max():8.3f}", flush=True
            )


if __name__ == "__main__":
    main()
