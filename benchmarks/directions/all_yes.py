"""The estimator of Ge et al. (2026), which uses only ballots answered all "left", against the service's.

python -m benchmarks.directions.all_yes

Both get the same simulated answers. The figures are ratios of mean squared error over the tensor's entries.
"""

import numpy as np

from benchmarks.worlds.directions import ask, camps, design_for, linear, tallied
from hustings.stats.bounds import Guarantee
from hustings.stats.directions.sphere import sign_constant


def all_yes(directions, signs, order):
    """Theorems 4.2 and 4.3, from directions [A, k, d] and signs [A, k] cut into disjoint runs of `order`."""
    dimension = directions.shape[-1]
    used = signs.shape[1] // order * order
    readings = (directions * (signs > 0)[..., None] / sign_constant(dimension))[:, :used]
    readings = readings.reshape(-1, order, dimension)
    return readings[:, 0].mean(axis=0) if order == 1 else readings[:, 0].T @ readings[:, 1] / len(readings)


def gain(order, dimension, questions, annotators, studies, seed=0):
    """How many times smaller the service's squared error is."""
    rng, errors = np.random.default_rng(seed), np.zeros(2)
    design = design_for(np.eye(dimension), questions_per_ballot=questions)
    for _ in range(studies):
        population = camps(rng, dimension)
        types = population.types[population.choose(rng, annotators)]
        answers = ask(design, rng, [questions] * annotators, linear(types))
        directions = design.space.rows(answers).reshape(annotators, questions, dimension)
        theirs = all_yes(directions, answers.outcome.reshape(annotators, questions), order)
        ours = tallied(design, order, answers).details(Guarantee("fixed", 0.05))["tensor"]
        errors += [np.sum((each - population.tensor(order)) ** 2) for each in (theirs, ours)]
    return errors[0] / errors[1]


def main():
    print("dimension  questions  annotators     M1     M2")
    for dimension, questions, annotators in [(8, 2, 5_000), (32, 2, 5_000), (32, 2, 50_000), (32, 5, 5_000)]:
        first, second = (gain(order, dimension, questions, annotators, 30) for order in (1, 2))
        print(f"{dimension:9}  {questions:9}  {annotators:10,}  {first:5.1f}  {second:5.1f}")


if __name__ == "__main__":
    main()
