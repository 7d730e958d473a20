"""How often a leaderboard's intervals miss the truth, and how wide they are, for simulated annotators.

python -m benchmarks.leaderboards.coverage [RUNS]
"""

import sys
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from hustings.stats.bounds import Guarantee
from hustings.stats.leaderboard.scores import fit_leaderboard
from hustings.stats.leaderboard.tally import ZERO, PairTally

POLLS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0)


@dataclass(frozen=True)
class Crowd:
    """Annotators who each see every score shifted by their own `taste`, a standard deviation."""

    candidates: int
    annotators: int
    answers_each: int
    taste: float = 0.0
    model: str = "bradley_terry"
    spread: float = 0.7
    ties: float = 0.0
    uneven: bool = False
    """The number of answers per annotator is log-normal."""
    bridge: int = 0
    """If not 0, only this many annotators compare the even candidates with the odd ones."""

    @property
    def scores(self):
        return self.spread * special.ndtri((np.arange(self.candidates) + 0.5) / self.candidates)

    def answer(self, rng):
        """Annotator, left, right and value of each answer."""
        size, each = self.candidates, np.full(self.annotators, self.answers_each)
        if self.uneven:
            each = np.ceil(each * rng.lognormal(-1.125, 1.5, self.annotators)).astype(int)
        annotator = np.repeat(np.arange(self.annotators), each)
        left = rng.integers(size, size=len(annotator))
        step = rng.integers(1, size, len(left))
        if self.bridge:
            step = np.where(annotator < self.bridge, step | 1, 2 * rng.integers(1, size // 2, len(left)))
        right = (left + step) % size
        tastes = rng.normal(0, self.taste, (self.annotators, 2 if self.bridge else size))
        seen = self.scores + np.tile(tastes, size // tastes.shape[1])
        if self.model == "cardinal":
            return annotator, left, np.full_like(left, ZERO), rng.normal(seen[annotator, left])
        noise = rng.logistic if self.model == "bradley_terry" else rng.normal
        value = noise(seen[annotator, left] - seen[annotator, right])
        if self.model != "paired_linear":
            value = np.sign(value) * (rng.random(len(value)) >= self.ties)
        return annotator, left, right, value

    def truth(self):
        """The scores that endless answers would give, from the exact chance of each win."""
        if self.model in ("paired_linear", "cardinal") or not (self.taste or self.ties):
            return self.scores
        cdf = special.expit if self.model == "bradley_terry" else special.ndtr
        first, second = np.triu_indices(self.candidates, 1)
        across = (first - second) % 2 == 1
        deviation = np.sqrt(2) * self.taste * (across if self.bridge else np.ones(len(first)))
        nodes, weights = special.roots_hermitenorm(40)
        gaps = (self.scores[first] - self.scores[second])[:, None] + deviation[:, None] * nodes
        wins = (1 - self.ties) * cdf(gaps) @ weights / weights.sum() + self.ties / 2
        share = np.where(across, self.bridge / self.annotators, 1) if self.bridge else 1

        def loss(scores):
            gap = scores[first] - scores[second]
            return -np.sum(share * (wins * np.log(cdf(gap)) + (1 - wins) * np.log(cdf(-gap))))

        best = optimize.minimize(loss, self.scores).x
        return best - best.mean()


def measure(crowd, bounds, runs, rng):
    """The share of runs in which any interval missed, and the median last radius in true standard errors.

    A `fixed` run looks once. An `anytime` run looks ten times as the annotators arrive.
    """
    truth, misses, errors, radii = crowd.truth(), 0, [], []
    for _ in range(runs):
        answers, missed = crowd.answer(rng), False
        for share in POLLS if bounds == "anytime" else POLLS[-1:]:
            tally = PairTally.of(*(column[answers[0] < share * crowd.annotators] for column in answers))
            scores = fit_leaderboard(tally, crowd.candidates, crowd.model)
            found = scores.intervals(Guarantee(bounds, 0.05))
            centred = (
                truth
                - (np.bincount(scores.component, truth) / np.bincount(scores.component))[scores.component]
            )
            missed |= bool(((centred < found.lower) | (centred > found.upper)).any())
        misses += missed
        errors.append(found.estimate - centred)
        radii.append(found.upper - found.estimate)
    return misses / runs, np.nanmedian(radii / np.sqrt(np.nanmean(np.square(errors), axis=0)))


CROWDS = {
    "1,000 people, 5 answers each": Crowd(20, 1000, 5, taste=1),
    "30 people, 5 answers each": Crowd(20, 30, 5, taste=1),
    "100 people, 200 answers each": Crowd(20, 100, 200, taste=1),
    "20 people, 200 answers each": Crowd(20, 20, 200, taste=1),
    "5 people, 200 answers each": Crowd(20, 5, 200, taste=1),
    "2 people, 200 answers each": Crowd(20, 2, 200, taste=1),
    "20 stubborn people, one pair": Crowd(2, 20, 50, taste=10, spread=10),
    "200 unevenly busy people": Crowd(20, 200, 30, taste=1, uneven=True),
    "95% ties": Crowd(5, 300, 1, ties=0.95, spread=3),
    "far-apart scores": Crowd(10, 100, 3, spread=3),
    "3 people link two groups": Crowd(20, 40, 300, taste=1, bridge=3),
    "Thurstone, 100 people": Crowd(20, 100, 20, taste=1, model="thurstone"),
    "differences, 100 people": Crowd(20, 100, 20, taste=1, model="paired_linear"),
    "differences, 4 people": Crowd(5, 4, 20, taste=1, model="paired_linear"),
    "ratings, 100 people": Crowd(20, 100, 20, taste=1, model="cardinal"),
    "ratings, 3 for each candidate": Crowd(20, 60, 1, model="cardinal"),
}

if __name__ == "__main__":
    runs, rng = int(sys.argv[1]) if sys.argv[1:] else 400, np.random.default_rng(0)
    print("| annotators | `fixed` missed | radius | `anytime` missed | radius |\n|---|---|---|---|---|")
    for name, crowd in CROWDS.items():
        figures = (
            "{:.1%} | {:.1f}".format(*measure(crowd, bounds, runs, rng)) for bounds in ("fixed", "anytime")
        )
        print(f"| {name} | {' | '.join(figures)} |", flush=True)
