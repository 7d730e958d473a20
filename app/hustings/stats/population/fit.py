"""Fit a population of annotator types to the answers, for any kind of study.

A few answers say little about one annotator, and a single best-fitting population invents structure. So
the fit averages over the populations that the answers allow, by Langevin sampling from the posterior of
`model`. It starts from the first two moments.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.population.evidence import BlockBatch, Evidence, RatingScale, Support, pack
from hustings.stats.population.hidden_ties import fit_hidden_ties
from hustings.stats.population.model import COMPONENTS, FACTORS, TYPICAL_CONSENSUS, Layout, Model, Score
from hustings.stats.population.ties import TieRule, fit_ties

WARM_UP = 64  # steps
SAMPLING = 128  # further steps, of which every second gives a population
STEP = 0.5  # in each parameter's standard errors
BRAKE = 0.3  # how far a steep gradient shortens the steps
TRUST_IN_AXES = 0.6  # the start's correlation with them; they were fitted to the same answers
LONGEST_MOVE = 1.0  # in the prior's standard deviations, like the next; a shorter one makes the fit overfit
FARTHEST = 3.0
INERTIA = 0.75  # the share of the velocity that carries over to the next step
NO_NOISE = 1e-6
MOST_TYPES = 4_096
MOST_NUMBERS = 4_000_000


@dataclass(frozen=True)
class FittedPopulation:
    """T equally likely types, in random order. An answer is a type's margin plus `noise`, or else a tie."""

    weights: Floats  # [T, d] on the dense columns, each divided by `vector_scale`
    likings: Floats  # [T, N] for the candidates themselves
    noise: float
    ties: TieRule
    leniencies: Floats  # [T] what each type adds to all its scores before it applies that rule
    vector_scale: float
    support: Support
    ratings: RatingScale | None = None  # with its cuts on the scale of the types

    def first(self, types: int) -> "FittedPopulation":
        return replace(
            self,
            weights=self.weights[:types],
            likings=self.likings[:types],
            leniencies=self.leniencies[:types],
        )


