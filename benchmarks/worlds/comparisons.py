"""Simulated comparisons among many candidates, on graphs of the shapes that real sets have."""

from dataclasses import dataclass

import numpy as np

from benchmarks.worlds.scores import random_pairs
from hustings.stats.leaderboard.tally import ANONYMOUS, PairTally

BRIDGE = 3  # the annotators who link two groups
CLUMP = 20


@dataclass(frozen=True)
class Comparisons:
    """Each person repeats every answer `repeats` times, which makes their errors go together."""

    shape: str = "random"
    per_candidate: int = 50  # answers. A candidate takes part in twice as many.
    per_annotator: int = 10  # 0 for answers that name nobody
    repeats: int = 1
    controlled: bool = False  # with a covariate of no effect, of which some candidates have more

    def pairs(self, rng, size, count):
        left, right = random_pairs(rng, size, count)
        if self.shape == "neighbours":  # as when the next opponent is chosen by the scores so far
            step = rng.integers(1, 20, count)
            right = np.where(left + step < size, left + step, left - step)
        elif self.shape == "two groups":  # the even and the odd
            crosses = np.arange(count) < BRIDGE * self.per_annotator
            right = (left + 2 * rng.integers(1, size // 2, count) + crosses) % size
        elif self.shape == "clumps":
            within = (left + size // CLUMP * rng.integers(1, CLUMP, count)) % size
            right = np.where(rng.random(count) < 0.01, right, within)
            order = np.argsort(left % (size // CLUMP), kind="stable")  # a person keeps to one clump
            left, right = left[order], right[order]
        elif self.shape == "popular":  # a few candidates are in most comparisons
            shares = rng.permutation(np.arange(1, size + 1) ** -0.9)
            left, right = rng.choice(size, (2, count), p=shares / shares.sum())
            right = (right + (left == right)) % size
        return left, right

    def draw(self, rng, size):
        """The true scores, and the annotator, left, right and choice of each answer."""
        scores, count = np.sort(rng.normal(size=size)), size * self.per_candidate // self.repeats
        left, right = self.pairs(rng, size, count)
        choice = np.sign(rng.logistic(scores[left] - scores[right])).astype(np.int8)
        each = self.per_annotator // self.repeats
        annotator = np.arange(count) // each if each else np.full(count, ANONYMOUS)
        return scores, [np.repeat(column, self.repeats) for column in (annotator, left, right, choice)]

    def tally(self, rng, size):
        """The true scores, and a tally of answers."""
        scores, (annotator, left, right, choice) = self.draw(rng, size)
        length = rng.normal(size=size)
        covariates = rng.normal(length[left] - length[right])[:, None] if self.controlled else None
        return scores, PairTally.of(annotator, left, right, choice, covariates)


SHAPES = {
    "random pairs, 50 answers for each candidate": Comparisons(),
    "the same, and everyone repeats each answer": Comparisons(repeats=2),
    "the same, by 1,000 answers a person": Comparisons(per_annotator=1000),
    "random pairs, 10 answers": Comparisons(per_candidate=10),
    "the same, without annotators": Comparisons(per_candidate=10, per_annotator=0),
    "a control, 20 answers": Comparisons(per_candidate=20, controlled=True),
    "a few popular candidates, 20 answers": Comparisons("popular", 20),
    "only neighbours in score, 20 answers": Comparisons("neighbours", 20),
    "two groups that 3 people link, 30 answers": Comparisons("two groups", 30, 50),
    "clumps of 20 with their own annotators, 20 answers": Comparisons("clumps", 20, 40),
    "clumps with one annotator each, who says it all thrice": Comparisons("clumps", 60, 1200, 3),
    "random pairs, 5 answers": Comparisons(per_candidate=5),
    "the same, by 1,000 answers a person, with 5 answers": Comparisons(per_candidate=5, per_annotator=1000),
}
