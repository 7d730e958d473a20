"""Simulated annotators whose camps are known, or who have none, and their answers as evidence."""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.worlds.committees import AskedWorld
from benchmarks.worlds.directions import unit
from benchmarks.worlds.lists import ListStudy
from hustings.stats.leaderboard.tally import RECORD
from hustings.stats.population.evidence import Evidence, pair_questions


@dataclass(frozen=True)
class People:
    scores: np.ndarray  # [people, candidates] in log-odds
    camps: np.ndarray | None = None  # [people]
    one_sided: float = 0  # the share who always choose the left

    def pairs(self, rng, answers):
        """Each answers a chain of so many pairs, with logistic noise."""
        count, size = self.scores.shape
        chain = rng.random((count, size)).argsort(axis=1)[:, : answers + 1]
        if answers >= size:
            chain = rng.integers(1, size, (count, answers + 1)).cumsum(axis=1) % size
        margins = -np.diff(np.take_along_axis(self.scores, chain, axis=1))
        margins[: int(self.one_sided * count)] = np.inf
        grades = np.sign(margins + rng.logistic(size=margins.shape)).astype(int).ravel()
        pairs = pair_questions(chain[:, :-1].ravel(), chain[:, 1:].ravel(), size)
        return Evidence(np.arange(count).repeat(answers), grades, np.zeros((len(grades), 0)), pairs)

    def directions(self, rng, answers):
        """The scores are weights on attributes, and each question is a random direction."""
        count, size = self.scores.shape
        questions = unit(rng.standard_normal((count, answers, size)))
        margins = np.sqrt(2) * np.vecdot(questions, self.scores[:, None])
        grades = np.sign(margins + rng.logistic(size=margins.shape)).astype(int).ravel()
        no_pairs = pair_questions(np.full(len(grades), -1), np.full(len(grades), -1), 0)
        return Evidence(np.arange(count).repeat(answers), grades, questions.reshape(-1, size), no_pairs)

    def asked(self, rng, answers, ask, noise=1):
        """On the service's own ballots, for any type of question. Returns the design too."""
        world = AskedWorld(self.scores, ask, noise=2 * noise / np.ptp(self.scores))
        study = ListStudy(
            world.crowd, rng, (), ask=ask, questions_per_ballot=answers, ballots_per_annotator=1
        )
        everyone = study.arrive(len(self.scores))
        study.people[:] = range(len(self.scores))
        study.ask(everyone)
        return study.design.evidence(study.readings(everyone), np.zeros(0, RECORD)), study.design

    def utilities(self):
        """[people, candidates] the net win rates in `pairs`."""
        return np.tanh((self.scores[:, :, None] - self.scores[:, None]) / 2).mean(axis=2)


def camps(rng, people, candidates, shares, strength=1.0, spread=0.4):
    """Camps with unrelated tastes, whose scores vary by `strength`. People differ from theirs by `spread`."""
    own = rng.choice(len(shares), people, p=shares)
    tastes = strength * rng.standard_normal((len(shares), candidates))
    return People(tastes[own] + spread * rng.standard_normal((people, candidates)), own)


def opposed(rng, people, candidates, shares=(0.6, 0.4), strength=1.5, spread=0.4):
    """Two camps that put the candidates in opposite orders, from `strength` down to minus that."""
    own = rng.choice(2, people, p=shares)
    tastes = np.outer([1, -1], np.linspace(strength, -strength, candidates))
    return People(tastes[own] + spread * rng.standard_normal((people, candidates)), own)


def spread_out(rng, people, candidates, spread=1.5, factors=(), even=False):
    """One population: a consensus, tastes of their own, and places on some lines, normal or `even`."""
    shape = people, len(factors)
    places = rng.uniform(-1, 1, shape) * np.sqrt(3) if even else rng.standard_normal(shape)
    lines = (places * factors) @ rng.standard_normal((len(factors), candidates))
    return People(
        rng.standard_normal(candidates) + lines + spread * rng.standard_normal((people, candidates))
    )


def polarised(rng, people, candidates, strength=5):
    """People lie evenly between a strong taste and its opposite, and agree on nothing."""
    line = np.outer(np.sqrt(3) * rng.uniform(-1, 1, people), strength * rng.standard_normal(candidates))
    return People(line + 0.1 * rng.standard_normal(line.shape))


def careless(people, rng, noisy=0.35, one_sided=0.15):
    """Some answer with five times the noise, and some always choose the left."""
    keenness = np.where(rng.random((len(people.scores), 1)) < noisy, 0.2, 1)
    return replace(people, scores=people.scores * keenness, one_sided=one_sided)


def like_minded(rng, people, candidates):
    """One strong taste, and many who are `careless` about it."""
    return careless(People(np.tile(2.5 * rng.standard_normal(candidates), (people, 1))), rng)
