"""How often a polled study is decided wrongly, in the cases where that is likeliest.

    python -m benchmarks.lists.hardest_case [--studies 1000] [CASE ...]

The best are just over the margin ahead of all the others, who are equal. A study is polled whenever it has
grown by a twentieth and a few people, and stops at the first poll that decides it.
"""

import argparse
import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from benchmarks.worlds import features as feature_worlds
from benchmarks.worlds.directions import Population, ask, design_for, linear, unit
from benchmarks.worlds.lists import ListStudy, verdicts
from benchmarks.worlds.truth import PROMISE, true_nash
from hustings.results.verdict import Verdict
from hustings.stats.appraisal import Nash, RiskAdjusted, Welfare
from hustings.stats.nash import Logarithm
from hustings.stats.top import TopRule

OFFSET = 3


@dataclass(frozen=True)
class Case:
    candidates: int
    margin: float  # about
    people: str = "plain"  # or "ties", "busy", "minority" or "outvoted"
    sampling: str = "uniform"
    top: int = 1
    objective: str = "welfare"
    kind: str = "list"

    def values(self, utilities):
        """Each candidate's true value, from [people, N]."""
        if self.objective == "nash":
            return true_nash(utilities, OFFSET)
        return utilities.mean(axis=0) - (self.objective == "risk_adjusted") * utilities.std(axis=0)

    def lead(self, utilities):
        values = self.values(utilities)
        return values[: self.top].min() - values[self.top :].max()

    def judge(self, tallies, scope):
        objectives = {"welfare": Welfare(), "risk_adjusted": RiskAdjusted(1)}
        objective = objectives.get(self.objective) or Nash(Logarithm(OFFSET, scope.reach))
        return Verdict(tallies, scope, objective, PROMISE).contest(TopRule(self.top))

    def step(self, annotators):
        """How many more come before the next poll."""
        return max(annotators // 20, round(0.6 / self.margin))

    @property
    def orders(self):
        return (1,) if self.objective == "welfare" else (1, 2)


CASES = {
    "2": Case(2, 0.1),
    "2, a wide margin": Case(2, 0.5),
    "2, minority": Case(2, 0.1, "minority"),
    "2, focus, ties": Case(2, 0.1, "ties", "focus"),
    "7": Case(7, 0.1),
    "7, focus": Case(7, 0.1, sampling="focus"),
    "7, ties": Case(7, 0.15, "ties"),
    "7, busy": Case(7, 0.2, "busy"),
    "7, busy, focus": Case(7, 0.2, "busy", "focus"),
    "7, minority": Case(7, 0.1, "minority"),
    "7, minority, focus": Case(7, 0.1, "minority", "focus"),
    "7, outvoted": Case(7, 0.1, "outvoted"),
    "40": Case(40, 0.3),
    "40, focus": Case(40, 0.25, sampling="focus"),
    "100": Case(100, 0.5),
    "100, focus": Case(100, 0.4, sampling="focus"),
    "top 5 of 12": Case(12, 0.2, top=5),
    "top 5 of 40, focus": Case(40, 0.4, top=5, sampling="focus"),
    "7, risk-adjusted": Case(7, 0.3, objective="risk_adjusted"),
    "7, Nash": Case(7, 0.3, objective="nash"),
    "features, 7": Case(7, 0.2, kind="features"),
    "directions, 2": Case(2, 0.1, kind="directions"),
    "directions, 7": Case(7, 0.1, kind="directions"),
    "directions, 40": Case(40, 0.1, kind="directions"),
    "directions, 7, risk-adjusted": Case(7, 0.2, objective="risk_adjusted", kind="directions"),
}


def symmetric(scores, top):
    """Each person in every rotation of the best and of the rest, which makes each of those groups equal."""
    best, rest = scores[:, :top], scores[:, top:]
    turns = range(math.lcm(top, rest.shape[1]))
    return np.vstack([np.hstack([np.roll(best, turn, 1), np.roll(rest, turn, 1)]) for turn in turns])


def crowd(case, rng):
    """[people, N] their scores in a list, or their types in directions, where each candidate is an axis."""
    is_best = np.arange(case.candidates) < case.top
    if case.people == "minority":  # most have no preference at all
        count = round((1 + 1 / (case.candidates - 1)) / case.margin)
        return symmetric(np.outer(np.arange(count) == 0, is_best).astype(float), case.top)
    if case.people == "outvoted":  # everyone likes just one, and three in four like one of the others
        return symmetric(np.eye(case.candidates)[[0, 1, 1, 1]], case.top)
    whims = rng.normal(size=(max(400 // case.candidates, 8), case.candidates))

    def scores(boost):
        found = symmetric(whims + boost * is_best, case.top)
        return np.clip(found.round(), -1, 1) if case.people == "ties" else found

    def excess(boost):
        return case.lead(true_utilities(case, scores(boost))) - case.margin

    return scores(optimize.brentq(excess, -2, 5, xtol=1e-3))


def true_utilities(case, scores):
    return unit(scores) if case.kind == "directions" else verdicts(scores, None).mean(axis=(2, 3))


def list_polls(case, scores, margin):
    table, dislikes = verdicts(scores, None), scores[:, 0] < np.median(scores[:, 0])
    settings = {"sampling": case.sampling, "margin": margin, "top": case.top}

    def polls(rng):
        questions = 2 if case.people == "busy" else 10
        study = ListStudy(table, rng, case.orders, questions_per_ballot=questions, **settings)
        while True:
            study.ask(new := study.arrive(case.step(len(study.people))))
            for _ in range(4 if case.people == "busy" else 0):  # those who least like the best come back
                study.ask([each for each in new if dislikes[study.people[each]]])
            yield len(study.people), (contest := case.judge(study.tallies, study.scope))
            study.steer(contest)

    return polls


def features_polls(case, scores, margin):
    design = feature_worlds.design_of(
        np.random.default_rng(0).normal(size=(case.candidates, 3)), questions_per_ballot=10
    )

    def polls(rng):
        tallies = {order: design.tally(order, "k_wise") for order in case.orders}
        while True:
            people = rng.integers(len(scores), size=case.step(tallies[1].annotators))
            answers = feature_worlds.ask(design, scores, rng, people, 10)
            for tally in tallies.values():
                tally.add(answers, design)
            yield tallies[1].annotators, case.judge(tallies, design.scope())

    return polls


def directions_polls(case, scores, margin):
    population = Population(unit(scores), np.full(len(scores), 1 / len(scores)))
    design = design_for(np.eye(case.candidates), questions_per_ballot=10)

    def polls(rng):
        tallies = {order: design.tally(order, design.estimator(order)) for order in case.orders}
        while True:
            chosen = population.choose(rng, case.step(tallies[1].annotators))
            answers = ask(design, rng, np.full(len(chosen), 10), linear(population.types[chosen]))
            for tally in tallies.values():
                tally.add(answers, design)
            yield tallies[1].annotators, case.judge(tallies, design.scope())

    return polls


def measure(case, studies):
    """The margin, the share of studies decided wrongly, and the median number of annotators."""
    scores = crowd(case, np.random.default_rng(0))
    margin = 0.999 * case.lead(true_utilities(case, scores))
    polls = {"list": list_polls, "features": features_polls, "directions": directions_polls}[case.kind](
        case, scores, margin
    )
    wrong, people = [], []
    for seed in range(studies):
        count, contest = next(each for each in polls(np.random.default_rng(seed)) if each[1].regret <= margin)
        wrong.append(contest.chosen.max() >= case.top)
        people.append(count)
    return margin, np.mean(wrong), np.median(people)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE")
    parser.add_argument("--studies", type=int, default=1_000)
    arguments = parser.parse_args()
    print("| case | margin | wrong | annotators |\n" + "|---" * 4 + "|")
    for name in arguments.names or CASES:
        margin, wrong, people = measure(CASES[name], arguments.studies)
        print(f"| {name} | {margin:.2f} | {wrong:.1%} | {people:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
