"""Simulated populations whose true utilities are known, and studies of them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks.worlds.packing import answered, by_scores, catalog_of, manner_of, readings_of
from hustings.designs.features import FeaturesDesign
from hustings.schemas.candidate import Candidate
from hustings.schemas.study import Settings
from hustings.stats.preferences import Preferences


def design_of(features, catalog=None, frozen=b"", **settings):
    catalog = catalog or catalog_of([-1] * len(features))
    return FeaturesDesign(Settings(name="Simulated", kind="features", **settings), catalog, features, frozen)


def posted(features):
    return [Candidate(id=f"new{row}", features=vector) for row, vector in enumerate(features.tolist())]


def true_moments(scores, settings, late=(), **how):
    """[2, n] the first two moments of utility in one context, from [people, n] scores."""
    reference = np.setdiff1d(np.arange(scores.shape[1]), late)
    places = np.full(scores.shape[1], -1)
    places[reference] = np.arange(len(reference))
    utilities, variance = manner_of(settings, **how).utilities(
        Preferences(scores, scores[:, reference], places)
    )
    return np.array([utilities.mean(axis=0), (utilities**2).mean(axis=0) + variance])


def ask(design, utilities, rng, people, questions, first=0, histories=None, **how):
    """The answers of annotators who are rows `people` of [people, N] `utilities`, and give that many each.

    `histories` holds their papers by their numbers, if they are to come back. `how` is for their `Manner`.
    """
    owners, papers, manner = [], [], manner_of(design.settings, **how)
    for number, wanted in enumerate(np.broadcast_to(questions, len(people)).tolist(), first):
        history = [] if histories is None else histories.setdefault(number, [])
        reply_to = partial(by_scores, scores=utilities[people[number - first]], manner=manner, rng=rng)
        while wanted > 0 and (paper := design.draw(rng, history, None)):
            history.append(answered(paper, reply_to, most=wanted))
            wanted -= len(paper.shown)
        papers += history
        owners += [number] * len(history)
    return readings_of(papers, owners, design.settings)


def tallied(design, answers, order=1):
    tally = design.tally(order, "k_wise")
    tally.add(answers, design)
    return tally


@dataclass
class World:
    """People who like a candidate by their own weights on its traits, plus what its features do not show."""

    tastes: np.ndarray  # [people, d]
    hidden: float  # the deviation of a candidate's own appeal, beside that of 1 from its traits
    scales: np.ndarray  # features are traits in uneven units, away from 0

    @classmethod
    def draw(cls, rng, dimension=8, hidden=0.0, disagreement=1.0, people=400):
        common = rng.standard_normal(dimension)
        tastes = common / np.linalg.norm(common)
        tastes = tastes + disagreement * rng.standard_normal((people, dimension)) / np.sqrt(dimension)
        return cls(tastes, hidden, 10 ** rng.uniform(-2, 2, dimension))

    def candidates(self, rng, count, extent=1.0):
        """Their [count, d] features and [people, count] utilities."""
        traits = extent * rng.standard_normal((count, len(self.scales)))
        return (traits + 5) * self.scales, self.tastes @ traits.T + self.hidden * rng.standard_normal(count)

    def ask(self, design, utilities, rng, annotators, questions=5, first=0, busy=1, **how):
        """The third of the people who most like the first trait answer `busy` times as much."""
        people = rng.integers(len(self.tastes), size=annotators)
        is_busy = self.tastes[people, 0] > np.quantile(self.tastes[:, 0], 2 / 3)
        return ask(design, utilities, rng, people, questions * np.where(is_busy, busy, 1), first, **how)
