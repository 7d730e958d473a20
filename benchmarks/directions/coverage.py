"""How often the 95% `anytime` bounds of a directions study ever miss, when it is polled all the way.

python -m benchmarks.directions.coverage [--studies 500] [CASE ...]

A study is polled after each of its first 20 annotators, and then whenever they have grown by a tenth. It
misses if any interval for any of its 20 candidates does at any poll. Widths are mean half-widths at the last
poll. In brackets they are divided by the reported standard error, and by the estimates' actual error.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from scipy import stats

from benchmarks.worlds.directions import Population, ask, camps, design_for, linear, unit
from benchmarks.worlds.truth import PROMISE, misses, true_risk_adjusted
from hustings.results.verdict import Verdict
from hustings.stats.appraisal import RiskAdjusted, Welfare
from hustings.stats.directions import sphere


def minority(rng, dimension):
    majority = unit(rng.standard_normal(dimension))
    return Population(np.array([majority, -majority]), np.array([0.95, 0.05]))


@dataclass(frozen=True)
class Case:
    questions: int
    orders: tuple = (1, 2)
    annotators: int = 1_000
    dimension: int = 8
    population: object = camps
    settings: dict = field(default_factory=dict)
    answering: dict = field(default_factory=dict)
    busy: int = 1  # how many times as much the first half of the types answer

    def shrinkage(self):
        """What undeclared noise and ties leave of a utility."""
        if "response_model" in self.settings:
            return 1
        if "skips" in self.answering:
            return 1 - self.answering["skips"]
        plain = sphere.sign_constant(self.dimension)
        if "band" in self.answering:
            return sphere.cap_multipliers(self.dimension, self.answering["band"], 1)[1] / plain
        return sphere.Responses(self.dimension, **self.answering).multipliers(1)[1] / plain


def declared(link):
    model = {"link": link, "scale": 0.15}
    return {"settings": {"response_model": model}, "answering": model}


THRESHOLD = 0.4
HIGHER = {"orders": (1, 2, 3, 4), "dimension": 4, "annotators": 12_000}
CASES = {
    "1 question": Case(1, orders=(1,)),
    "2 questions": Case(2),
    "5 questions": Case(5),
    "5 questions, d = 2": Case(5, dimension=2),
    "2 questions, d = 32": Case(2, dimension=32),
    "a third of answers tied": Case(5, answering={"band": 0.16}),
    "half the answers skipped": Case(5, answering={"skips": 0.5}),
    "noisy annotators": Case(5, answering={"link": "logistic", "scale": 0.3}),
    "a 5% minority": Case(5, population=minority),
    "a 5% minority, 200 answers each": Case(200, population=minority, annotators=200),
    "20 annotators, 200 answers each": Case(200, annotators=20),
    "a faction answers 10 times as much": Case(2, busy=10),
    "the same, and the rest answer once": Case(1, busy=10),
    "4 questions, to order 4": Case(4, **HIGHER),
    "2 questions, to order 4": Case(2, **HIGHER),
    "logistic, to order 4": Case(2, **HIGHER, **declared("logistic")),
    "probit, to order 4": Case(2, **HIGHER, **declared("probit")),
    "1 graded answer": Case(1, **HIGHER, settings={"scale": "graded", "threshold": THRESHOLD}),
    "1 graded answer, threshold recovered": Case(1, **HIGHER, settings={"scale": "graded"}),
}


def polls(annotators, growth):
    count = 0
    while count < annotators:
        step = min(max(int(count * growth), 1), annotators - count)
        count += step
        yield step


def run(case, studies, growth=0.1, seed=0):
    """By what is bounded: the share of studies that ever missed, and the last poll's widths."""
    rng = np.random.default_rng(seed)
    population = case.population(rng, case.dimension)
    vectors = np.vstack([population.types[[0, -1]], unit(rng.standard_normal((18, case.dimension)))])
    design = design_for(
        vectors,
        questions_per_ballot=min(case.questions, 100),
        ballots_per_annotator=-(-case.questions // 100) * case.busy,
        **case.settings,
    )
    scope = design.scope()
    truth = {order: population.moment(vectors * case.shrinkage(), order) for order in case.orders}
    objectives = {"welfare": Welfare()}
    truth["welfare"] = truth[1]
    if 2 in case.orders:
        objectives["risk_adjusted"] = RiskAdjusted(1)
        truth["risk_adjusted"] = true_risk_adjusted(truth[1], truth[2])

    missed, last = defaultdict(lambda: np.zeros(studies, bool)), defaultdict(list)
    for study in range(studies):
        tallies = {order: design.tally(order, design.estimator(order)) for order in case.orders}
        for step in polls(case.annotators, growth):
            chosen = population.choose(rng, step)
            lengths = case.questions * np.where(2 * chosen < len(population.shares), case.busy, 1)
            answers = ask(design, rng, lengths, linear(population.types[chosen], **case.answering), THRESHOLD)
            for tally in tallies.values():
                tally.add(answers, design)
                missed["false alarm"][study] |= tally.refuted()
            found = {
                order: tallies[order].moment(scope, PROMISE) for order in case.orders[1:] if 3 in case.orders
            }
            for name, objective in objectives.items():
                used = {1: tallies[1]} if name == "welfare" else {order: tallies[order] for order in (1, 2)}
                stands = Verdict(used, scope, objective, PROMISE).contest()
                found[name] = stands.values
                if stands.leader is not None:
                    missed[f"{name} regret"][study] |= (
                        np.ptp(truth[name][[stands.leader, truth[name].argmax()]]) > stands.regret + 1e-9
                    )
            for name, each in found.items():
                missed[name][study] |= misses(each, truth[name])
        for name, each in found.items():
            last[name].append(
                [(each.estimate - truth[name]) ** 2, (each.upper - each.lower) / 2, each.standard_error]
            )
    widths = {}
    for name, each in last.items():
        squares, width, error = np.mean(each, axis=0)
        widths[name] = width.mean(), width.mean() / error.mean(), width.mean() / np.sqrt(squares).mean()
    return {name: each.mean() for name, each in missed.items()}, widths


def allowed(studies):
    """The most misses that a true rate of 5% gives in 99 runs of 100, as a share."""
    return stats.binom.ppf(0.99, studies, PROMISE.error) / studies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("cases", nargs="*", default=CASES, help="by default, all")
    options = parser.parse_args()
    worst = 0
    for name in options.cases:
        missed, widths = run(CASES[name], options.studies)
        worst = max(worst, *missed.values())
        print(name)
        print("  missed:", ", ".join(f"{each} {rate:.1%}" for each, rate in missed.items()))
        shown = ("{} {:.3f} ({:.1f}, {:.1f})".format(each, *width) for each, width in widths.items())
        print("  widths:", ", ".join(shown), flush=True)
    raise SystemExit(int(worst > allowed(options.studies)))


if __name__ == "__main__":
    main()
