"""How often camps are found where they were planted and where there are none, beside a latent-class logit.

python -m benchmarks.segments.camps [--studies N] [--only WORDS] [TABLE.csv ...]

A table has real people's scores, with a row for each person, a column for each candidate and a header.
"""

import argparse
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, takewhile
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

from benchmarks.worlds.scores import read_scores
from benchmarks.worlds.segments import People, camps, careless, like_minded, opposed, polarised, spread_out
from hustings.schemas.segments import MOST_SEGMENTS
from hustings.stats.population.camps import find_camps
from hustings.stats.population.utilities import win_rates

FIRST_SEED = 20_000  # the tests use lower ones, and so did the choice of the constants


@dataclass(frozen=True)
class Case:
    make: object  # from a generator, and the numbers of people and candidates
    people: int
    candidates: int
    answers: int
    ask: str = "pair"

    def run(self, seed):
        rng = np.random.default_rng(seed)
        people = self.make(rng, self.people, self.candidates)
        if self.ask in ("pair", "direction"):
            return people, (people.pairs if self.ask == "pair" else people.directions)(rng, self.answers)
        return people, people.asked(rng, self.answers, self.ask)[0]


three = partial(camps, shares=(0.5, 0.3, 0.2))
two = partial(camps, shares=(0.6, 0.4), strength=2, spread=0.5)
line = partial(spread_out, spread=0.3, factors=[1])
SIZES = (200, 6, 5), (300, 25, 20), (3_000, 6, 5), (3_000, 25, 20)
CASES = [
    ("three camps", Case(three, 300, 25, 20)),
    (
        "three camps, half careless",
        Case(lambda rng, *size: careless(three(rng, *size, strength=2), rng), 300, 25, 20),
    ),
    ("three camps", Case(three, 3_000, 25, 20)),
    ("three camps", Case(three, 300, 25, 7, "rank")),
    ("three camps", Case(three, 300, 25, 10, "best_worst")),
    ("three camps", Case(three, 300, 25, 20, "rating")),
    ("three camps", Case(three, 300, 25, 20, "direction")),
    ("two opposed camps", Case(opposed, 200, 6, 5)),
    ("two unrelated camps", Case(two, 200, 6, 5)),
    *(("spread out", Case(spread_out, *size)) for size in [*SIZES, (300, 6, 40)]),
    *(
        ("spread out", Case(spread_out, 300, 10, 7, ask))
        for ask in ("rank", "best_worst", "rating", "direction")
    ),
    *(("two factors", Case(partial(spread_out, factors=[1.6, 1]), *size)) for size in SIZES),
    *(("normal line", Case(line, *size)) for size in SIZES),
    *(("even line", Case(partial(line, even=True), *size)) for size in SIZES),
    *(("strong line", Case(polarised, *size)) for size in SIZES),
    *(("one taste, half careless", Case(like_minded, *size)) for size in SIZES),
]


def latent_classes(evidence, count, rng):
    """The usual latent-class logit, from three random starts: its BIC, and each person's class."""
    signs = np.sign(evidence.grades)
    rows = (
        sparse.hstack([sparse.csr_array(evidence.vectors), evidence.pairs]).tocsr() * signs[:, None]
    ).tocsr()
    people = sparse.csr_array((abs(signs) * 1.0, (evidence.annotators, np.arange(len(signs)))))
    size, ends, columns = rows.shape[1], [], rows.T.tocsr()

    def loss(point):
        tastes, shares = (
            point[count:].reshape(size, count),
            point[:count] - np.logaddexp.reduce(point[:count]),
        )
        agreement = special.expit(rows @ tastes).clip(1e-12)
        joint = people @ np.log(agreement) + shares
        total = np.logaddexp.reduce(joint, axis=1, keepdims=True)
        chances = np.exp(joint - total)
        by_taste = columns @ (chances[evidence.annotators] * (1 - agreement))
        return -total.sum(), -np.append(chances.sum(axis=0) - len(total) * np.exp(shares), by_taste), chances

    for _ in range(3 if count > 1 else 1):
        start = np.r_[np.zeros(count), 0.3 * rng.standard_normal(size * count)]
        options = {"maxiter": 100, "ftol": 1e-5}
        ends.append(
            optimize.minimize(lambda at: loss(at)[:2], start, jac=True, method="L-BFGS-B", options=options)
        )
    best = min(ends, key=lambda end: end.fun)
    parameters = count * (size - bool(evidence.pairs.shape[1])) + count - 1
    return 2 * best.fun + parameters * np.log(people.shape[0]), loss(best.x)[2].argmax(axis=1)