def fit_population(evidence: Evidence, rng: np.random.Generator) -> FittedPopulation:
    """Types drawn from the posterior predictive distribution, for evidence of at least one answer.

    Each annotator counts once, or by their weight. The cost does not grow with the evidence beyond packing
    it, since each step reads one batch.
    """
    layout, batches = Layout.of(evidence), pack(evidence, rng)
    models = list(_sample(layout, batches, rng))
    pairs = max(2, min(MOST_TYPES, MOST_NUMBERS // (layout.dense + layout.candidates)) // (2 * len(models)))
    types = rng.permutation(np.concatenate([model.draw_types(pairs, rng) for model in models]))
    weights, likings = np.split(types, [layout.dense], axis=1)
    noise, band = np.mean([(model.noise, model.widths[0]) for model in models], axis=0).tolist()
    ties = fit_ties(evidence, weights, likings, noise, band, rng)
    may_hide_ties = evidence.is_sorted and layout.is_fickle
    if may_hide_ties and (hidden := fit_hidden_ties(evidence, weights, likings, noise, rng)):
        ties, likings, noise = hidden
    ratings = evidence.rating_scale
    if ratings:
        ratings = replace(ratings, cuts=ratings.cuts * np.mean([model.widths[2] for model in models]))
        if evidence.rates_each_once():  # then a rating is the utility itself, and its noise a part of taste
            likings, noise = likings + noise * rng.standard_normal(likings.shape), NO_NOISE
    return FittedPopulation(
        weights,
        likings,
        noise,
        ties,
        ties.leniency * rng.standard_normal(len(types)),
        evidence.vector_scale,
        evidence.support(),
        ratings,
    )


def _sample(layout: Layout, batches: list[BlockBatch], rng: np.random.Generator) -> Iterator[Model]:
    """Langevin dynamics with momentum (Chen, Fox and Guestrin, 2014), in units of each parameter's error."""
    position = _start(layout, batches, rng)
    velocity, information = np.zeros_like(position), np.zeros_like(position)
    noise = rng.standard_normal(len(position))
    record, count = layout.record, len(batches)
    limits = np.full_like(position, FARTHEST)
    limits.view(record)["loadings"] = np.inf
    for turn in range(WARM_UP + SAMPLING):
        batch = batches[turn % count]
        model = Model(layout, position.view(record)[0])
        score = Score(model, batch)
        gradient = score.gradient(batch.weights)
        # With random signs on the blocks, the squared gradient is unbiased for the Fisher information. A
        # little of the gradient itself is a brake, for where noiseless answers make the likelihood a wall.
        for _ in range(4 if turn == 0 else 1):
            probe = score.gradient(
                np.where(rng.random(len(batch.weights)) < 0.5, -batch.weights, batch.weights)
            )
            information += (count * (probe**2 + BRAKE * gradient**2) - information) / min(turn + 2, 20)
        # One batch of many gives a noisy gradient, which shorter steps keep from blurring the posterior.
        steps = STEP / np.sqrt((information + 1) * (1 if turn < WARM_UP * 3 // 4 else count))
        # The mean of two kicks in a row keeps long steps from running hot (Leimkuhler and Matthews, 2013).
        earlier, noise = noise, rng.standard_normal(len(position))
        kick = np.sqrt((1 - INERTIA) / 2) * (earlier + noise)
        velocity = INERTIA * velocity + steps * (count * gradient - position) + kick
        position = np.clip(position + np.clip(steps * velocity, -LONGEST_MOVE, LONGEST_MOVE), -limits, limits)
        velocity[np.abs(position) == limits] = 0
        if turn >= WARM_UP and turn % 2:
            yield model


def _start(layout: Layout, batches: list[BlockBatch], rng: np.random.Generator) -> Floats:
    """Parameters whose consensus is the estimated M1, and whose factors are the covariance's main axes.

    The covariance is the mean product of one annotator's different answers, each less its expectation.
    Subspace iteration finds its axes without forming it.
    """
    sizes = sum(np.concatenate([(batch.vectors**2).sum(0), (batch.pairs**2).sum(0)]) for batch in batches)
    sizes = np.asarray(sizes)[:, None] + 5
    signs = [batch.leanings[None] for batch in batches]
    mean = 2 * sum(batch.gather(sign) for batch, sign in zip(batches, signs, strict=True)) / sizes
    surprises = [sign - np.tanh(batch.margins(mean) / 2) for batch, sign in zip(batches, signs, strict=True)]

    def covariance_times(axes: Floats) -> Floats:
        total = np.zeros_like(axes)
        for batch, surprise in zip(batches, surprises, strict=True):
            readings = surprise * batch.margins(axes / np.sqrt(sizes))
            total += batch.gather(surprise * (readings.sum(axis=1, keepdims=True) - readings))
        return np.asarray(total / np.sqrt(sizes))

    axes = np.linalg.qr(rng.standard_normal((len(mean), 3 * FACTORS))).Q
    for _ in range(6):
        image = covariance_times(axes)
        axes = np.linalg.qr(image + np.linalg.norm(image, 2) / 2 * axes).Q  # the shift favours positive axes
    axes = axes @ np.linalg.eigh(axes.T @ covariance_times(axes)).eigenvectors[:, :-FACTORS:-1]

    start = np.zeros(1, layout.record)
    loadings = start["loadings"][0]
    loadings[:] = np.sqrt(1 - TRUST_IN_AXES**2) * rng.standard_normal(loadings.shape)
    loadings[:, 1 : 1 + axes.shape[1]] += TRUST_IN_AXES * np.sqrt(len(axes)) * axes
    loadings[:, :1] = mean / TYPICAL_CONSENSUS
    centres = rng.standard_normal((COMPONENTS, FACTORS))
    start["centres"] = (centres - centres.mean(axis=0)) / centres.std(axis=0)
    return start.view(float)
