"""Coverage and width of Nash welfare's bounds, in simulated studies that are polled as they grow.

python -m benchmarks.lists.nash_coverage [--studies 200]
"""

import argparse
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.worlds.committees import ListWorld, clustered, mallows
from benchmarks.worlds.truth import PROMISE, misses, true_nash
from hustings.results.objectives import objective_of
from hustings.results.verdict import Verdict
from hustings.schemas.ranking import RankingQuery
from hustings.stats.appraisal import Welfare
from hustings.stats.bounds import Intervals

CASES = {
    "list, 3 camps": lambda rng: mallows(rng, candidates=8, camps=3, dispersion=0.6),
    "list, dead heat": lambda rng: ListWorld(rng.random((2_000, 8))),
    "directions, d = 4": lambda rng: clustered(rng, dimension=4, candidates=12),
}
ARRIVALS = 10, 20, 40, 80, 150, 300, 500, 900


class Coverage(NamedTuple):
    missed: float  # the share of studies in which any interval ever missed
    regret_wrong: float
    half_width: float  # this and the rest are means at the last poll
    width_over_welfare: float
    regret_over_logarithm: float  # against the bound on mean logarithms, converted with the truth in hand


def study(world, rng):
    scope = world.design.scope()
    nash = objective_of(RankingQuery(objective="nash"), scope.reach)
    offset = nash.logarithm.offset
    truth = true_nash(world.utilities, offset)
    tallies = {order: world.design.tally(order, "k_wise") for order in (1, 2)}
    missed = regret_wrong = False
    for count in ARRIVALS:
        answers = world.ask(rng, count)
        for tally in tallies.values():
            tally.add(answers, world.design)
        verdict = Verdict(tallies, scope, nash, PROMISE)
        contest = verdict.contest()
        values, leader = contest.values, contest.leader
        missed |= misses(values, truth)
        regret_wrong |= truth.max() - truth[leader] > contest.regret

    welfare = Verdict(tallies, scope, Welfare(), PROMISE).contest().values
    width = np.mean(values.upper - values.lower)
    ideal = (offset + truth[leader]) * np.expm1(_in_logarithms(verdict, tallies[1], scope))
    cost = (contest.advantage.max() + 1e-9) / (ideal + 1e-9)
    return missed, regret_wrong, width / 2, width / np.mean(welfare.upper - welfare.lower), cost


def _in_logarithms(verdict, first, scope):
    """The regret bound for E log(offset + u)."""
    appraisal, leader = verdict.sure.appraisal, verdict.contest().leader
    logs = Intervals(*(np.log(appraisal.offset + each) for each in vars(appraisal.values).values()))
    direct = first.advantage(scope, leader, appraisal.for_differences(PROMISE))
    distances = np.linalg.norm(scope.vectors - scope.vectors[leader], axis=1) if scope.linear else None
    return replace(appraisal, values=logs, offset=None).advantage(np.array([leader]), direct, distances).max()


def measure(case, studies):
    rng = np.random.default_rng(0)
    return Coverage(*np.mean([study(CASES[case](rng), rng) for _ in range(studies)], axis=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    studies = parser.parse_args().studies
    print(f"{'':20}" + "".join(f"{name:>24}" for name in Coverage._fields))
    for case in CASES:
        print(f"{case:20}" + "".join(f"{value:24.3f}" for value in measure(case, studies)), flush=True)


if __name__ == "__main__":
    main()
