"""Simulated populations whose best committee is known exactly, and studies of them without a server."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from benchmarks.worlds.directions import design_for, unit
from benchmarks.worlds.features import tallied
from benchmarks.worlds.lists import ListStudy, Scorers
from benchmarks.worlds.packing import blank_rows, list_design
from benchmarks.worlds.truth import win_rates
from hustings.designs.population import Tastes
from hustings.questions.readings import ReadingKind, Readings
from hustings.stats.leaderboard.tally import RECORD
from hustings.stats.population.fit import fit_population


class World:
    """`utilities` is [people, candidates]. Annotators are drawn from the people with replacement."""

    def value(self, members):
        return self.utilities[:, list(members)].max(axis=1).mean()

    @cached_property
    def best_of_three(self):
        table, best = np.ascontiguousarray(self.utilities.T, np.float32), (-np.inf, ())
        for one, other in combinations(range(len(table) - 1), 2):
            values = np.maximum(np.maximum(table[one], table[other]), table[other + 1 :]).mean(axis=1)
            best = max(best, (values.max(), (one, other, other + 1 + int(values.argmax()))))
        return best[1]

    def loss(self, members):
        return self.value(self.best_of_three) - self.value(members)

    def ask(self, rng, annotators, questions=5, audit=()):
        """One ballot each, which ends with a pick among the members of `audit` if there are any."""
        people = rng.integers(len(self.utilities), size=(annotators, 1))
        rows = blank_rows(np.tile(np.arange(questions + 1), (annotators, 1)), ReadingKind.COMPARISON)
        picks = rows[:, -1]
        picks["kind"], picks["audit"] = ReadingKind.PICK, 1
        if len(audit):
            picks["left"] = np.array(audit)[self.utilities[people, audit].argmax(axis=1)]
        margins, draws = self._draw(rng, people, rows)
        rows["outcome"] = np.sign(margins)
        return Readings.gather(
            range(annotators), [ballot[: questions + bool(len(audit))].tobytes() for ballot in rows], draws
        )

    def fit(self, answers):
        evidence = self.design.evidence(answers, np.zeros(0, RECORD))
        return fit_population(evidence, np.random.default_rng(0))

    def model_utilities(self, population):
        return Tastes(self.design, self.design.scope(), population).utilities(
            np.arange(len(self.design.catalog))
        )

    def tally(self, order, answers):
        return tallied(self.design, answers, order)


@dataclass(frozen=True)
class ListWorld(World):
    scores: np.ndarray  # [people, candidates]; equal ones tie

    @cached_property
    def utilities(self):
        return win_rates(self.scores)

    @cached_property
    def design(self):
        return list_design(self.scores.shape[1])

    def _draw(self, rng, people, rows):
        chain = rng.random((len(people), self.scores.shape[1])).argsort(axis=1)[:, : rows.shape[1]]
        pairs = rows[:, :-1]
        pairs["left"], pairs["right"] = chain[:, :-1], chain[:, 1:]
        rows["right"][:, -1] = rng.integers(self.scores.shape[1], size=len(people))
        return self.scores[people, rows["left"]] - self.scores[people, rows["right"]], [b""] * len(people)


class AskedWorld(World):
    """A list that is asked any type of question, on the service's own ballots."""

    def __init__(self, scores, ask, **how):
        scores = (2 * scores - scores.max() - scores.min()) / np.ptp(scores)  # from -1 to 1, as ratings need
        self.crowd, self.type = Scorers(scores[:, :, None], how), ask
        empty = ListStudy(self.crowd, None, (), ask=ask)
        self.design, self.utilities = empty.design, empty.truth()

    def ask(self, rng, annotators, questions=5):
        study = ListStudy(
            self.crowd, rng, (), ask=self.type, questions_per_ballot=questions, ballots_per_annotator=1
        )
        study.ask(study.arrive(annotators))
        return study.readings(range(annotators))


@dataclass(frozen=True)
class DirectionsWorld(World):
    types: np.ndarray  # [people, d]
    vectors: np.ndarray  # [candidates, d]

    @cached_property
    def utilities(self):
        return self.types @ self.vectors.T

    @cached_property
    def design(self):
        return design_for(self.vectors)

    def _draw(self, rng, people, rows):
        rows["kind"][:, :-1] = ReadingKind.DIRECTION
        directions = unit(rng.standard_normal((*rows.shape, self.types.shape[1])))
        return np.vecdot(directions, self.types[people]), [each[:-1].tobytes() for each in directions]


def clustered(rng, dimension, camps=3, scatter=0.4, candidates=40, people=2_000):
    centres = unit(rng.standard_normal((camps, dimension)))
    types = centres[rng.choice(camps, people, p=rng.dirichlet([5] * camps))]
    types += scatter * rng.standard_normal(types.shape) / np.sqrt(dimension)
    return DirectionsWorld(unit(types), unit(rng.standard_normal((candidates, dimension))))


def mallows(rng, candidates, camps, dispersion, people=2_000):
    """Rankings by repeated insertion, around centres that share some consensus."""
    centres = (0.8 * rng.standard_normal(candidates) + rng.standard_normal((camps, candidates))).argsort(
        axis=1
    )
    places = np.zeros((people, candidates))
    for count in range(1, candidates):
        chances = dispersion ** np.arange(count, -1.0, -1)
        place = rng.choice(count + 1, people, p=chances / chances.sum())
        places[:, :count] += places[:, :count] >= place[:, None]
        places[:, count] = place
    scores = np.empty_like(places)
    np.put_along_axis(
        scores, centres[rng.choice(camps, people, p=rng.dirichlet([4] * camps))], places, axis=1
    )
    return ListWorld(scores)


def ratings(rng, candidates, consensus, factors, stars=False, people=2_000):
    """A consensus that leans along the first of a few factors, and heavy-tailed personal tastes."""
    loadings = 0.82 * rng.standard_t(6, (len(factors), candidates))
    lean = rng.uniform(0, 0.8)
    means = consensus * (lean * loadings[0] + np.sqrt(1 - lean**2) * rng.standard_normal(candidates))
    scores = means * (1 + rng.uniform(0, 0.7) * rng.standard_normal((people, 1)))
    scores += (factors * rng.standard_normal((people, len(factors)))) @ loadings
    scores += 0.87 * rng.standard_t(8, scores.shape) * np.exp(0.15 * rng.standard_normal(candidates))
    if stars:
        scores = np.round(3.7 + 0.8 * scores + 0.4 * rng.standard_normal((people, 1))).clip(1, 5)
    return ListWorld(scores)


def opinions(rng, candidates, people=2_000):
    """Agree, pass or disagree with each statement. People agree with over half of them."""
    scores = ratings(rng, candidates, consensus=0.6, factors=[0.7, 0.4], people=people).scores
    return ListWorld(np.digitize(scores + 0.3 * rng.standard_normal((people, 1)), [-0.8, -0.2]))