def classes_by_bic(evidence, rng):
    """As many as lower it, up to four."""
    bics = (latent_classes(evidence, count, rng)[0] for count in range(1, 5))
    return 1 + len(list(takewhile(lambda two: two[1] < two[0], pairwise(bics))))


def matched(found, true):
    """[K] the true camp that each found one stands for."""
    table = np.zeros((true.max() + 1,) * 2)
    np.add.at(table, (found, true), 1)
    return optimize.linear_sum_assignment(-table)[1]


def placed_rightly(found, true):
    return np.mean(matched(found, true)[found] == true)


def camp_utilities(fit):
    """[K, candidates] as a list of pairs reports them."""
    population = fit.tastes.population(32)
    return (
        win_rates(population, population.likings, population.likings).reshape(len(fit.shares), 32, -1).mean(1)
    )


def exaggeration(fit, people):
    """The true difference between a camp and the rest, per unit of the reported one, inverted."""
    true = np.array(
        [people.utilities()[people.camps == each].mean(axis=0) for each in range(len(fit.shares))]
    )
    true, told = true[matched(fit.chances.argmax(axis=1), people.camps)], camp_utilities(fit)
    true, told = (each - each.mean(axis=0) for each in (true, told))
    return np.sum(told * told) / np.sum(told * true)


def measure(case, seed):
    (people, evidence), rng = case.run(seed), np.random.default_rng(seed)
    begun = time.process_time()
    fit = find_camps(evidence, MOST_SEGMENTS)
    row = {"seconds": time.process_time() - begun, "found": fit.found > 1, "unsure": fit.finding == "unsure"}
    row["firm"] = fit.finding == "clear"
    is_plain = case.ask in ("pair", "direction")
    if is_plain:
        row["logit found"] = (classes := classes_by_bic(evidence, rng)) > 1
    if people.camps is not None:
        count = people.camps.max() + 1
        row["right count"], row["too many"] = fit.found == count, fit.found > count
        fit = fit if fit.found == count else find_camps(evidence, MOST_SEGMENTS, count)
        row["placed"] = placed_rightly(fit.chances.argmax(axis=1), people.camps[fit.labels])
        row["mean chance"] = fit.chances.max(axis=1).mean()
        if is_plain:
            row["logit right count"] = classes == count
            row["logit placed"] = placed_rightly(latent_classes(evidence, count, rng)[1], people.camps)
        if case.ask == "pair" and not people.one_sided and len(fit.labels) == case.people:
            row["exaggeration"] = exaggeration(fit, people)
    return row


def real_people(path, studies):
    """Everyone in the table answers, without noise. The yardstick is k-means on all their scores."""
    scores = read_scores(path)
    centred = scores - scores.mean(axis=1, keepdims=True)
    sides = two_means(centred)
    for ask, answers in ("pair", 20), ("rating", 20), ("rating", scores.shape[1]):
        counts, placed = Counter(), []
        for seed in range(studies):
            evidence = People(scores).asked(np.random.default_rng(seed), answers, ask, noise=0)[0]
            fit = find_camps(evidence, MOST_SEGMENTS, 2)
            counts[fit.found or fit.finding] += 1
            placed.append(placed_rightly(fit.chances.argmax(axis=1), sides[fit.labels]))
        print(
            f"{path.parent.name}, {answers} x {ask}: {dict(counts)}, placed as k-means {np.mean(placed):.2f}"
        )


def two_means(points):
    points = points - points.mean(axis=0)
    sides = np.linalg.svd(points, full_matrices=False).U[:, 0] > 0
    for _ in range(20):
        one, other = (np.linalg.norm(points - points[each].mean(axis=0), axis=1) for each in (sides, ~sides))
        sides = one < other
    return sides.astype(int)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--studies", type=int, default=100, help="A fifth as many where they are slow.")
    parser.add_argument("--only", default="", help="Only the rows whose names have this in them.")
    options = parser.parse_args()
    for path in options.tables:
        real_people(path, max(options.studies // 10, 1))
    for name, case in [] if options.tables else CASES:
        name = f"{name}, {case.candidates} candidates, {case.people} x {case.answers} {case.ask}"
        if options.only in name:
            studies = -(-options.studies // (5 if case.people > 1_000 or case.ask != "pair" else 1))
            rows = [measure(case, FIRST_SEED + seed) for seed in range(studies)]
            means = (f"{key} {np.mean([row[key] for row in rows]):.2f}" for key in rows[0])
            print(f"{name} ({studies}):", ", ".join(means), flush=True)


if __name__ == "__main__":
    main()
